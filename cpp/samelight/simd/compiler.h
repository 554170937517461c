// Everything that is particular to one compiler or C library. Others build the portable kernels
// alone.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace samelight {

// glibc keeps what worker threads have freed for those threads, where no later stage can use it.
inline void return_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

constexpr int kCacheLine = 64;  // bytes

// The place may lie beyond the end of the array.
inline void prefetch([[maybe_unused]] const void* array, [[maybe_unused]] std::size_t offset) {
#if defined(__GNUC__) || defined(__clang__)
  __builtin_prefetch(reinterpret_cast<const void*>(std::uintptr_t(array) + offset));
#endif
}

}  // namespace samelight

// Four doubles, in the widest registers of the function that uses them. Clang has
// GCC's extensions also where it imitates MSVC, and does not define __GNUC__.
#if defined(__GNUC__) || defined(__clang__)
#define SAMELIGHT_INLINE [[gnu::always_inline]] inline
#define SAMELIGHT_INLINED __attribute__((always_inline))  // the same, for a lambda
namespace samelight {
typedef double Quad __attribute__((vector_size(32), may_alias));
SAMELIGHT_INLINE void raise_to_size(Quad& most, const Quad& values) {
  const Quad sizes = values > -values ? values : -values;
  most = sizes > most ? sizes : most;
}
}  // namespace samelight
#else
#define SAMELIGHT_INLINE inline
#define SAMELIGHT_INLINED
namespace samelight {
using Quad = Eigen::Array4d;
inline void raise_to_size(Quad& most, const Quad& values) { most = most.max(values.abs()); }
}  // namespace samelight
#endif

#if defined(__GNUC__) && defined(__aarch64__)
#define SAMELIGHT_NEON_KERNELS
#include <arm_neon.h>
#endif

// Before version 19, clang-cl hides the intrinsics that the whole file is not compiled for.
#if (defined(__GNUC__) || __clang_major__ >= 19) && defined(__x86_64__)
#define SAMELIGHT_X86_KERNELS
#define SAMELIGHT_AVX2 gnu::target("avx2")
#define SAMELIGHT_AVX512 gnu::target("avx2,avx512f,avx512bw,avx512vl,avx512vnni,avx512vbmi")

// GCC 12 warns of the deliberately undefined vectors inside its own header.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop

namespace samelight {

bool cpu_has_avx2();
bool cpu_has_avx512();

}  // namespace samelight
#endif
