// The hot loops, once per instruction set. All sets give the same bits: the matcher's kernels work
// in integers, and the others do the same operations in the same order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>

#include "samelight/image/samples.h"

namespace samelight {

constexpr int kDescriptorSize = 128;
constexpr int kCodeSize = 32;
constexpr int kPatchSide = 8;
constexpr int kPatchArea = kPatchSide * kPatchSide;

// Sixteen codes, interleaved four values at a time, as dot-product instructions want them.
// Values are below 64 and lengths below 181, so a dot product fits in 15 bits.
struct alignas(64) CodeBlock {
  static constexpr int kCount = 16;
  static constexpr int kGroups = kCodeSize / 4;
  std::uint8_t values[kGroups][kCount][4];
};

// The blocks of one set with which a block of another is compared.
struct BlockRange {
  int first, end;
};

// dot product << 16 | index, so that one maximum finds both.
using RankedIndex = std::int32_t;

// Each pixel beside the one below it: one 32-bit load has all four bilinear neighbours.
// The last row and column repeat the image's edge and are only ever read as neighbours.
struct PairedPixels {
  const std::uint16_t* pairs;
  int width;
  int height;
};

// Where a patch's first pixel lands and how that moves along a row and a column, in 16.16 pixels.
struct FixedPointWarp {
  std::int32_t x, y;
  std::int32_t x_per_column, y_per_column;
  std::int32_t x_per_row, y_per_row;
};

struct alignas(64) Patch {
  std::int16_t values[kPatchArea];
};

// Warped patches hold (pixel - 128) * kWarpedGain, which keeps four bits of the interpolation.
constexpr int kWarpedGain = 16;

struct PatchSums {
  std::int32_t sum;
  std::int32_t squares;
  std::int32_t products;  // with the source patch
};

// A spline as quadratics c0 + t (c1 + t c2), t = x * segments - floor(x * segments), on 0..1,
// and as straight lines outside it.
struct SplinePieces {
  static constexpr int kMaxSegments = 32;
  float c0[kMaxSegments], c1[kMaxSegments], c2[kMaxSegments];
  int segments;
  float first_slope, last_slope;
};

// A stretch of pixels, channel by channel, with white at 1. It stays in the fastest cache.
struct alignas(64) PixelRun {
  static constexpr int kLength = 256;
  float channels[3][kLength];
};

// Pixels along a row of a caller's image. The steps count samples.
template <class Sample>
struct PixelLine {
  Sample* samples;
  std::ptrdiff_t pixel_step, channel_step;

  bool is_interleaved(int channels) const {
    return pixel_step == channels && (channel_step == 1 || channels == 1);
  }
};

template <class Sample>
struct SampleKernels {
  // The two must not overlap.
  void (*copy)(PixelLine<const Sample> from, PixelLine<Sample> to, int channels, int count);
  bool (*all_finite)(const Sample* samples, int count);

  // A whole run, from and to interleaved pixels. Grey is read as a colour and written as its luma.
  // Alpha is copied from `in`, which may be `out`.
  void (*read)(const Sample* in, int channels, PixelRun& run);
  void (*write)(const PixelRun& run, const Sample* in, int channels, Sample* out);
};

// A field's gains multiply value + offset, as a change of exposure does to most sRGB values.
constexpr float kGainOffset = 0.04f;

// A gain field along one row of pixels.
struct GainRow {
  static constexpr int kMaxLevels = 32;
  static constexpr int kMargin = 16;  // pixels: a kernel may read so far to either side of a row

  // By column of nodes, channel and level. One more column and kMaxLevels + 1 values follow.
  const float* gains;
  int channels;  // one, if all three have the same gains
  int levels;
  // For each pixel, the column of nodes on its left (-1 in the margins) and how far it is to the
  // next.
  const int* columns;
  const float* fractions;
};

// Each row acts on (red - green, green, blue - green), so that grey can stay exactly grey.
using LinearMatrix = std::array<std::array<float, 3>, 3>;

struct alignas(64) ByteTables {
  std::uint8_t channels[3][256];
};

using WordSigns = std::array<std::uint64_t, 2>;

struct WordFrame {
  float offset, scale;
};

struct Kernels {
  std::string_view name;
  bool has_avx2 = false;  // for the loops that `vectorised` runs

  // Raises each code's entry to its largest dot product with the other set. Each block of `a` meets
  // only its `rivals`.
  void (*find_nearest)(std::span<const CodeBlock> a, std::span<const CodeBlock> b,
                       const BlockRange* rivals, RankedIndex* nearest_to_a,
                       RankedIndex* nearest_to_b);

  // Σ max(0, u)³ over words, with u = (agreement of signs - both offsets) x both scales.
  float (*compare_words)(std::span<const WordSigns> a, const WordFrame* frames_a,
                         const WordSigns* b, const WordFrame* frames_b);

  // Samples `target` bilinearly, clamping to its edges.
  PatchSums (*warp_patch)(const PairedPixels& target, const FixedPointWarp& warp,
                          const Patch& source, Patch& warped);

  // c -= a b' for column-major 8 x 8 blocks.
  void (*subtract_product)(double* c, const double* a, const double* b);

  // In place, on one channel of a run.
  void (*apply_spline)(const SplinePieces& spline, float* values);
  void (*apply_transfer)(std::span<const float> knots, float* values);  // see TransferStage
  void (*saturate)(PixelRun& run, float factor);
  void (*apply_matrix)(const LinearMatrix& matrix, PixelRun& run);

  // On `count` pixels of the run from `first` on, which are those of the row from `x` on.
  void (*apply_gains)(const GainRow& row, std::ptrdiff_t x, PixelRun& run, int first, int count);

  // `nodes` holds size³ colours of four floats each; see TableStage.
  void (*apply_table)(const float* nodes, int size, PixelRun& run);

  void (*look_up_rgb8)(const ByteTables& tables, const std::uint8_t* in, std::uint8_t* out,
                       std::ptrdiff_t pixels);

  std::tuple<SampleKernels<std::uint8_t>, SampleKernels<std::uint16_t>, SampleKernels<Half>,
             SampleKernels<float>, SampleKernels<double>>
      samples;

  template <class Sample>
  const SampleKernels<Sample>& on() const {
    return std::get<SampleKernels<Sample>>(samples);
  }
};

// Those that this processor can run, from the portable set to the fastest.
std::span<const Kernels> available_kernels();

inline const Kernels& best_kernels() { return available_kernels().back(); }

}  // namespace samelight
