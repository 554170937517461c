// The kernels with one lane, which any compiler can build, and the choice among all sets.
#define SAMELIGHT_TARGET
#define SAMELIGHT_LANES 1
#include "samelight/color/kernels/vectors.h"

namespace samelight {
namespace {

Floats at_least(Floats value, float bound) { return value > bound ? value : bound; }
Floats at_most(Floats value, float bound) { return value < bound ? value : bound; }

template <int kSize>
Floats look_up(const float* table, Ints index) {
  return table[index & (kSize - 1)];
}

Shorts times(Shorts a, Shorts b) { return Shorts((a * b + kFixedFactor / 2) >> 15); }
Shorts high_product(Shorts a, Shorts b) { return Shorts(a * b >> 16); }
Shorts plus(Shorts a, Shorts b) { return Shorts(std::min(std::max(a + b, INT16_MIN), INT16_MAX)); }
Shorts size_of(Shorts value) { return Shorts(std::abs(value)); }

template <int kSize>
Shorts look_up(const std::int16_t* table, Shorts index) {
  return table[index & (kSize - 1)];
}

struct Pieces {
  explicit Pieces(const SplinePieces& spline) : by_power(spline.by_power) {}
  Quadratics at(const std::int32_t* index) const {
    return {by_power[0][*index], by_power[1][*index], by_power[2][*index]};
  }
  const float (*by_power)[SplinePieces::kMaxSegments];
};

template <ColorKernels (*kMake)()>
const ColorKernels& kept() {
  static const ColorKernels kernels = kMake();
  return kernels;
}

}  // namespace

const ColorKernels& color_kernels([[maybe_unused]] const Kernels& instruction_set) {
#ifdef SAMELIGHT_X86_KERNELS
  if (instruction_set.has_avx512) return kept<avx512_color_kernels>();
  if (instruction_set.has_avx2) return kept<avx2_color_kernels>();
#endif
#ifdef SAMELIGHT_NEON_KERNELS
  if (instruction_set.name == "neon") return kept<neon_color_kernels>();
#endif
  return kept<compiled_kernels<Pieces>>();
}

}  // namespace samelight
