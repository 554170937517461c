// A correction of 8-bit RGB or RGBA in 16-bit fixed point, in about half the time of floating
// point. Before rounding it is off by up to about a tenth of a level. Between a profile's matrices,
// the dark channel of a vivid colour can be off by a level or two, so it is for making a JPEG.
#pragma once

#include "samelight/color/correction.h"

namespace samelight {

// As apply_correction. It returns false, and writes nothing, for other pixels, for a list of
// samples, for curves alone, and for stages that fixed point is too coarse or narrow for. A run of
// pixels that comes out far beyond black or white before a profile's last matrix is done in
// floating point.
bool apply_in_fixed_point(std::span<const Stage> stages, StridedView<const std::uint8_t> in,
                          StridedView<std::uint8_t> out, const Kernels& kernels,
                          const Placement& placement);

}  // namespace samelight
