#include "samelight/simd/compiler.h"

#ifdef SAMELIGHT_X86_KERNELS
#define SAMELIGHT_TARGET [[SAMELIGHT_AVX512]]
#define SAMELIGHT_LANES 16
#include "samelight/color/kernels/x86_bytes.h"

namespace samelight {
namespace {

SAMELIGHT_TARGET Floats at_least(Floats values, float bound) {
  return _mm512_max_ps(values, _mm512_set1_ps(bound));
}

SAMELIGHT_TARGET Floats at_most(Floats values, float bound) {
  return _mm512_min_ps(values, _mm512_set1_ps(bound));
}

SAMELIGHT_TARGET Floats at_most_or_nan(Floats values, float bound) {
  return _mm512_min_ps(_mm512_set1_ps(bound), values);
}

template <int kSize>
SAMELIGHT_TARGET Floats look_up(const float* table, Ints index) {
  if constexpr (kSize == 8) {
    const __m512d twice = _mm512_broadcast_f64x4(load<__m256d>(table));
    return _mm512_permutexvar_ps(__m512i(index), __m512(twice));
  } else {
    return _mm512_permutex2var_ps(load<Floats>(table), __m512i(index),
                                  load<Floats>(table + kLanes));
  }
}

SAMELIGHT_TARGET Shorts times(Shorts a, Shorts b) {
  return Shorts(_mm512_mulhrs_epi16(__m512i(a), __m512i(b)));
}

SAMELIGHT_TARGET Shorts high_product(Shorts a, Shorts b) {
  return Shorts(_mm512_mulhi_epi16(__m512i(a), __m512i(b)));
}

SAMELIGHT_TARGET Shorts plus(Shorts a, Shorts b) {
  return Shorts(_mm512_adds_epi16(__m512i(a), __m512i(b)));
}

SAMELIGHT_TARGET Shorts size_of(Shorts values) { return Shorts(_mm512_abs_epi16(__m512i(values))); }

template <int kSize>
SAMELIGHT_TARGET Shorts look_up(const std::int16_t* table, Shorts index) {
  return Shorts(_mm512_permutexvar_epi16(__m512i(index), load<__m512i>(table)));
}

struct Pieces {
  SAMELIGHT_TARGET explicit Pieces(const SplinePieces& spline) : by_power(spline.by_power) {}

  SAMELIGHT_TARGET Quadratics at(const std::int32_t* indices) const {
    const Ints index = load<Ints>(indices);
    constexpr int kSize = SplinePieces::kMaxSegments;
    return {look_up<kSize>(by_power[0], index), look_up<kSize>(by_power[1], index),
            look_up<kSize>(by_power[2], index)};
  }

  const float (*by_power)[SplinePieces::kMaxSegments];
};

constexpr __mmask64 kSixteenPixels = (1ull << 48) - 1, kEveryFourth = 0x1111111111111111;

SAMELIGHT_TARGET Ints load_channel(const std::uint8_t* pixels, int channel) {
  const __m512i bytes = _mm512_maskz_loadu_epi8(kSixteenPixels, pixels);
  return Ints(_mm512_maskz_permutexvar_epi8(kEveryFourth, __m512i(3 * lanes() + channel), bytes));
}

SAMELIGHT_TARGET void store_pixels(std::uint8_t* pixels, const Ints (&levels)[3]) {
  // Each quarter holds four reds, four greens and four blues.
  const __m512i planes =
      _mm512_packus_epi16(_mm512_packs_epi32(__m512i(levels[0]), __m512i(levels[1])),
                          _mm512_packs_epi32(__m512i(levels[2]), __m512i(levels[2])));
  static constexpr auto kOrder = [] {
    std::array<std::uint8_t, 64> order{};
    for (int i = 0; i < 48; ++i) order[i] = std::uint8_t(i / 12 * 16 + i % 3 * 4 + i / 3 % 4);
    return order;
  }();
  const __m512i bytes = _mm512_permutexvar_epi8(load<__m512i>(&kOrder), planes);
  _mm512_mask_storeu_epi8(pixels, kSixteenPixels, bytes);
}

// 32 pixels are 96 bytes: one vector from byte 0, and one from byte 32.
SAMELIGHT_TARGET Words load_doubled(const std::uint8_t* pixels, int channel) {
  const Shorts byte = short_lanes() * 3 + shorts(channel);
  const Shorts place = byte < 64 ? byte : byte + 32;
  return Words(_mm512_permutex2var_epi8(load<__m512i>(pixels), __m512i(place * kBothBytes),
                                        load<__m512i>(pixels + 32)));
}

SAMELIGHT_TARGET void store_pixels(std::uint8_t* pixels, const Shorts (&levels)[3]) {
  // Each quarter holds eight reds and eight greens, or eight blues twice.
  const __m512i first = _mm512_packus_epi16(__m512i(levels[0]), __m512i(levels[1])),
                second = _mm512_packus_epi16(__m512i(levels[2]), __m512i(levels[2]));
  static constexpr auto kOrder = [] {
    std::array<std::uint8_t, 128> order{};
    constexpr int kStarts[] = {0, 8, 64};
    for (int i = 0; i < 96; ++i) order[i] = std::uint8_t(kStarts[i % 3] + i / 24 * 16 + i / 3 % 8);
    return order;
  }();
  store(pixels, _mm512_permutex2var_epi8(first, load<__m512i>(&kOrder[0]), second));
  const __m512i rest = _mm512_permutex2var_epi8(first, load<__m512i>(&kOrder[64]), second);
  store(pixels + 64, _mm512_castsi512_si256(rest));
}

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

ColorKernels avx512_color_kernels() {
  ColorKernels kernels = x86_kernels<Pieces>();
  kernels.look_up_rgb8 = look_up_rgb8;
  return kernels;
}

}  // namespace samelight
#endif
