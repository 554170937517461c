#include "samelight/simd/compiler.h"

#ifdef SAMELIGHT_X86_KERNELS
#define SAMELIGHT_TARGET [[gnu::target("avx2,avx512f,avx512bw,avx512vl,avx512vnni,avx512vbmi")]]
#define SAMELIGHT_LANES 16
#include "samelight/simd/x86_kernels.h"

namespace samelight {
namespace {

SAMELIGHT_TARGET Shorts pack(Ints first, Ints second) {
  return Shorts(_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),
                                         _mm512_packs_epi32(__m512i(first), __m512i(second))));
}

SAMELIGHT_TARGET Ints add_products(Ints sums, Shorts a, Shorts b) {
  return Ints(_mm512_dpwssd_epi32(__m512i(sums), __m512i(a), __m512i(b)));
}

SAMELIGHT_TARGET PatchSums add_lanes(Ints sum, Ints squares, Ints products) {
  return {_mm512_reduce_add_epi32(__m512i(sum)), _mm512_reduce_add_epi32(__m512i(squares)),
          _mm512_reduce_add_epi32(__m512i(products))};
}

SAMELIGHT_TARGET Floats confine(Floats values, float low, float high) {
  return _mm512_min_ps(_mm512_max_ps(values, _mm512_set1_ps(low)), _mm512_set1_ps(high));
}

SAMELIGHT_TARGET Floats look_up(const float* table, int used, Ints index) {
  if (used <= kLanes) return _mm512_permutexvar_ps(__m512i(index), load<Floats>(table));
  return _mm512_permutex2var_ps(load<Floats>(table), __m512i(index), load<Floats>(table + kLanes));
}

SAMELIGHT_TARGET Ints gather(const std::uint16_t* pairs, Ints index) {
  return Ints(_mm512_i32gather_epi32(__m512i(index), pairs, 2));
}

SAMELIGHT_TARGET Shorts multiply_bytes(Ints a, Ints b) {
  return Shorts(_mm512_maddubs_epi16(__m512i(a), __m512i(b)));
}

constexpr __mmask64 kSixteenPixels = (1ull << 48) - 1, kEveryFourth = 0x1111111111111111;

SAMELIGHT_TARGET Ints load_channel(const std::uint8_t* pixels, int channel) {
  const __m512i bytes = _mm512_maskz_loadu_epi8(kSixteenPixels, pixels);
  return Ints(_mm512_maskz_permutexvar_epi8(kEveryFourth, __m512i(3 * lanes() + channel), bytes));
}

SAMELIGHT_TARGET void store_pixels(std::uint8_t* pixels, Ints packed) {
  static constexpr auto kDropFourth = [] {
    std::array<std::uint8_t, 64> order{};
    for (int i = 0; i < 48; ++i) order[i] = std::uint8_t(i + i / 3);
    return order;
  }();
  const __m512i bytes = _mm512_permutexvar_epi8(load<__m512i>(&kDropFourth), __m512i(packed));
  _mm512_mask_storeu_epi8(pixels, kSixteenPixels, bytes);
}

struct Dots {
  SAMELIGHT_TARGET void add(Ints a, Ints b) {
    sums = Ints(_mm512_dpbusd_epi32(__m512i(sums), __m512i(a), __m512i(b)));
  }
  SAMELIGHT_TARGET Ints totals() const { return sums; }
  Ints sums;
};

SAMELIGHT_TARGET __m512i look_up_bytes(const std::uint8_t* table, __m512i index) {
  const __m512i low =
      _mm512_permutex2var_epi8(_mm512_load_si512(table), index, _mm512_load_si512(table + 64));
  const __m512i high = _mm512_permutex2var_epi8(_mm512_load_si512(table + 128), index,
                                                _mm512_load_si512(table + 192));
  return _mm512_mask_blend_epi8(_mm512_movepi8_mask(index), low, high);
}

SAMELIGHT_TARGET void look_up_rgb8(const ByteTables& tables, const std::uint8_t* in,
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
  Kernels kernels = widened(avx2_kernels(), "avx512");
  kernels.find_nearest = find_nearest<Dots, 8>;
  kernels.look_up_rgb8 = look_up_rgb8;
  return kernels;
}

}  // namespace samelight
#endif
