// Blobs and saddles: local maxima of the absolute Hessian determinant, on one level.
// They are ranked against their surroundings, so that smooth areas get keypoints too.
#pragma once

#include "samelight/image/plane.h"
#include "samelight/match/features/warp.h"

namespace samelight {

// The best `count` at most, none where `usable` is zero.
std::vector<Point> find_keypoints(const Plane<float>& gray, const Plane<std::uint8_t>& usable,
                                  int count);

}  // namespace samelight
