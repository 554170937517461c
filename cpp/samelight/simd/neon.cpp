// Every 64-bit Arm processor has NEON, so the portable loops are vectorised there already. These
// are the kernels whose best instructions a compiler does not find.
#include "samelight/simd/compiler.h"

#ifdef SAMELIGHT_NEON_KERNELS
#define SAMELIGHT_TARGET
#define SAMELIGHT_LANES 4
#include "samelight/simd/vector_kernels.h"

namespace samelight {
namespace {

Ints interpolate(const PairedPixels& target, Ints x, Ints y) {
  const Ints offsets = (y >> 16) * target.width + (x >> 16);
  std::uint8_t gathered[16];
  for (int i = 0; i < 4; ++i) std::memcpy(gathered + 4 * i, target.pairs + offsets[i], 4);
  const uint8x16_t corners = vld1q_u8(gathered);
  const Ints right = x >> 10 & 63, down = y >> 10 & 63;
  // Multiplying spreads each weight w over its lane as (64 - w, w), in bytes or in halves.
  const auto vertical = uint8x16_t(0x00400040 + down * 0x00FF00FF);
  const auto horizontal = uint16x8_t(64 + right * 0xFFFF);
  const uint16x8_t sides = vpaddq_u16(vmull_u8(vget_low_u8(corners), vget_low_u8(vertical)),
                                      vmull_high_u8(corners, vertical));
  const uint32x4_t samples = vpaddq_u32(vmull_u16(vget_low_u16(sides), vget_low_u16(horizontal)),
                                        vmull_high_u16(sides, horizontal));
  return Ints(samples >> 8);
}

Shorts pack(Ints first, Ints second) { return vmovn_high_s32(vmovn_s32(first), second); }

Ints add_products(Ints sums, Shorts a, Shorts b) {
  return vmlal_high_s16(vmlal_s16(sums, vget_low_s16(a), vget_low_s16(b)), a, b);
}

PatchSums add_lanes(Ints sum, Ints squares, Ints products) {
  return {vaddvq_s32(sum), vaddvq_s32(squares), vaddvq_s32(products)};
}

struct Dots {
  void add(Ints a, Ints b) {
    low = vmlal_u8(low, vget_low_u8(uint8x16_t(a)), vget_low_u8(uint8x16_t(b)));
    high = vmlal_high_u8(high, uint8x16_t(a), uint8x16_t(b));
  }
  Ints totals() const { return Ints(vpaddlq_u16(vpaddq_u16(low, high))); }
  uint16x8_t low, high;  // each holds two descriptors' four partial sums
};

}  // namespace

Kernels neon_kernels() {
  Kernels kernels = portable_kernels();
  kernels.name = "neon";
  kernels.find_nearest = find_nearest<Dots, 4>;
  kernels.warp_patch = warp_patch;
  return kernels;
}

}  // namespace samelight
#endif
