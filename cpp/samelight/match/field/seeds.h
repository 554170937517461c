// Where PatchMatch starts: every pair of descriptors that are each other's nearest neighbour.
// There is no ratio test, since right seeds may be few. They are told by their support instead: the
// number of seeds nearby that move as they do.
#pragma once

#include "samelight/match/features/descriptors.h"

namespace samelight {

// In the coordinates of level 0.
struct Seed {
  Point source;
  Warp warp;
};

class Seeds {
 public:
  // From one kind of descriptor.
  void add(const DescriptorSet& a, const DescriptorSet& b, int max_level_gap,
           const Kernels& kernels);

  int count(int min_support) const;
  std::vector<Seed> b_from_a(int min_support = 0) const;
  std::vector<Seed> a_from_b(int min_support = 0) const;

 private:
  std::vector<Seed> seeds_;  // of b from a, from the top of a down
  std::vector<int> support_;
};

}  // namespace samelight
