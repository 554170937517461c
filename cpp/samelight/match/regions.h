// Connected patches whose warps agree, as in NRDC (HaCohen et al. 2011).
//
// Propagation makes a field agree with itself even between unrelated photos, so a region is also
// judged by the seeds that found it independently: score = sqrt(evidence (votes - 1)).
#pragma once

#include "samelight/match/patch_field.h"

namespace samelight {

// The correlation above which a patch counts as matched.
constexpr float kMatched = 0.6f;

class Regions {
 public:
  Regions(const WarpField& warps, const PatchGrid& grid, std::span<const Seed> seeds);

  float best_score() const;

  // The nodes of each region that scores above `min_score`.
  std::vector<std::vector<Node>> members(float min_score) const;

  // `warps` without the nodes outside regions that score above `min_score`.
  WarpField keep(WarpField warps, float min_score) const;

 private:
  Plane<int> labels_;  // -1 outside every region
  std::vector<float> scores_;
};

// Drops the nodes that a matched node of the opposite field sends somewhere else.
WarpField drop_contradicted(WarpField warps, const WarpField& opposite);

}  // namespace samelight
