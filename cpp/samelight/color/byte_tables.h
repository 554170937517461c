// The usual corrections of 8-bit RGB as look-ups, which take a fraction of the time of floating
// point.
#pragma once

#include "samelight/color/correction.h"

namespace samelight {

// For curves, with or without a saturation before them. For other stages it returns false.
bool apply_as_tables(std::span<const Stage> stages, StridedView<const std::uint8_t> in,
                     StridedView<std::uint8_t> out, const Kernels& kernels);

}  // namespace samelight
