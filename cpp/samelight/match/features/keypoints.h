// Blobs and saddles: local maxima of the absolute Hessian determinant, on one level.
// They are ranked against their surroundings, so that smooth areas get keypoints too.
#pragma once

#include "samelight/image/plane.h"
#include "samelight/match/features/warp.h"

namespace samelight {

struct Blob {
  enum Kind : std::uint8_t { kDark, kSaddle, kBright };  // no change of view or light alters it

  Point position;
  Kind kind;
};

// The best `count` at most, from the top down. None lie where `usable` is zero.
std::vector<Blob> find_keypoints(const Plane<float>& gray, const Plane<std::uint8_t>& usable,
                                 int count);

}  // namespace samelight
