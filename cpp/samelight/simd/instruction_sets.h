// What the files of this folder share: each one's kernels, and the loops that are written once and
// left to the compiler to vectorise for each instruction set.
#pragma once

#include <Eigen/Core>
#include <bit>

#include "samelight/image/plane.h"
#include "samelight/simd/color_loops.h"
#include "samelight/simd/compiler.h"
#include "samelight/simd/kernels.h"
#include "samelight/simd/sample_loops.h"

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

SAMELIGHT_INLINE void subtract_product_loop(double* __restrict c, const double* __restrict a,
                                            const double* __restrict b) {
  for (int column = 0; column < 8; ++column, ++b, c += 8) {
    for (int row = 0; row < 8; ++row) {
      const auto term = [&](int k) { return a[8 * k + row] * b[8 * k]; };
      c[row] -=
          ((term(0) + term(1)) + (term(2) + term(3))) + ((term(4) + term(5)) + (term(6) + term(7)));
    }
  }
}

}  // namespace samelight
