#include <vector>

#include "samelight/simd/instruction_sets.h"

namespace samelight {

std::span<const Kernels> available_kernels() {
  static const std::vector<Kernels> available = [] {
    std::vector<Kernels> sets{portable_kernels()};
#ifdef SAMELIGHT_X86_KERNELS
    if (cpu_has_avx2()) sets.push_back(avx2_kernels());
    if (cpu_has_avx512()) sets.push_back(avx512_kernels());
#endif
#ifdef SAMELIGHT_NEON_KERNELS
    sets.push_back(neon_kernels());
#endif
    return sets;
  }();
  return available;
}

}  // namespace samelight
