#include <algorithm>
#include <cstring>

#include "samelight/simd/instruction_sets.h"

#ifdef SAMELIGHT_X86_KERNELS
namespace samelight {
namespace {

SAMELIGHT_AVX2 __m256i load(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}

SAMELIGHT_AVX2 void store(void* to, __m256i values) {
  _mm256_storeu_si256(static_cast<__m256i*>(to), values);
}

SAMELIGHT_AVX2 __m256i all(int value) { return _mm256_set1_epi32(value); }

SAMELIGHT_AVX2 __m256i lanes() { return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7); }

SAMELIGHT_AVX2 void find_nearest(std::span<const DescriptorBlock> a,
                                 std::span<const DescriptorBlock> b, RankedIndex* nearest_to_a,
                                 RankedIndex* nearest_to_b) {
  constexpr int kRows = 4, kCount = DescriptorBlock::kCount;
  for (int i = 0; i < int(a.size()) * kCount; i += kRows) {
    __m256i row_best[kRows] = {};
    for (int block = 0; block < int(b.size()); ++block) {
      Shorts sums[kRows][2] = {};
      for (int group = 0; group < DescriptorBlock::kGroups; ++group) {
        const __m256i columns[2] = {load(b[block].values[group][0]),
                                    load(b[block].values[group][8])};
        for (int r = 0; r < kRows; ++r) {
          std::int32_t four;
          std::memcpy(&four, a[i / kCount].values[group][i % kCount + r], 4);
          for (int h = 0; h < 2; ++h) {
            sums[r][h] += Shorts(_mm256_maddubs_epi16(columns[h], all(four)));
          }
        }
      }
      for (int h = 0; h < 2; ++h) {
        const int j = block * kCount + 8 * h;
        const __m256i indices = _mm256_add_epi32(lanes(), all(j));
        __m256i column_best = load(nearest_to_b + j);
        for (int r = 0; r < kRows; ++r) {
          const __m256i dots = _mm256_madd_epi16(__m256i(sums[r][h]), _mm256_set1_epi16(1));
          const __m256i rank = _mm256_slli_epi32(dots, 16);
          row_best[r] = _mm256_max_epi32(row_best[r], _mm256_or_si256(rank, indices));
          column_best = _mm256_max_epi32(column_best, _mm256_or_si256(rank, all(i + r)));
        }
        store(nearest_to_b + j, column_best);
      }
    }
    for (int r = 0; r < kRows; ++r) {
      RankedIndex best[8];
      store(best, row_best[r]);
      nearest_to_a[i + r] = std::max(nearest_to_a[i + r], std::ranges::max(best));
    }
  }
}

SAMELIGHT_AVX2 __m256i sample_row(const PairedPixels& target, __m256i x, __m256i y) {
  x = _mm256_min_epi32(_mm256_max_epi32(x, all(0)), all((target.width - 2) << 16));
  y = _mm256_min_epi32(_mm256_max_epi32(y, all(0)), all((target.height - 2) << 16));
  const __m256i offset = _mm256_add_epi32(
      _mm256_madd_epi16(_mm256_srli_epi32(y, 16), all(target.width)), _mm256_srli_epi32(x, 16));
  const __m256i corners =
      _mm256_i32gather_epi32(reinterpret_cast<const int*>(target.pairs), offset, 2);
  const __m256i right = _mm256_and_si256(_mm256_srli_epi32(x, 10), all(63));
  const __m256i down = _mm256_and_si256(_mm256_srli_epi32(y, 10), all(63));
  const __m256i vertical =
      _mm256_add_epi32(_mm256_sub_epi32(all(64), down), _mm256_slli_epi32(down, 8));
  const __m256i horizontal =
      _mm256_add_epi32(_mm256_sub_epi32(all(64), right), _mm256_slli_epi32(right, 16));
  const __m256i sides =
      _mm256_maddubs_epi16(corners, _mm256_or_si256(vertical, _mm256_slli_epi32(vertical, 16)));
  return _mm256_srli_epi32(_mm256_madd_epi16(sides, horizontal), 8);
}

SAMELIGHT_AVX2 PatchSums warp_patch(const PairedPixels& target, const FixedPointWarp& warp,
                                    const Patch& source, Patch& warped) {
  __m256i x = _mm256_add_epi32(all(warp.x), _mm256_mullo_epi32(lanes(), all(warp.x_per_column)));
  __m256i y = _mm256_add_epi32(all(warp.y), _mm256_mullo_epi32(lanes(), all(warp.y_per_column)));
  __m256i sum = all(0), squares = all(0), products = all(0);
  for (int i = 0; i < kPatchArea; i += 16) {
    __m256i rows[2];
    for (__m256i& row : rows) {
      row = sample_row(target, x, y);
      x = _mm256_add_epi32(x, all(warp.x_per_row));
      y = _mm256_add_epi32(y, all(warp.y_per_row));
    }
    const __m256i packed = _mm256_permute4x64_epi64(_mm256_packs_epi32(rows[0], rows[1]), 0xD8);
    const __m256i values = _mm256_sub_epi16(packed, _mm256_set1_epi16(128 * kWarpedGain));
    store(warped.values + i, values);
    sum = _mm256_add_epi32(sum, _mm256_madd_epi16(values, _mm256_set1_epi16(1)));
    squares = _mm256_add_epi32(squares, _mm256_madd_epi16(values, values));
    products = _mm256_add_epi32(products, _mm256_madd_epi16(values, load(source.values + i)));
  }
  std::int32_t halves[8];
  store(halves,
        _mm256_hadd_epi32(_mm256_hadd_epi32(sum, squares), _mm256_hadd_epi32(products, products)));
  return {halves[0] + halves[4], halves[1] + halves[5], halves[2] + halves[6]};
}

SAMELIGHT_AVX2 float compare_words(std::span<const WordSigns> a, const WordFrame* frames_a,
                                   const WordSigns* b, const WordFrame* frames_b) {
  return compare_words_loop(a, frames_a, b, frames_b);
}

SAMELIGHT_AVX2 void subtract_product(double* c, const double* a, const double* b) {
  subtract_product_loop(c, a, b);
}

SAMELIGHT_AVX2 void dot_columns(const Columns& a, const double* x, double* dots) {
  dot_columns_loop(a, x, dots);
}

SAMELIGHT_AVX2 void add_columns(const Columns& a, const double* weights, double* y) {
  add_columns_loop(a, weights, y);
}

SAMELIGHT_AVX2 void add_outer(const Columns& a, const double* x, const double* weights) {
  add_outer_loop(a, x, weights);
}

SAMELIGHT_AVX2 void rotate_columns(const Columns& a, double cosine, double sine) {
  rotate_columns_loop(a, cosine, sine);
}

SAMELIGHT_AVX2 void multiply_panel(std::span<const PanelRow> rows, const float* weights,
                                   float* sums) {
  multiply_panel_loop(rows, weights, sums);
}

SAMELIGHT_AVX2 void apply_spline(const SplinePieces& spline, float* __restrict values) {
  const __m256 zero = _mm256_setzero_ps();
  for (int i = 0; i < PixelRun::kLength; i += 8) {
    const __m256 x = _mm256_loadu_ps(values + i);
    const __m256 inside = _mm256_min_ps(_mm256_max_ps(x, zero), _mm256_set1_ps(1));
    const __m256 beyond = x - inside, position = inside * float(spline.segments);
    const __m256i k = _mm256_min_epi32(_mm256_cvttps_epi32(position), all(spline.segments - 1));
    const __m256 t = position - _mm256_cvtepi32_ps(k);
    const __m256 slope =
        _mm256_blendv_ps(_mm256_set1_ps(spline.last_slope), _mm256_set1_ps(spline.first_slope),
                         _mm256_cmp_ps(beyond, zero, _CMP_LT_OQ));
    const __m256 c0 = _mm256_i32gather_ps(spline.c0, k, 4);
    const __m256 c1 = _mm256_i32gather_ps(spline.c1, k, 4);
    const __m256 c2 = _mm256_i32gather_ps(spline.c2, k, 4);
    _mm256_storeu_ps(values + i, c0 + t * (c1 + t * c2) + beyond * slope);
  }
}

SAMELIGHT_AVX2 void saturate(PixelRun& run, float factor) { saturate_loop(run, factor); }

SAMELIGHT_AVX2 void apply_matrix(const LinearMatrix& matrix, PixelRun& run) {
  apply_matrix_loop(matrix, run);
}

SAMELIGHT_AVX2 void apply_gains(const GainCell& cell, std::span<const float> fractions,
                                PixelRun& run, int first) {
  apply_gains_loop(cell, fractions, run, first);
}

SAMELIGHT_AVX2 void apply_table(const float* nodes, int size, PixelRun& run) {
  apply_table_loop(nodes, size, run);
}

// Eight pixels are 24 bytes: the first four from byte 0 in the low half, the others from byte 8.
SAMELIGHT_AVX2 void read_rgb8(const std::uint8_t* pixels, PixelRun& run) {
  const __m256i red_bytes =
      _mm256_or_si256(_mm256_setr_epi32(0, 3, 6, 9, 4, 7, 10, 13), all(~0x7F7F7FFF));
  for (int i = 0; i < PixelRun::kLength; i += 8, pixels += 24) {
    const __m256i bytes = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(pixels + 8),
                                              reinterpret_cast<const __m128i*>(pixels));
    for (int c = 0; c < 3; ++c) {
      const __m256i levels = _mm256_shuffle_epi8(bytes, _mm256_add_epi32(red_bytes, all(c)));
      _mm256_store_ps(run.channels[c] + i, _mm256_cvtepi32_ps(levels) * (1 / 255.0f));
    }
  }
}

SAMELIGHT_AVX2 void write_rgb8(const PixelRun& run, std::uint8_t* pixels) {
  const __m256i drop_fourth = _mm256_broadcastsi128_si256(
      _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0));
  for (int i = 0; i < PixelRun::kLength; i += 8, pixels += 24) {
    __m256i packed = all(0);
    for (int c = 2; c >= 0; --c) {
      const __m256 level =
          _mm256_max_ps(_mm256_load_ps(run.channels[c] + i) * 255 + 0.5f, _mm256_setzero_ps());
      packed = _mm256_or_si256(_mm256_slli_epi32(packed, 8),
                               _mm256_cvttps_epi32(_mm256_min_ps(level, _mm256_set1_ps(255))));
    }
    packed = _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(packed, drop_fourth),
                                         _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
    std::memcpy(pixels, &packed, 24);
  }
}

}  // namespace

Kernels avx2_kernels() {
  Kernels kernels = portable_kernels();
  kernels.name = "avx2";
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
  kernels.dot_columns = dot_columns;
  kernels.add_columns = add_columns;
  kernels.add_outer = add_outer;
  kernels.rotate_columns = rotate_columns;
  kernels.multiply_panel = multiply_panel;
  return kernels;
}

}  // namespace samelight
#endif
