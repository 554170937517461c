// Runs a loop that is written once, compiled for the instruction set of some kernels:
//
//   vectorised(kernels, [&]() SAMELIGHT_INLINED { ... });
//
// Whatever the loop calls must be SAMELIGHT_INLINE, or it keeps the baseline's instructions.
#pragma once

#include "samelight/simd/compiler.h"
#include "samelight/simd/kernels.h"

namespace samelight {

#ifdef SAMELIGHT_X86_KERNELS
template <class Loop>
[[gnu::flatten, SAMELIGHT_AVX2]] auto with_avx2(Loop loop) {
  return loop();
}

template <class Loop>
[[gnu::flatten, SAMELIGHT_AVX512]] auto with_avx512(Loop loop) {
  return loop();
}
#endif

template <class Loop>
auto vectorised([[maybe_unused]] const Kernels& kernels, Loop loop) {
#ifdef SAMELIGHT_X86_KERNELS
  if (kernels.has_avx2) return with_avx2(loop);
#endif
  return loop();
}

// The same, for a loop that is measured to gain from AVX-512 as well.
template <class Loop>
auto fully_vectorised(const Kernels& kernels, Loop loop) {
#ifdef SAMELIGHT_X86_KERNELS
  if (kernels.has_avx512) return with_avx512(loop);
#endif
  return vectorised(kernels, loop);
}

}  // namespace samelight
