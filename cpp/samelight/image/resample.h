// Resizing with a tent filter as wide as the step, so that shrinking does not alias.
#pragma once

#include "samelight/image/strided.h"

namespace samelight {

// RGB, as floats with white at 1 or as bytes. Alpha is the share of each pixel that was opaque and
// not masked, and only that share gives it colour. `mask` is null, or holds a byte per pixel: zero
// means ignore.
template <class Result, class Sample>
Plane<std::array<Result, 4>> make_thumbnail(StridedView<const Sample> image,
                                            const std::uint8_t* mask, int width, int height);

// Divides all coordinates by exactly `step`. Less than a pixel is cut from the right and bottom.
Plane<Rgba> shrink(const Plane<Rgba>& image, double step);

}  // namespace samelight
