// Where PatchMatch starts: every pair of descriptors that are each other's nearest neighbour.
// There is no ratio test: wrong seeds die in the patch field, and right ones may be few.
#pragma once

#include "samelight/match/features/descriptors.h"

namespace samelight {

// In the coordinates of level 0.
struct Seed {
  Point source;
  Warp warp;
};

struct Seeds {
  std::vector<Seed> b_from_a;
  std::vector<Seed> a_from_b;
};

// From one kind of descriptor.
void add_mutual_neighbours(const DescriptorSet& a, const DescriptorSet& b, int max_level_gap,
                           const Kernels& kernels, Seeds& seeds);

// From both kinds.
Seeds find_seeds(const Descriptors& a, const Descriptors& b, int max_level_gap,
                 const Kernels& kernels);

}  // namespace samelight
