#include "samelight/simd/compiler.h"

#ifdef SAMELIGHT_X86_KERNELS
#define SAMELIGHT_TARGET [[SAMELIGHT_AVX2]]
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

SAMELIGHT_TARGET Ints gather(const std::uint16_t* pairs, Ints index) {
  return Ints(_mm256_i32gather_epi32(reinterpret_cast<const int*>(pairs), __m256i(index), 2));
}

SAMELIGHT_TARGET Shorts multiply_bytes(Ints a, Ints b) {
  return Shorts(_mm256_maddubs_epi16(__m256i(a), __m256i(b)));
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
