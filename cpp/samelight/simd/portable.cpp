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

void apply_spline(const SplinePieces& spline, float* __restrict values) {
  for (int i = 0; i < PixelRun::kLength; ++i) {
    const float inside = confine(values[i], 0.0f, 1.0f), beyond = values[i] - inside;
    const float position = inside * float(spline.segments);
    const int k = std::min(int(position), spline.segments - 1);
    const float t = position - float(k);
    const float slope = beyond < 0 ? spline.first_slope : spline.last_slope;
    values[i] = spline.c0[k] + t * (spline.c1[k] + t * spline.c2[k]) + beyond * slope;
  }
}

void apply_gains(const GainRow& row, std::ptrdiff_t x, PixelRun& run, int first, int count) {
  auto& [red, green, blue] = run.channels;
  const int stride = row.channels * row.levels, last = std::max(row.levels - 2, 0);
  for (int i = first; i < first + count; ++i, ++x) {
    const float tone = confine(luma(red[i], green[i], blue[i]), 0.0f, 1.0f);
    const float position = tone * float(row.levels - 1);
    const int level = std::min(int(position), last);
    const auto at_luma = [up = position - float(level)](const float* darker) {
      return darker[0] + up * (darker[1] - darker[0]);
    };
    const float* nodes = row.gains + row.columns[x] * stride + level;
    float gain = 1;
    for (int c = 0; c < 3; ++c, nodes += row.levels) {
      if (c < row.channels) {
        const float left = at_luma(nodes);
        gain = left + row.fractions[x] * (at_luma(nodes + stride) - left);
      }
      // In this form a gain of 1 changes no bit.
      run.channels[c][i] += (run.channels[c][i] + kGainOffset) * (gain - 1);
    }
  }
}

template <class Sample>
constexpr SampleKernels<Sample> kOn{copy_loop, all_finite_loop, read_loop, write_loop};

}  // namespace

Kernels portable_kernels() {
  return {.name = "portable",
          .find_nearest = find_nearest,
          .compare_words = compare_words_loop,
          .warp_patch = warp_patch,
          .subtract_product = subtract_product_loop,
          .apply_spline = apply_spline,
          .apply_transfer = apply_transfer_loop,
          .saturate = saturate_loop,
          .apply_matrix = apply_matrix_loop,
          .apply_gains = apply_gains,
          .apply_table = apply_table_loop,
          .look_up_rgb8 = look_up_rgb8_loop,
          .samples = {kOn<std::uint8_t>, kOn<std::uint16_t>, kOn<Half>, kOn<float>, kOn<double>}};
}

}  // namespace samelight
