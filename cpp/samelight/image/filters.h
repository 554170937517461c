// Separable filters. Edge pixels are repeated outside the image.
#pragma once

#include "samelight/image/plane.h"

namespace samelight {

Plane<float> gaussian_blur(const Plane<float>& image, float sigma);

// The mean of the (2 radius + 1)² pixels around each one.
Plane<float> box_blur(const Plane<float>& image, int radius);

}  // namespace samelight
