// The kernels in plain C++: the definition that the vector versions are held to.
#include <algorithm>
#include <array>
#include <vector>

#include "samelight/image/plane.h"
#include "samelight/simd/instruction_sets.h"

namespace samelight {
namespace {

using WideCode = std::array<std::int16_t, kCodeSize>;

// Rows of 16-bit values are what compilers turn into multiply-and-add instructions.
std::vector<WideCode> widen(std::span<const CodeBlock> blocks) {
  std::vector<WideCode> rows;
  for (const CodeBlock& block : blocks) {
    for (int i = 0; i < CodeBlock::kCount; ++i) {
      WideCode& row = rows.emplace_back();
      for (int k = 0; k < kCodeSize; ++k) row[k] = block.values[k / 4][i][k % 4];
    }
  }
  return rows;
}

void find_nearest(std::span<const CodeBlock> a, std::span<const CodeBlock> b,
                  const BlockRange* rivals, RankedIndex* nearest_to_a, RankedIndex* nearest_to_b) {
  constexpr int kRows = 4;
  const auto rows_a = widen(a), rows_b = widen(b);
  for (int i = 0; i < int(rows_a.size()); i += kRows) {
    const auto [first, end] = rivals[i / CodeBlock::kCount];
    for (int j = first * CodeBlock::kCount; j < end * CodeBlock::kCount; ++j) {
      std::int32_t dots[kRows] = {};
      for (int k = 0; k < kCodeSize; ++k) {
        for (int r = 0; r < kRows; ++r) dots[r] += rows_a[i + r][k] * rows_b[j][k];
      }
      for (int r = 0; r < kRows; ++r) {
        nearest_to_a[i + r] = std::max(nearest_to_a[i + r], dots[r] << 16 | j);
        nearest_to_b[j] = std::max(nearest_to_b[j], dots[r] << 16 | (i + r));
      }
    }
  }
}

PatchSums warp_patch(const PairedPixels& target, const FixedPointWarp& warp, const Patch& source,
                     Patch& warped) {
  const int max_x = (target.width - 2) << 16, max_y = (target.height - 2) << 16;
  for (int i = 0; i < kPatchArea; ++i) {
    const int column = i % kPatchSide, row = i / kPatchSide;
    const int x = std::clamp(warp.x + column * warp.x_per_column + row * warp.x_per_row, 0, max_x);
    const int y = std::clamp(warp.y + column * warp.y_per_column + row * warp.y_per_row, 0, max_y);
    const int right = x >> 10 & 63, down = y >> 10 & 63;
    const std::uint16_t* pair = target.pairs + (y >> 16) * target.width + (x >> 16);
    const auto blend = [down](int both) { return (both & 255) * (64 - down) + (both >> 8) * down; };
    const int sample = blend(pair[0]) * (64 - right) + blend(pair[1]) * right;
    warped.values[i] = std::int16_t((sample >> 8) - 128 * kWarpedGain);
  }
  PatchSums sums{};
  for (int i = 0; i < kPatchArea; ++i) {
    sums.sum += warped.values[i];
    sums.squares += warped.values[i] * warped.values[i];
    sums.products += warped.values[i] * source.values[i];
  }
  return sums;
}

}  // namespace

Kernels portable_kernels() {
  return {.name = "portable",
          .find_nearest = find_nearest,
          .compare_words = compare_words_loop,
          .warp_patch = warp_patch};
}

}  // namespace samelight
