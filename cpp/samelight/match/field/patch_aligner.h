// Scores and improves the warps of one source patch. The score is normalised cross-correlation with
// the level of the target whose pixels are nearest in size.
#pragma once

#include <optional>

#include "samelight/match/features/prepared_photo.h"
#include "samelight/match/field/node_match.h"

namespace samelight {

class PatchAligner {
 public:
  PatchAligner(const PatchImage& source, const PatchGrid& grid, int x, int y,
               const PreparedPhoto& target, const Kernels& kernels);

  // kWorstCorrelation for a warp that leaves the target, mirrors, or stretches more than a photo's
  // would.
  float score(const Warp& warp);

  // Scores `start`. If it is above `worth_refining`, takes up to `steps` Gauss-Newton steps on all
  // six parameters. The result is never worse than `start`.
  NodeMatch refine(const Warp& start, float worth_refining, int steps);

 private:
  // Reads the pixels that `score` left in `warped_`.
  Warp gauss_newton_step(const NodeMatch& from);

  const PatchImage& source_;
  const PatchStatistics& statistics_;
  const PreparedPhoto& target_;
  const Kernels& kernels_;
  int level_, x_, y_;
  float warped_mean_ = 0, warped_inverse_norm_ = 0;
  Patch patch_, warped_;
  std::optional<PatchJacobian> jacobian_;
};

}  // namespace samelight
