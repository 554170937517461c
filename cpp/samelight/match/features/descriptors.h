// SIFT-like descriptors (Lowe 2004): 4 x 4 cells of 8 gradient directions, with square roots taken
// so that a dot product is the Hellinger kernel.
#pragma once

#include "samelight/image/plane.h"
#include "samelight/match/features/warp.h"
#include "samelight/simd/kernels.h"

namespace samelight {

// A descriptor is stored at this length, with its values clipped, so that the kernels can sum their
// products in 16 bits.
constexpr float kDescriptorLength = 175, kMaxDescriptorValue = 63;

struct Keypoint {
  Point position;  // on level 0
  int level;
  Point direction;  // the unit vector along which it was described
};

class DescriptorSet {
 public:
  using Descriptor = std::array<std::uint8_t, kDescriptorSize>;

  void add(const Keypoint& keypoint, const Descriptor& descriptor);

  Descriptor descriptor(int index) const;
  std::span<const Keypoint> keypoints() const { return keypoints_; }
  std::span<const DescriptorBlock> blocks() const { return blocks_; }

 private:
  std::vector<Keypoint> keypoints_;
  std::vector<DescriptorBlock> blocks_;
};

// Most photos are upright, and upright descriptors tell more apart. Those turned to the dominant
// gradient serve the rest.
struct Descriptors {
  DescriptorSet upright;
  DescriptorSet turned;

  void describe(const Plane<float>& gray, int level, std::span<const Point> positions);
};

}  // namespace samelight
