// Finds what two photos share, in both directions, from coarse to fine: seeds, PatchMatch, regions.
// Swapping the photos swaps the results.
#pragma once

#include "samelight/match/color_map.h"

namespace samelight {

struct MatchOptions {
  // Stop after the coarse level when it finds nothing. Off only to measure what that saves.
  bool reject_early = true;
  const Kernels* kernels = &best_kernels();
};

// One direction. Scores are confidences in (0, 1], on the fine grid.
struct Correspondence {
  WarpField warps;
  std::optional<ColorMap> colors;  // none if nothing matched
  float coverage = 0;              // the mean confidence over the source photo
};

struct PairMatch {
  bool linked = false;
  float score = 0;                    // of the best regions: both directions, both levels
  Correspondence b_from_a, a_from_b;  // empty unless linked
};

PairMatch match_photos(const PreparedPhoto& a, const PreparedPhoto& b,
                       const MatchOptions& options = {});

}  // namespace samelight
