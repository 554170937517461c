// The stages of a correction on a run of pixels. Each loop is written once and without branches,
// and the compiler vectorises it at the full width of each instruction set.
#pragma once

#include <Eigen/Core>
#include <bit>
#include <cmath>
#include <numbers>

#include "samelight/color/kernels/kernels.h"
#include "samelight/color/srgb.h"
#include "samelight/image/plane.h"
#include "samelight/simd/compiler.h"

namespace samelight {

constexpr int kMantissaBits = 23, kExponentBias = 127;  // of a float

// For positive values, to about 1e-7. The library's does not vectorise, and its bits vary.
SAMELIGHT_INLINE float series_log2(float value) {
  constexpr float kRootHalf = std::numbers::sqrt2_v<float> / 2;
  // value = m 2^e with m within √2 of 1, where ln m = 2 artanh z needs four terms.
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const int e = int(bits - std::bit_cast<std::uint32_t>(kRootHalf)) >> kMantissaBits;
  const float m = std::bit_cast<float>(bits - (std::uint32_t(e) << kMantissaBits));
  const float z = (m - 1) / (m + 1), zz = z * z;
  const float artanh = z * ((1 + zz * (1 / 3.0f)) + zz * zz * (1 / 5.0f + zz * (1 / 7.0f)));
  return float(e) + 2 / std::numbers::ln2_v<float> * artanh;
}

// Likewise. The result is 2^n exp(x) with |x| <= ln √2, where Taylor's series needs seven terms.
SAMELIGHT_INLINE float series_exp2(float value) {
  value = confine(value, 1.0f - kExponentBias, float(kExponentBias));
  const int biased = int(value + (kExponentBias + 0.5f));
  const float x = (value - float(biased - kExponentBias)) * std::numbers::ln2_v<float>, xx = x * x;
  const float tail = (1 / 24.0f + x * (1 / 120.0f)) + xx * (1 / 720.0f);
  const float series = (1 + x) + xx * ((0.5f + x * (1 / 6.0f)) + xx * tail);
  return series * std::bit_cast<float>(biased << kMantissaBits);
}

constexpr auto kGamma = float(srgb::kGamma), kToeSlope = float(srgb::kToeSlope),
               kCurveOffset = float(srgb::kOffset), kCurveScale = float(1 + srgb::kOffset);

// The curve of srgb.h and its inverse, mirrored below zero. Each power takes
// two passes, since a processor overlaps short chains of operations much better than long ones.
SAMELIGHT_INLINE void to_linear_loop(float (&values)[PixelRun::kLength]) {
  alignas(64) float logs[PixelRun::kLength];
  for (int i = 0; i < PixelRun::kLength; ++i) {
    logs[i] = kGamma * series_log2((std::abs(values[i]) + kCurveOffset) * (1 / kCurveScale));
  }
  for (int i = 0; i < PixelRun::kLength; ++i) {
    const float curved = std::copysign(series_exp2(logs[i]), values[i]);
    values[i] =
        std::abs(values[i]) <= float(srgb::kEncodedToe) ? values[i] * (1 / kToeSlope) : curved;
  }
}

SAMELIGHT_INLINE void from_linear_loop(float (&values)[PixelRun::kLength]) {
  alignas(64) float logs[PixelRun::kLength];
  for (int i = 0; i < PixelRun::kLength; ++i)
    logs[i] = 1 / kGamma * series_log2(std::abs(values[i]));
  for (int i = 0; i < PixelRun::kLength; ++i) {
    const float curved =
        std::copysign(kCurveScale * series_exp2(logs[i]) - kCurveOffset, values[i]);
    values[i] = std::abs(values[i]) <= float(srgb::kLinearToe) ? values[i] * kToeSlope : curved;
  }
}

SAMELIGHT_INLINE void apply_matrix_loop(const LinearMatrix& __restrict matrix,
                                        PixelRun& __restrict run) {
  for (auto& channel : run.channels) to_linear_loop(channel);
  auto& [red, green, blue] = run.channels;
  for (int i = 0; i < PixelRun::kLength; ++i) {
    const float gray = green[i], redder = red[i] - gray, bluer = blue[i] - gray;
    for (int c = 0; c < 3; ++c) {
      run.channels[c][i] = matrix[c][0] * redder + matrix[c][1] * gray + matrix[c][2] * bluer;
    }
  }
  for (auto& channel : run.channels) from_linear_loop(channel);
}

SAMELIGHT_INLINE void apply_transfer_loop(std::span<const float> knots, float* __restrict values) {
  const float* __restrict table = knots.data();
  const float last = float(knots.size() - 1);
  for (int i = 0; i < PixelRun::kLength; ++i) {
    const float inside = confine(values[i], 0.0f, 1.0f), position = std::sqrt(inside) * last;
    const int k = int(confine(position, 0.0f, last - 1));
    values[i] = table[k] + (position - float(k)) * (table[k + 1] - table[k]) + (values[i] - inside);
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
