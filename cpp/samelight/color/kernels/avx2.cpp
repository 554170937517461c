#include "samelight/simd/compiler.h"

#ifdef SAMELIGHT_X86_KERNELS
#define SAMELIGHT_TARGET [[SAMELIGHT_AVX2]]
#define SAMELIGHT_LANES 8
#include "samelight/color/kernels/x86_bytes.h"

namespace samelight {
namespace {

SAMELIGHT_TARGET Floats at_least(Floats values, float bound) {
  return _mm256_max_ps(values, _mm256_set1_ps(bound));
}

SAMELIGHT_TARGET Floats at_most(Floats values, float bound) {
  return _mm256_min_ps(values, _mm256_set1_ps(bound));
}

SAMELIGHT_TARGET Floats at_most_or_nan(Floats values, float bound) {
  return _mm256_min_ps(_mm256_set1_ps(bound), values);
}

// By shuffles, since a gather takes several times as long.
template <int kSize>
SAMELIGHT_TARGET Floats look_up(const float* table, Ints index) {
  if constexpr (kSize == kLanes) {
    return _mm256_permutevar8x32_ps(load<__m256>(table), __m256i(index));
  } else {
    return _mm256_blendv_ps(look_up<kSize / 2>(table, index),
                            look_up<kSize / 2>(table + kSize / 2, index),
                            __m256(index << (32 - std::countr_zero(unsigned{kSize}))));
  }
}

SAMELIGHT_TARGET Shorts times(Shorts a, Shorts b) {
  return Shorts(_mm256_mulhrs_epi16(__m256i(a), __m256i(b)));
}

SAMELIGHT_TARGET Shorts high_product(Shorts a, Shorts b) {
  return Shorts(_mm256_mulhi_epi16(__m256i(a), __m256i(b)));
}

SAMELIGHT_TARGET Shorts plus(Shorts a, Shorts b) {
  return Shorts(_mm256_adds_epi16(__m256i(a), __m256i(b)));
}

SAMELIGHT_TARGET Shorts size_of(Shorts values) { return Shorts(_mm256_abs_epi16(__m256i(values))); }

template <int kSize>
SAMELIGHT_TARGET Shorts look_up(const std::int16_t* table, Shorts index) {
  if constexpr (kSize == 8) {
    const __m256i twice = _mm256_broadcastsi128_si256(load<__m128i>(table));
    return Shorts(
        _mm256_shuffle_epi8(twice, __m256i((index & 7) * shorts(2 * kBothBytes) + 0x0100)));
  } else {
    const Shorts low = look_up<kSize / 2>(table, index),
                 high = look_up<kSize / 2>(table + kSize / 2, index);
    return (index & shorts(kSize / 2)) == 0 ? low : high;
  }
}

// A shuffle looks among 16 bytes, which are only 8 shorts. So the low and the high bytes get tables
// of their own, and the indices of two vectors are packed into one.
class ByteTable {
 public:
  static constexpr int kVectors = 2;

  SAMELIGHT_TARGET explicit ByteTable(const FixedPieces& pieces) {
    const __m256i by_byte = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15));
    for (int k = 0; k < 3; ++k) {
      for (int half = 0; half < 2; ++half) {
        const __m256i parted =
            _mm256_shuffle_epi8(load<__m256i>(pieces.by_power[k] + kHalf * half), by_byte);
        tables_[half][k][0] = _mm256_permute4x64_epi64(parted, 0x88);
        tables_[half][k][1] = _mm256_permute4x64_epi64(parted, 0xDD);
      }
    }
  }

  SAMELIGHT_TARGET void at(const PiecePosition* places, FixedQuadratics* found) const {
    const __m256i piece = _mm256_packs_epi16(__m256i(places[0].piece), __m256i(places[1].piece)) &
                          _mm256_set1_epi8(FixedPieces::kCount - 1);
    // A shuffle gives zero where the top bit is set, which it is for the other half's pieces.
    const __m256i in_first = _mm256_add_epi8(piece, _mm256_set1_epi8(128 - kHalf)),
                  in_second = _mm256_sub_epi8(piece, _mm256_set1_epi8(kHalf));
    for (int k = 0; k < 3; ++k) {
      __m256i bytes[2];
      for (int b = 0; b < 2; ++b) {
        bytes[b] = _mm256_shuffle_epi8(tables_[0][k][b], in_first) |
                   _mm256_shuffle_epi8(tables_[1][k][b], in_second);
      }
      found[0].by_power[k] = Shorts(_mm256_unpacklo_epi8(bytes[0], bytes[1]));
      found[1].by_power[k] = Shorts(_mm256_unpackhi_epi8(bytes[0], bytes[1]));
    }
  }

