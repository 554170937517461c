#include <algorithm>
#include <cstring>

#include "samelight/simd/instruction_sets.h"

#ifdef SAMELIGHT_X86_KERNELS
namespace samelight {
namespace {

SAMELIGHT_AVX512 __m512i all(int value) { return _mm512_set1_epi32(value); }

SAMELIGHT_AVX512 __m512i lanes() {
  return _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

SAMELIGHT_AVX512 void find_nearest(std::span<const DescriptorBlock> a,
                                   std::span<const DescriptorBlock> b, RankedIndex* nearest_to_a,
                                   RankedIndex* nearest_to_b) {
  constexpr int kRows = 8, kBlocks = 2, kCount = DescriptorBlock::kCount;
  const int last_block = int(b.size()) - 1;
  for (int i = 0; i < int(a.size()) * kCount; i += kRows) {
    __m512i row_best[kRows] = {};
    for (int first = 0; first <= last_block; first += kBlocks) {
      // An odd block at the end is done twice, which changes no maximum.
      const int blocks[kBlocks] = {first, std::min(first + 1, last_block)};
      __m512i dots[kRows][kBlocks] = {};
      for (int group = 0; group < DescriptorBlock::kGroups; ++group) {
        const __m512i columns[kBlocks] = {_mm512_load_si512(b[blocks[0]].values[group]),
                                          _mm512_load_si512(b[blocks[1]].values[group])};
        for (int r = 0; r < kRows; ++r) {
          std::int32_t four;
          std::memcpy(&four, a[i / kCount].values[group][i % kCount + r], 4);
          for (int h = 0; h < kBlocks; ++h) {
            dots[r][h] = _mm512_dpbusd_epi32(dots[r][h], columns[h], all(four));
          }
        }
      }
      for (int h = 0; h < kBlocks; ++h) {
        const int j = blocks[h] * kCount;
        const __m512i indices = _mm512_add_epi32(lanes(), all(j));
        __m512i column_best = _mm512_loadu_si512(nearest_to_b + j);
        for (int r = 0; r < kRows; ++r) {
          const __m512i rank = _mm512_slli_epi32(dots[r][h], 16);
          row_best[r] = _mm512_max_epi32(row_best[r], _mm512_or_si512(rank, indices));
          column_best = _mm512_max_epi32(column_best, _mm512_or_si512(rank, all(i + r)));
        }
        _mm512_storeu_si512(nearest_to_b + j, column_best);
      }
    }
    for (int r = 0; r < kRows; ++r) {
      nearest_to_a[i + r] = std::max(nearest_to_a[i + r], _mm512_reduce_max_epi32(row_best[r]));
    }
  }
}

SAMELIGHT_AVX512 __m512i sample_two_rows(const PairedPixels& target, __m512i x, __m512i y) {
  x = _mm512_min_epi32(_mm512_max_epi32(x, all(0)), all((target.width - 2) << 16));
  y = _mm512_min_epi32(_mm512_max_epi32(y, all(0)), all((target.height - 2) << 16));
  const __m512i offset =
      _mm512_dpwssd_epi32(_mm512_srli_epi32(x, 16), _mm512_srli_epi32(y, 16), all(target.width));
  const __m512i corners = _mm512_i32gather_epi32(offset, target.pairs, 2);
  const __m512i right = _mm512_and_si512(_mm512_srli_epi32(x, 10), all(63));
  const __m512i down = _mm512_and_si512(_mm512_srli_epi32(y, 10), all(63));
  const __m512i vertical =
      _mm512_or_si512(_mm512_sub_epi32(all(64), down), _mm512_slli_epi32(down, 8));
  const __m512i horizontal =
      _mm512_or_si512(_mm512_sub_epi32(all(64), right), _mm512_slli_epi32(right, 16));
  const __m512i sides =
      _mm512_maddubs_epi16(corners, _mm512_or_si512(vertical, _mm512_slli_epi32(vertical, 16)));
  return _mm512_srli_epi32(_mm512_madd_epi16(sides, horizontal), 8);
}

SAMELIGHT_AVX512 __m512i first_two_rows(int start, int per_column, int per_row) {
  const __m512i row = _mm512_add_epi32(
      all(start), _mm512_mullo_epi32(_mm512_and_si512(lanes(), all(7)), all(per_column)));
  return _mm512_mask_add_epi32(row, 0xFF00, row, all(per_row));
}

SAMELIGHT_AVX512 PatchSums warp_patch(const PairedPixels& target, const FixedPointWarp& warp,
                                      const Patch& source, Patch& warped) {
  __m512i x = first_two_rows(warp.x, warp.x_per_column, warp.x_per_row);
  __m512i y = first_two_rows(warp.y, warp.y_per_column, warp.y_per_row);
  __m512i sum = all(0), squares = all(0), products = all(0);
  for (int i = 0; i < kPatchArea; i += 32) {
    __m512i rows[2];
    for (__m512i& two_rows : rows) {
      two_rows = sample_two_rows(target, x, y);
      x = _mm512_add_epi32(x, all(2 * warp.x_per_row));
      y = _mm512_add_epi32(y, all(2 * warp.y_per_row));
    }
    const __m512i packed = _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),
                                                    _mm512_packs_epi32(rows[0], rows[1]));
    const __m512i values = _mm512_sub_epi16(packed, _mm512_set1_epi16(128 * kWarpedGain));
    _mm512_store_si512(warped.values + i, values);
    sum = _mm512_dpwssd_epi32(sum, values, _mm512_set1_epi16(1));
    squares = _mm512_dpwssd_epi32(squares, values, values);
    products = _mm512_dpwssd_epi32(products, values, _mm512_load_si512(source.values + i));
  }
  return {_mm512_reduce_add_epi32(sum), _mm512_reduce_add_epi32(squares),
          _mm512_reduce_add_epi32(products)};
}

SAMELIGHT_AVX512 float compare_words(std::span<const WordSigns> a, const WordFrame* frames_a,
                                     const WordSigns* b, const WordFrame* frames_b) {
  return compare_words_loop(a, frames_a, b, frames_b);
}

SAMELIGHT_AVX512 void subtract_product(double* c, const double* a, const double* b) {
  subtract_product_loop(c, a, b);
}

SAMELIGHT_AVX512 __m512 look_up(const float* table, __m512i index) {
  return _mm512_permutex2var_ps(_mm512_loadu_ps(table), index, _mm512_loadu_ps(table + 16));
}

SAMELIGHT_AVX512 void apply_spline(const SplinePieces& spline, float* __restrict values) {
  const __m512 zero = _mm512_setzero_ps();
  for (int i = 0; i < PixelRun::kLength; i += 16) {
    const __m512 x = _mm512_loadu_ps(values + i);
    const __m512 inside = _mm512_min_ps(_mm512_max_ps(x, zero), _mm512_set1_ps(1));
    const __m512 beyond = x - inside, position = inside * float(spline.segments);
    const __m512i k = _mm512_min_epi32(_mm512_cvttps_epi32(position), all(spline.segments - 1));
    const __m512 t = position - _mm512_cvtepi32_ps(k);
    const __m512 slope =
        _mm512_mask_blend_ps(_mm512_cmp_ps_mask(beyond, zero, _CMP_LT_OQ),
                             _mm512_set1_ps(spline.last_slope), _mm512_set1_ps(spline.first_slope));
    const __m512 curve =
        look_up(spline.c0, k) + t * (look_up(spline.c1, k) + t * look_up(spline.c2, k));
    _mm512_storeu_ps(values + i, curve + beyond * slope);
  }
}

SAMELIGHT_AVX512 void saturate(PixelRun& run, float factor) { saturate_loop(run, factor); }

SAMELIGHT_AVX512 void apply_matrix(const LinearMatrix& matrix, PixelRun& run) {
  apply_matrix_loop(matrix, run);
}

SAMELIGHT_AVX512 void apply_gains(const GainCell& cell, std::span<const float> fractions,
                                  PixelRun& run, int first) {
  apply_gains_loop(cell, fractions, run, first);
}

SAMELIGHT_AVX512 void apply_table(const float* nodes, int size, PixelRun& run) {
  apply_table_loop(nodes, size, run);
}

constexpr __mmask64 kSixteenPixels = (1ull << 48) - 1;

SAMELIGHT_AVX512 void read_rgb8(const std::uint8_t* pixels, PixelRun& run) {
  const __m512i red_bytes = _mm512_mullo_epi32(lanes(), all(3));
  for (int i = 0; i < PixelRun::kLength; i += 16, pixels += 48) {
    const __m512i bytes = _mm512_maskz_loadu_epi8(kSixteenPixels, pixels);
    for (int c = 0; c < 3; ++c) {
      const __m512i levels = _mm512_maskz_permutexvar_epi8(
          0x1111111111111111, _mm512_add_epi32(red_bytes, all(c)), bytes);
      _mm512_store_ps(run.channels[c] + i, _mm512_cvtepi32_ps(levels) * (1 / 255.0f));
    }
  }
}

SAMELIGHT_AVX512 void write_rgb8(const PixelRun& run, std::uint8_t* pixels) {
  static constexpr auto kDropFourth = [] {
    std::array<std::uint8_t, 64> order{};
    for (int i = 0; i < 48; ++i) order[i] = std::uint8_t(i + i / 3);
    return order;
  }();
  const __m512i order = _mm512_loadu_si512(kDropFourth.data());
  for (int i = 0; i < PixelRun::kLength; i += 16, pixels += 48) {
    __m512i packed = all(0);
    for (int c = 2; c >= 0; --c) {
      const __m512 level =
          _mm512_max_ps(_mm512_load_ps(run.channels[c] + i) * 255 + 0.5f, _mm512_setzero_ps());
      packed = _mm512_or_si512(_mm512_slli_epi32(packed, 8),
                               _mm512_cvttps_epi32(_mm512_min_ps(level, _mm512_set1_ps(255))));
    }
    _mm512_mask_storeu_epi8(pixels, kSixteenPixels, _mm512_permutexvar_epi8(order, packed));
  }
}

SAMELIGHT_AVX512 __m512i look_up_bytes(const std::uint8_t* table, __m512i index) {
  const __m512i low =
      _mm512_permutex2var_epi8(_mm512_load_si512(table), index, _mm512_load_si512(table + 64));
  const __m512i high = _mm512_permutex2var_epi8(_mm512_load_si512(table + 128), index,
                                                _mm512_load_si512(table + 192));
  return _mm512_mask_blend_epi8(_mm512_movepi8_mask(index), low, high);
}

SAMELIGHT_AVX512 void look_up_rgb8(const ByteTables& tables, const std::uint8_t* in,
                                   std::uint8_t* out, std::ptrdiff_t pixels) {
  constexpr std::uint64_t kEveryThird = 0x9249249249249249;
  for (; pixels >= 64; pixels -= 64) {
    for (int first = 0; first < 3; ++first, in += 64, out += 64) {
      // 64 is 1 modulo 3, so each vector starts one channel later than the one before.
      const __m512i bytes = _mm512_loadu_si512(in);
      __m512i result = look_up_bytes(tables.channels[first], bytes);
      for (int k = 1; k < 3; ++k) {
        result = _mm512_mask_blend_epi8(kEveryThird << k, result,
                                        look_up_bytes(tables.channels[(first + k) % 3], bytes));
      }
      _mm512_storeu_si512(out, result);
    }
  }
  look_up_rgb8_loop(tables, in, out, pixels);
}

}  // namespace

Kernels avx512_kernels() {
  Kernels kernels = avx2_kernels();
  kernels.name = "avx512";
  kernels.find_nearest = find_nearest;
  kernels.compare_words = compare_words;
  kernels.warp_patch = warp_patch;
  kernels.subtract_product = subtract_product;
  kernels.apply_spline = apply_spline;
  kernels.saturate = saturate;
  kernels.apply_matrix = apply_matrix;
  kernels.apply_gains = apply_gains;
  kernels.apply_table = apply_table;
  kernels.read_rgb8 = read_rgb8;
  kernels.write_rgb8 = write_rgb8;
  kernels.look_up_rgb8 = look_up_rgb8;
  return kernels;
}

}  // namespace samelight
#endif
