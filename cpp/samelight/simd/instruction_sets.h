// What the files of this folder share: each one's kernels, and the loops that are written once and
// left to the compiler to vectorise for each instruction set.
#pragma once

#include "samelight/image/plane.h"
#include "samelight/simd/compiler.h"
#include "samelight/simd/kernels.h"

namespace samelight {

Kernels portable_kernels();
Kernels avx2_kernels();
Kernels avx512_kernels();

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

SAMELIGHT_INLINE void saturate_loop(PixelRun& run, float factor) {
  auto& [red, green, blue] = run.channels;
  for (int i = 0; i < PixelRun::kLength; ++i) {
    const float gray = (1 - factor) * luma(red[i], green[i], blue[i]);
    for (auto& channel : run.channels) channel[i] = gray + factor * channel[i];
  }
}

SAMELIGHT_INLINE void read_rgb8_loop(const std::uint8_t* __restrict pixels, PixelRun& run) {
  for (int i = 0; i < PixelRun::kLength; ++i) {
    for (int c = 0; c < 3; ++c) run.channels[c][i] = float(pixels[3 * i + c]) * (1 / 255.0f);
  }
}

SAMELIGHT_INLINE void write_rgb8_loop(const PixelRun& run, std::uint8_t* __restrict pixels) {
  for (int i = 0; i < PixelRun::kLength; ++i) {
    for (int c = 0; c < 3; ++c) {
      pixels[3 * i + c] = std::uint8_t(confine(run.channels[c][i] * 255 + 0.5f, 0.0f, 255.0f));
    }
  }
}

inline void look_up_rgb8_loop(const ByteTables& tables, const std::uint8_t* in, std::uint8_t* out,
                              std::ptrdiff_t pixels) {
  for (std::ptrdiff_t i = 0; i < 3 * pixels; i += 3) {
    const std::uint8_t red = in[i], green = in[i + 1], blue = in[i + 2];
    out[i] = tables.channels[0][red];
    out[i + 1] = tables.channels[1][green];
    out[i + 2] = tables.channels[2][blue];
  }
}

}  // namespace samelight
