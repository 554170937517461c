#include "samelight/simd/compiler.h"

#ifdef SAMELIGHT_X86_KERNELS
#define SAMELIGHT_TARGET [[gnu::target("avx2")]]
#define SAMELIGHT_LANES 8
#include "samelight/simd/x86_kernels.h"

namespace samelight {
namespace {

SAMELIGHT_TARGET Shorts pack(Ints first, Ints second) {
  return Shorts(
      _mm256_permute4x64_epi64(_mm256_packs_epi32(__m256i(first), __m256i(second)), 0xD8));
}

SAMELIGHT_TARGET Ints add_products(Ints sums, Shorts a, Shorts b) {
  return sums + Ints(_mm256_madd_epi16(__m256i(a), __m256i(b)));
}

SAMELIGHT_TARGET PatchSums add_lanes(Ints sum, Ints squares, Ints products) {
  const Ints halves = Ints(_mm256_hadd_epi32(_mm256_hadd_epi32(__m256i(sum), __m256i(squares)),
                                             _mm256_hadd_epi32(__m256i(products), __m256i{})));
  return {halves[0] + halves[4], halves[1] + halves[5], halves[2] + halves[6]};
}

SAMELIGHT_TARGET Floats confine(Floats values, float low, float high) {
  return _mm256_min_ps(_mm256_max_ps(values, _mm256_set1_ps(low)), _mm256_set1_ps(high));
}

SAMELIGHT_TARGET Floats look_up_8(const float* table, Ints index) {
  return _mm256_permutevar8x32_ps(load<__m256>(table), __m256i(index));
}

SAMELIGHT_TARGET Floats look_up_16(const float* table, Ints index) {
  return _mm256_blendv_ps(look_up_8(table, index), look_up_8(table + 8, index),
                          __m256(index << 28));
}

// By shuffles, since a gather takes several times as long.
SAMELIGHT_TARGET Floats look_up(const float* table, int used, Ints index) {
  static_assert(SplinePieces::kMaxSegments == 32);
  if (used <= 8) return look_up_8(table, index);
  return _mm256_blendv_ps(look_up_16(table, index), look_up_16(table + 16, index),
                          __m256(index << 27));
}

SAMELIGHT_TARGET Ints gather(const std::uint16_t* pairs, Ints index) {
  return Ints(_mm256_i32gather_epi32(reinterpret_cast<const int*>(pairs), __m256i(index), 2));
}

SAMELIGHT_TARGET Shorts multiply_bytes(Ints a, Ints b) {
  return Shorts(_mm256_maddubs_epi16(__m256i(a), __m256i(b)));
}

// Eight pixels are 24 bytes: the first four from byte 0 in the low half, the others from byte 8.
SAMELIGHT_TARGET Ints load_channel(const std::uint8_t* pixels, int channel) {
  const __m256i bytes = _mm256_set_m128i(load<__m128i>(pixels + 8), load<__m128i>(pixels));
  const Ints red_bytes = Ints{0, 3, 6, 9, 4, 7, 10, 13} | ~0x7F7F7FFF;
  return Ints(_mm256_shuffle_epi8(bytes, __m256i(red_bytes + channel)));
}

SAMELIGHT_TARGET void store_pixels(std::uint8_t* pixels, Ints packed) {
  const __m256i drop_fourth = _mm256_broadcastsi128_si256(
      _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0));
  const __m256i bytes = _mm256_permutevar8x32_epi32(
      _mm256_shuffle_epi8(__m256i(packed), drop_fourth), _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
  std::memcpy(pixels, &bytes, 24);
}

struct Dots {
  SAMELIGHT_TARGET void add(Ints a, Ints b) { sums += multiply_bytes(a, b); }
  SAMELIGHT_TARGET Ints totals() const { return add_products(all(0), sums, Shorts{} + 1); }
  Shorts sums;
};

}  // namespace

Kernels avx2_kernels() {
  Kernels kernels = widened(portable_kernels(), "avx2");
  kernels.find_nearest = find_nearest<Dots, 4>;
  kernels.has_avx2 = true;
  return kernels;
}

}  // namespace samelight
#endif
