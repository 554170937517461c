// Asks the processor itself, because __builtin_cpu_supports needs a runtime library that clang-cl
// does not link. The bits are those of Intel's manual, under CPUID and XGETBV.
#include <cstdint>

#include "samelight/simd/compiler.h"

#ifdef SAMELIGHT_X86_KERNELS
namespace samelight {
namespace {

constexpr std::uint32_t kHighestLeaf = 0, kFeatures = 1, kExtendedFeatures = 7;
constexpr std::uint32_t kOsxsave = 1u << 27, kAvx = 1u << 28;
constexpr std::uint32_t kAvx2 = 1u << 5, kAvx512F = 1u << 16, kAvx512Bw = 1u << 30,
                        kAvx512Vl = 1u << 31;
constexpr std::uint32_t kAvx512Vbmi = 1u << 1, kAvx512Vnni = 1u << 11;
[[maybe_unused]] constexpr std::uint32_t kYmmState = 0x06, kZmmState = 0xE6;

struct Registers {
  std::uint32_t eax, ebx, ecx, edx;
};

Registers cpuid(std::uint32_t leaf) {
  Registers r;
  __asm__("cpuid" : "=a"(r.eax), "=b"(r.ebx), "=c"(r.ecx), "=d"(r.edx) : "a"(leaf), "c"(0));
  return r;
}

// The registers that the system saves when it switches threads.
std::uint32_t saved_state() {
  std::uint32_t low, high;
  // Volatile, so that it is not moved before the check that the instruction exists.
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

bool has_all(std::uint32_t bits, std::uint32_t wanted) { return (bits & wanted) == wanted; }

}  // namespace

bool cpu_has_avx2() {
  return cpuid(kHighestLeaf).eax >= kExtendedFeatures &&
         has_all(cpuid(kFeatures).ecx, kOsxsave | kAvx) && has_all(saved_state(), kYmmState) &&
         has_all(cpuid(kExtendedFeatures).ebx, kAvx2);
}

bool cpu_has_avx512() {
  if (!cpu_has_avx2()) return false;
#ifndef __APPLE__  // macOS starts to save these registers when a thread first uses them.
  if (!has_all(saved_state(), kZmmState)) return false;
#endif
  const Registers features = cpuid(kExtendedFeatures);
  return has_all(features.ebx, kAvx512F | kAvx512Bw | kAvx512Vl) &&
         has_all(features.ecx, kAvx512Vbmi | kAvx512Vnni);
}

}  // namespace samelight
#endif
