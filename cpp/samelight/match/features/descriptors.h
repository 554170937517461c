// SIFT-like descriptors (Lowe 2004): 4 x 4 cells of 8 gradient directions, with square roots taken
// so that a dot product is the Hellinger kernel.
#pragma once

#include "samelight/image/plane.h"
#include "samelight/match/features/codes.h"
#include "samelight/match/features/keypoints.h"

namespace samelight {

struct Keypoint {
  Point position;  // on level 0
  int level;
  Point direction;  // the unit vector along which it was described
};

struct DescriptorSet {
  std::vector<Keypoint> keypoints;
  std::vector<Descriptor> descriptors;
  Codes codes;
};

// Most photos are upright, and upright descriptors tell more apart. Those turned to the dominant
// gradient serve the rest.
struct Descriptors {
  DescriptorSet upright;
  DescriptorSet turned;
  std::vector<std::uint8_t> kinds;  // of the keypoints

  void describe(const Plane<float>& gray, int level, std::span<const Blob> blobs);

  // Once every level is described.
  void encode();
};

}  // namespace samelight
