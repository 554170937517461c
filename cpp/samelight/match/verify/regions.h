// Connected patches whose warps agree, as in NRDC (HaCohen et al. 2011).
//
// Propagation makes a field agree with itself even between unrelated photos, so a region is also
// judged by the seeds that found it independently: score = sqrt(evidence (votes - 1)).
#pragma once

#include "samelight/match/field/patch_field.h"

namespace samelight {

class Regions {
 public:
  Regions(const MatchField& matches, const PatchGrid& grid, std::span<const Seed> seeds);

  float best_score() const;

  // The nodes of each region that scores above `min_score`.
  std::vector<std::vector<Node>> members(float min_score) const;

  // Accepts the nodes of regions that score above `min_score`, and empties the other candidates.
  void accept(MatchField& matches, float min_score) const;

 private:
  bool is_above(int label, float min_score) const {
    return label >= 0 && scores_[label] > min_score;
  }

  Plane<int> labels_;  // -1 outside every region
  std::vector<float> scores_;
};

// Drops the nodes that a matched node of the opposite field sends somewhere else.
MatchField drop_contradicted(MatchField matches, const MatchField& opposite);

}  // namespace samelight
