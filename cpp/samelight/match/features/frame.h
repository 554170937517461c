// A frame, a mat or letterbox bars: the same plain colour along two opposite sides, ending in a
// straight line. It was added after the photo was taken, so it says nothing of the light.
#pragma once

#include "samelight/image/plane.h"

namespace samelight {

// Makes the frame transparent, if there is one.
void ignore_frame(Plane<Rgba>& image);

}  // namespace samelight
