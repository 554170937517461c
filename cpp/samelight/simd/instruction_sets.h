// What the files of this folder share: each one's kernels, and the loops that are written once and
// left to the compiler to vectorise for each instruction set.
#pragma once

#include <Eigen/Core>
#include <bit>

#include "samelight/image/plane.h"
#include "samelight/simd/column_loops.h"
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

SAMELIGHT_INLINE void apply_table_loop(const float* nodes, int size, PixelRun& run) {
  constexpr int kLength = PixelRun::kLength;
  const int strides[3] = {4, 4 * size, 4 * size * size};
  const int diagonal = strides[0] + strides[1] + strides[2];
  // The tetrahedron's corners lie on the path that takes the axes in order of their fractions.
  int corners[3][kLength];
  float weights[4][kLength];
  for (int i = 0; i < kLength; ++i) {
    int origin = 0;
    const auto fraction = [&](int c) {
      const float inside = confine(run.channels[c][i], 0.0f, 1.0f);
      const float position = inside * float(size - 1);
      const int cell = int(confine(position, 0.0f, float(size - 2)));
      origin += cell * strides[c];
      run.channels[c][i] -= inside;
      return position - float(cell);
    };
    const float r = fraction(0), g = fraction(1), b = fraction(2);
    const float most = confine(r, confine(g, b, 1.0f), 1.0f),
                least = confine(r, 0.0f, confine(g, 0.0f, b));
    const float middle = r + g + b - most - least;
    const int green_or_blue = g == most ? strides[1] : strides[2];
    const int green_or_red = g == least ? strides[1] : strides[0];
    corners[0][i] = origin;
    corners[1][i] = origin + (r == most ? strides[0] : green_or_blue);
    corners[2][i] = origin + diagonal - (b == least ? strides[2] : green_or_red);
    weights[0][i] = 1 - most;
    weights[1][i] = most - middle;
    weights[2][i] = middle - least;
    weights[3][i] = least;
  }
  float colors[kLength][4];
  for (int i = 0; i < kLength; ++i) {
    const auto corner = [&](int k, int offset) {
      return Eigen::Array4f::Map(nodes + offset) * weights[k][i];
    };
    Eigen::Array4f::Map(colors[i]) =
        (corner(0, corners[0][i]) + corner(1, corners[1][i])) +
        (corner(2, corners[2][i]) + corner(3, corners[0][i] + diagonal));
  }
  for (int i = 0; i < kLength; ++i) {
    for (int c = 0; c < 3; ++c) run.channels[c][i] += colors[i][c];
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
