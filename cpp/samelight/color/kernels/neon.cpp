#include "samelight/simd/compiler.h"

#ifdef SAMELIGHT_NEON_KERNELS
#define SAMELIGHT_TARGET
#define SAMELIGHT_LANES 4
#include "samelight/color/kernels/vectors.h"

namespace samelight {
namespace {

Floats at_least(Floats values, float bound) { return values > bound ? values : bound; }
Floats at_most(Floats values, float bound) { return values < bound ? values : bound; }

template <int kSize>
Floats look_up(const float* table, Ints index) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(table);
  const auto places = uint8x16_t((index & (kSize - 1)) * 0x04040404 + 0x03020100);
  if constexpr (kSize == 8) {
    return Floats(vqtbl2q_u8(vld1q_u8_x2(bytes), places));
  } else {
    return Floats(vqtbx4q_u8(vqtbl4q_u8(vld1q_u8_x4(bytes), places), vld1q_u8_x4(bytes + 64),
                             vsubq_u8(places, vdupq_n_u8(64))));
  }
}

Shorts times(Shorts a, Shorts b) { return vqrdmulhq_s16(a, b); }
Shorts high_product(Shorts values, Shorts even) { return vqdmulhq_s16(values, even >> 1); }
Shorts plus(Shorts a, Shorts b) { return vqaddq_s16(a, b); }
Shorts size_of(Shorts values) { return vabsq_s16(values); }

template <int kSize>
Shorts look_up(const std::int16_t* table, Shorts index) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(table);
  const auto places = uint8x16_t((index & shorts(kSize - 1)) * shorts(2 * kBothBytes) + 0x0100);
  return Shorts(kSize == 8 ? vqtbl1q_u8(vld1q_u8(bytes), places)
                           : vqtbl4q_u8(vld1q_u8_x4(bytes), places));
}

// Loads each lane's piece and transposes them.
struct Pieces {
  explicit Pieces(const SplinePieces& spline) : pieces(spline.pieces) {}

  Quadratics at(const std::int32_t* index) const {
    Floats rows[4];
    for (int k = 0; k < 4; ++k) rows[k] = load<Floats>(pieces[index[k]]);
    const Floats even = vzip1q_f32(rows[0], rows[2]), odd = vzip1q_f32(rows[1], rows[3]);
    return {vzip1q_f32(even, odd), vzip2q_f32(even, odd),
            vzip1q_f32(vzip2q_f32(rows[0], rows[2]), vzip2q_f32(rows[1], rows[3]))};
  }

  const float (*pieces)[4];
};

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

ColorKernels neon_color_kernels() {
  ColorKernels kernels = compiled_kernels<Pieces>();
  kernels.look_up_rgb8 = look_up_rgb8;
  return kernels;
}

}  // namespace samelight
#endif
