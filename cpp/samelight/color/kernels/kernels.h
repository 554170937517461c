// The stages of a correction on a run of pixels, once per instruction set.
#pragma once

#include <algorithm>
#include <cmath>
#include <tuple>

#include "samelight/color/kernels/fixed_kernels.h"
#include "samelight/image/samples.h"
#include "samelight/simd/kernels.h"

namespace samelight {

// A stretch of pixels, channel by channel, with white at 1. It stays in the fastest cache.
struct alignas(64) PixelRun {
  static constexpr int kLength = 256;
  float channels[3][kLength];
};

// A whole run, from and to interleaved pixels. Grey is read as a colour and written as its luma.
// Alpha is copied from `in`, which may be `out`.
template <class Sample>
struct SampleKernels {
  void (*read)(const Sample* in, int channels, PixelRun& run);
  void (*write)(const PixelRun& run, const Sample* in, int channels, Sample* out);
};

// A spline as quadratics c0 + t (c1 + t c2), t = x * segments - floor(x * segments), on 0..1,
// and as straight lines outside it.
struct SplinePieces {
  static constexpr int kMaxSegments = 32;
  // Twice: for shuffles, and padded so that one load has a piece.
  float by_power[3][kMaxSegments], pieces[kMaxSegments][4];
  int segments;
  float first_slope, last_slope;
};

// A field's gains multiply value + offset, as a change of exposure does to most sRGB values.
constexpr float kGainOffset = 0.04f;

// A gain field along one row of pixels.
struct GainRow {
  static constexpr int kMaxLevels = 32;
  static constexpr int kMargin = 16;  // pixels: `fractions` has so many more to either side

  // By column of nodes, channel and level. One more column and kMaxLevels + 1 values follow.
  const float* gains;
  int channels;  // one, if all three have the same gains
  int levels;
  // For each pixel, the column of nodes on its left and how far it is to the next.
  const int* columns;
  const float* fractions;
  const std::ptrdiff_t* ends;  // for each column, the first pixel beyond its cell
};

// Each row acts on (red - green, green, blue - green), so that grey can stay exactly grey.
using LinearMatrix = std::array<std::array<float, 3>, 3>;

// In size, for colours in 0..1.
inline float greatest_result(const LinearMatrix& matrix) {
  float greatest = 0;
  for (const auto& [red, gray, blue] : matrix) {
    const float sizes = std::abs(red) + std::abs(gray - red - blue) + std::abs(blue);
    greatest = std::max(greatest, (sizes + std::abs(gray)) / 2);
  }
  return greatest;
}

struct alignas(64) ByteTables {
  std::uint8_t channels[3][256];
};

struct ColorKernels {
  // In place, on one channel of a run.
  void (*apply_spline)(const SplinePieces& spline, float* values);
  void (*apply_transfer)(std::span<const float> knots, float* values);  // see TransferStage
  void (*saturate)(PixelRun& run, float factor);
  void (*apply_matrix)(const LinearMatrix& matrix, PixelRun& run);

  // The same in a third of the time, with the curves of octave_cubics.h. The first is for values in
  // 0..1 and results within kMostLinear, and the second clips negative results.
  void (*apply_matrix_from_bytes)(const LinearMatrix& matrix, PixelRun& run);
  void (*apply_matrix_to_bytes)(const LinearMatrix& matrix, PixelRun& run);

  // On `count` pixels of the run from `first` on, which are those of the row from `x` on.
  void (*apply_gains)(const GainRow& row, std::ptrdiff_t x, PixelRun& run, int first, int count);

  // `nodes` holds size³ colours of four floats each; see TableStage.
  void (*apply_table)(const float* nodes, int size, PixelRun& run);

  void (*look_up_rgb8)(const ByteTables& tables, const std::uint8_t* in, std::uint8_t* out,
                       std::ptrdiff_t pixels);

  FixedKernels fixed;

  std::tuple<SampleKernels<std::uint8_t>, SampleKernels<std::uint16_t>, SampleKernels<Half>,
             SampleKernels<float>, SampleKernels<double>>
      samples;

  template <class Sample>
  const SampleKernels<Sample>& on() const {
    return std::get<SampleKernels<Sample>>(samples);
  }
};

const ColorKernels& color_kernels(const Kernels& instruction_set);

// Each is in the file of its name, if this compiler and processor have it.
ColorKernels avx2_color_kernels();
ColorKernels avx512_color_kernels();
ColorKernels neon_color_kernels();

}  // namespace samelight
