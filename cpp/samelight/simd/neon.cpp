// Every 64-bit Arm processor has NEON, so the portable loops are vectorised there already. These
// are the kernels whose best instructions a compiler does not find.
#include <algorithm>
#include <cstring>

#include "samelight/simd/instruction_sets.h"

#ifdef SAMELIGHT_NEON_KERNELS
namespace samelight {
namespace {

int32x4_t counting_from(int start, int step = 1) {
  constexpr std::int32_t kLanes[4] = {0, 1, 2, 3};
  return vmlaq_n_s32(vdupq_n_s32(start), vld1q_s32(kLanes), step);
}

void find_nearest(std::span<const DescriptorBlock> a, std::span<const DescriptorBlock> b,
                  RankedIndex* nearest_to_a, RankedIndex* nearest_to_b) {
  constexpr int kRows = 4, kCount = DescriptorBlock::kCount;
  for (int i = 0; i < int(a.size()) * kCount; i += kRows) {
    int32x4_t row_best[kRows] = {};
    for (int j = 0; j < int(b.size()) * kCount; j += 8) {
      uint16x8_t sums[kRows][4] = {};  // each holds two descriptors' four partial sums
      for (int group = 0; group < DescriptorBlock::kGroups; ++group) {
        const uint8x16x2_t columns = vld1q_u8_x2(b[j / kCount].values[group][j % kCount]);
        for (int r = 0; r < kRows; ++r) {
          std::uint32_t four;
          std::memcpy(&four, a[i / kCount].values[group][i % kCount + r], 4);
          const uint8x16_t row = vreinterpretq_u8_u32(vdupq_n_u32(four));
          for (int h = 0; h < 2; ++h) {
            const uint8x16_t column = columns.val[h];
            sums[r][2 * h] = vmlal_u8(sums[r][2 * h], vget_low_u8(column), vget_low_u8(row));
            sums[r][2 * h + 1] = vmlal_high_u8(sums[r][2 * h + 1], column, row);
          }
        }
      }
      for (int h = 0; h < 2; ++h) {
        const int32x4_t indices = counting_from(j + 4 * h);
        int32x4_t column_best = vld1q_s32(nearest_to_b + j + 4 * h);
        for (int r = 0; r < kRows; ++r) {
          const uint32x4_t dots = vpaddlq_u16(vpaddq_u16(sums[r][2 * h], sums[r][2 * h + 1]));
          const int32x4_t rank = vshlq_n_s32(vreinterpretq_s32_u32(dots), 16);
          row_best[r] = vmaxq_s32(row_best[r], vorrq_s32(rank, indices));
          column_best = vmaxq_s32(column_best, vorrq_s32(rank, vdupq_n_s32(i + r)));
        }
        vst1q_s32(nearest_to_b + j + 4 * h, column_best);
      }
    }
    for (int r = 0; r < kRows; ++r) {
      nearest_to_a[i + r] = std::max(nearest_to_a[i + r], vmaxvq_s32(row_best[r]));
    }
  }
}

int16x4_t sample_four(const PairedPixels& target, int32x4_t x, int32x4_t y) {
  x = vminq_s32(vmaxq_s32(x, vdupq_n_s32(0)), vdupq_n_s32((target.width - 2) << 16));
  y = vminq_s32(vmaxq_s32(y, vdupq_n_s32(0)), vdupq_n_s32((target.height - 2) << 16));
  std::int32_t offsets[4];
  vst1q_s32(offsets, vmlaq_n_s32(vshrq_n_s32(x, 16), vshrq_n_s32(y, 16), target.width));
  std::uint8_t gathered[16];
  for (int i = 0; i < 4; ++i) std::memcpy(gathered + 4 * i, target.pairs + offsets[i], 4);
  const uint8x16_t corners = vld1q_u8(gathered);
  const int32x4_t right = vandq_s32(vshrq_n_s32(x, 10), vdupq_n_s32(63));
  const int32x4_t down = vandq_s32(vshrq_n_s32(y, 10), vdupq_n_s32(63));
  // Multiplying spreads each weight w over its lane as (64 - w, w), in bytes or in halves.
  const uint8x16_t vertical =
      vreinterpretq_u8_s32(vmlaq_n_s32(vdupq_n_s32(0x00400040), down, 0x00FF00FF));
  const uint16x8_t horizontal = vreinterpretq_u16_s32(vmlaq_n_s32(vdupq_n_s32(64), right, 0xFFFF));
  const uint16x8_t sides = vpaddq_u16(vmull_u8(vget_low_u8(corners), vget_low_u8(vertical)),
                                      vmull_high_u8(corners, vertical));
  const uint32x4_t samples = vpaddq_u32(vmull_u16(vget_low_u16(sides), vget_low_u16(horizontal)),
                                        vmull_high_u16(sides, horizontal));
  return vreinterpret_s16_u16(vshrn_n_u32(samples, 8));
}

PatchSums warp_patch(const PairedPixels& target, const FixedPointWarp& warp, const Patch& source,
                     Patch& warped) {
  int32x4_t sum = vdupq_n_s32(0), squares = sum, products = sum;
  for (int i = 0; i < kPatchArea; i += 4) {
    const int column = i % kPatchSide, row = i / kPatchSide;
    const int32x4_t x = counting_from(warp.x + column * warp.x_per_column + row * warp.x_per_row,
                                      warp.x_per_column);
    const int32x4_t y = counting_from(warp.y + column * warp.y_per_column + row * warp.y_per_row,
                                      warp.y_per_column);
    const int16x4_t values = vsub_s16(sample_four(target, x, y), vdup_n_s16(128 * kWarpedGain));
    vst1_s16(warped.values + i, values);
    sum = vaddw_s16(sum, values);
    squares = vmlal_s16(squares, values, values);
    products = vmlal_s16(products, values, vld1_s16(source.values + i));
  }
  return {vaddvq_s32(sum), vaddvq_s32(squares), vaddvq_s32(products)};
}

// One instruction looks among 64 bytes, and leaves alone the lanes whose index lies beyond them.
uint8x16_t look_up_bytes(const std::uint8_t* table, uint8x16_t index) {
  uint8x16_t result = index;
  for (int first = 0; first < 256; first += 64) {
    result = vqtbx4q_u8(result, vld1q_u8_x4(table + first),
                        vsubq_u8(index, vdupq_n_u8(std::uint8_t(first))));
  }
  return result;
}

void look_up_rgb8(const ByteTables& tables, const std::uint8_t* in, std::uint8_t* out,
                  std::ptrdiff_t pixels) {
  for (; pixels >= 16; pixels -= 16, in += 48, out += 48) {
    uint8x16x3_t rgb = vld3q_u8(in);
    for (int c = 0; c < 3; ++c) rgb.val[c] = look_up_bytes(tables.channels[c], rgb.val[c]);
    vst3q_u8(out, rgb);
  }
  look_up_rgb8_loop(tables, in, out, pixels);
}

}  // namespace

Kernels neon_kernels() {
  Kernels kernels = portable_kernels();
  kernels.name = "neon";
  kernels.find_nearest = find_nearest;
  kernels.warp_patch = warp_patch;
  kernels.look_up_rgb8 = look_up_rgb8;
  return kernels;
}

}  // namespace samelight
#endif
