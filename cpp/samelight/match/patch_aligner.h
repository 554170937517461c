// Scores and improves the warps of one source patch. The score is normalised cross-correlation with
// the level of the target whose pixels are nearest in size.
#pragma once

#include <optional>

#include "samelight/match/prepared_photo.h"

namespace samelight {

struct ScoredWarp {
  static constexpr float kNone = -1;
  static constexpr float kIgnored = -2;  // none, and none may be looked for

  Warp warp{};
  float score = kNone;
};

class PatchAligner {
 public:
  PatchAligner(const PatchImage& source, const PatchGrid& grid, int x, int y,
               const PreparedPhoto& target, const Kernels& kernels);

  // kNone for a warp that leaves the target, mirrors, or stretches more than a photo's would.
  float score(const Warp& warp);

  // Gauss-Newton steps on all six parameters. `start` must be the warp that was scored last.
  ScoredWarp refine(ScoredWarp start, int steps);

 private:
  Warp gauss_newton_step(const ScoredWarp& from);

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
