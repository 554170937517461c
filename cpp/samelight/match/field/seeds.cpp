#include "samelight/match/field/seeds.h"

namespace samelight {
namespace {

Seed seed_between(const Keypoint& source, const Keypoint& target) {
  const Point from = source.direction, to = target.direction;
  const Point right = level_scale(source.level - target.level) *
                      Point{to.x * from.x + to.y * from.y, to.y * from.x - to.x * from.y};
  return {source.position, {target.position, right, {-right.y, right.x}}};
}

}  // namespace

void add_mutual_neighbours(const DescriptorSet& a, const DescriptorSet& b, int max_level_gap,
                           const Kernels& kernels, Seeds& seeds) {
  std::vector<RankedIndex> nearest_to_a(a.blocks().size() * DescriptorBlock::kCount);
  std::vector<RankedIndex> nearest_to_b(b.blocks().size() * DescriptorBlock::kCount);
  kernels.find_nearest(a.blocks(), b.blocks(), nearest_to_a.data(), nearest_to_b.data());
  for (int i = 0; i < int(a.keypoints().size()); ++i) {
    const int similarity = nearest_to_a[i] >> 16, j = nearest_to_a[i] & 0xFFFF;
    // The zeros that pad the last block are similar to nothing.
    if (similarity == 0 || (nearest_to_b[j] & 0xFFFF) != i) continue;
    const Keypoint &in_a = a.keypoints()[i], &in_b = b.keypoints()[j];
    if (std::abs(in_a.level - in_b.level) > max_level_gap) continue;
    seeds.b_from_a.push_back(seed_between(in_a, in_b));
    seeds.a_from_b.push_back(seed_between(in_b, in_a));
  }
}

Seeds find_seeds(const Descriptors& a, const Descriptors& b, int max_level_gap,
                 const Kernels& kernels) {
  Seeds seeds;
  add_mutual_neighbours(a.upright, b.upright, max_level_gap, kernels, seeds);
  add_mutual_neighbours(a.turned, b.turned, max_level_gap, kernels, seeds);
  return seeds;
}

}  // namespace samelight
