// What AVX2 and AVX-512 share beyond vector_kernels.h. It is included in the same way.
#pragma once

#include "samelight/simd/vector_kernels.h"

namespace samelight {
namespace {

// Two neighbouring pairs for each lane.
SAMELIGHT_TARGET Ints gather(const std::uint16_t* pairs, Ints index);

// Unsigned bytes times signed ones, with each two neighbouring products added.
SAMELIGHT_TARGET Shorts multiply_bytes(Ints a, Ints b);

SAMELIGHT_TARGET Ints interpolate(const PairedPixels& target, Ints x, Ints y) {
  const Ints index = add_products(x >> 16, Shorts(y >> 16), Shorts(all(target.width)));
  const Ints right = x >> 10 & 63, down = y >> 10 & 63;
  const Ints vertical = (64 - down) | down << 8, horizontal = (64 - right) | right << 16;
  const Shorts sides = multiply_bytes(gather(target.pairs, index), vertical | vertical << 16);
  return add_products(all(0), sides, Shorts(horizontal)) >> 8;
}

// Puts the kernels that gain from every widening of the registers in the place of the given ones.
Kernels widened(Kernels kernels, std::string_view name) {
  kernels.name = name;
  kernels.compare_words = recompiled<compare_words_loop>;
  kernels.warp_patch = warp_patch;
  return kernels;
}

}  // namespace
}  // namespace samelight