 private:
  static constexpr int kHalf = FixedPieces::kCount / 2;
  __m256i tables_[2][3][2];  // by half of the pieces, power and byte
};

// Loads each lane's piece and transposes them. Three look-ups among 32 would take 21 operations.
struct Pieces {
  explicit Pieces(const SplinePieces& spline) : pieces(spline.pieces) {}

  SAMELIGHT_TARGET Quadratics at(const std::int32_t* index) const {
    __m256 rows[4];
    for (int k = 0; k < 4; ++k)
      rows[k] = _mm256_loadu2_m128(pieces[index[k + 4]], pieces[index[k]]);
    const __m256 first = _mm256_unpacklo_ps(rows[0], rows[1]),
                 second = _mm256_unpacklo_ps(rows[2], rows[3]);
    return {_mm256_shuffle_ps(first, second, 0x44), _mm256_shuffle_ps(first, second, 0xEE),
            _mm256_shuffle_ps(_mm256_unpackhi_ps(rows[0], rows[1]),
                              _mm256_unpackhi_ps(rows[2], rows[3]), 0x44)};
  }

  const float (*pieces)[4];
};

// Eight pixels are 24 bytes: the first four from byte 0 in the low half, the others from byte 8.
SAMELIGHT_TARGET Ints load_channel(const std::uint8_t* pixels, int channel) {
  const __m256i bytes = _mm256_set_m128i(load<__m128i>(pixels + 8), load<__m128i>(pixels));
  const Ints red_bytes = Ints{0, 3, 6, 9, 4, 7, 10, 13} | ~0x7F7F7FFF;
  return Ints(_mm256_shuffle_epi8(bytes, __m256i(red_bytes + channel)));
}

SAMELIGHT_TARGET void store_pixels(std::uint8_t* pixels, const Ints (&levels)[3]) {
  const __m256i planes =
      _mm256_packus_epi16(_mm256_packs_epi32(__m256i(levels[0]), __m256i(levels[1])),
                          _mm256_packs_epi32(__m256i(levels[2]), __m256i(levels[2])));
  const __m256i order =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11, 0, 0, 0, 0));
  const __m256i bytes = _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(planes, order),
                                                    _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
  store(pixels, _mm256_castsi256_si128(bytes));
  _mm_storel_epi64(reinterpret_cast<__m128i*>(pixels + 16), _mm256_extracti128_si256(bytes, 1));
}

// Each half takes eight pixels, which are 16 bytes from their start and 16 up to their end.
SAMELIGHT_TARGET Words load_doubled(const std::uint8_t* pixels, int channel) {
  const __m256i head = _mm256_set_m128i(load<__m128i>(pixels + 24), load<__m128i>(pixels));
  const __m256i tail = _mm256_set_m128i(load<__m128i>(pixels + 32), load<__m128i>(pixels + 8));
  const Shorts byte = (short_lanes() & 7) * 3 + shorts(channel), none = shorts(-1);
  return Words(_mm256_shuffle_epi8(head, __m256i(byte < 16 ? byte * kBothBytes : none))) |
         Words(_mm256_shuffle_epi8(tail, __m256i(byte < 16 ? none : (byte - 8) * kBothBytes)));
}

SAMELIGHT_TARGET void store_pixels(std::uint8_t* pixels, const Shorts (&levels)[3]) {
  // Each half holds eight reds and eight greens, or eight blues twice.
  const __m256i planes[] = {_mm256_packus_epi16(__m256i(levels[0]), __m256i(levels[1])),
                            _mm256_packus_epi16(__m256i(levels[2]), __m256i(levels[2]))};
  static constexpr auto kOrders = [] {
    std::array<std::array<std::int8_t, 24>, 2> orders{};
    for (int i = 0; i < 24; ++i) {
      orders[0][i] = std::int8_t(i % 3 < 2 ? i % 3 * 8 + i / 3 : -1);
      orders[1][i] = std::int8_t(i % 3 < 2 ? -1 : i / 3);
    }
    return orders;
  }();
  for (int first : {0, 8}) {
    __m256i bytes{};
    for (int k = 0; k < 2; ++k) {
      const __m256i order = _mm256_broadcastsi128_si256(load<__m128i>(&kOrders[k][first]));
      bytes |= _mm256_shuffle_epi8(planes[k], order);
    }
    store(pixels + first, _mm256_castsi256_si128(bytes));
    store(pixels + 24 + first, _mm256_extracti128_si256(bytes, 1));
  }
}

}  // namespace

ColorKernels avx2_color_kernels() { return x86_kernels<Pieces, ByteTable>(); }

}  // namespace samelight
#endif
