#include "samelight/simd/compiler.h"

#ifdef SAMELIGHT_X86_KERNELS
#define SAMELIGHT_TARGET [[SAMELIGHT_AVX512]]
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

SAMELIGHT_TARGET Ints gather(const std::uint16_t* pairs, Ints index) {
  return Ints(_mm512_i32gather_epi32(__m512i(index), pairs, 2));
}

SAMELIGHT_TARGET Shorts multiply_bytes(Ints a, Ints b) {
  return Shorts(_mm512_maddubs_epi16(__m512i(a), __m512i(b)));
}

struct Dots {
  SAMELIGHT_TARGET void add(Ints a, Ints b) {
    sums = Ints(_mm512_dpbusd_epi32(__m512i(sums), __m512i(a), __m512i(b)));
  }
  SAMELIGHT_TARGET Ints totals() const { return sums; }
  Ints sums;
};

}  // namespace

Kernels avx512_kernels() {
  Kernels kernels = widened(avx2_kernels(), "avx512");
  kernels.find_nearest = find_nearest<Dots, 8>;
  kernels.has_avx512 = true;
  return kernels;
}

}  // namespace samelight
#endif
