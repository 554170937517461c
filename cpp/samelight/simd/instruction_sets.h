// What the files of this folder share: each one's kernels, and the loops that are written once and
// left to the compiler to vectorise for each instruction set.
#pragma once

#include <bit>
#include <cmath>

#include "samelight/image/plane.h"
#include "samelight/simd/compiler.h"
#include "samelight/simd/kernels.h"

namespace samelight {

Kernels portable_kernels();
Kernels avx2_kernels();
Kernels avx512_kernels();
Kernels neon_kernels();

SAMELIGHT_INLINE float compare_words_loop(std::span<const WordSigns> a, const WordFrame* frames_a,
                                          const WordSigns* b, const WordFrame* frames_b) {
  float total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const int differing = std::popcount(a[i][0] ^ b[i][0]) + std::popcount(a[i][1] ^ b[i][1]);
    const float agreement = float(128 - 2 * differing) - (frames_a[i].offset + frames_b[i].offset);
    const float u =
        0.5f * (agreement + std::abs(agreement)) * (frames_a[i].scale * frames_b[i].scale);
    total += u * u * u;
  }
  return total;
}

}  // namespace samelight
