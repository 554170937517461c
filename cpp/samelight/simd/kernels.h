// The instruction sets, each with the matcher's kernels. All sets give the same bits: kernels work
// in integers, or do the same operations in the same order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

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

using WordSigns = std::array<std::uint64_t, 2>;

struct WordFrame {
  float offset, scale;
};

struct Kernels {
  std::string_view name;
  bool has_avx2 = false, has_avx512 = false;  // for the kernels that live beside their callers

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
};

// Those that this processor can run, from the portable set to the fastest.
std::span<const Kernels> available_kernels();

inline const Kernels& best_kernels() { return available_kernels().back(); }

}  // namespace samelight
