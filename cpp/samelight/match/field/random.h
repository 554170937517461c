// Knuth's 64-bit congruential generator. The standard library's distributions differ between
// platforms, and results must not.
#pragma once

#include <cstdint>

namespace samelight {

class Random {
 public:
  std::uint32_t next() {
    state_ = state_ * 6364136223846793005u + 1442695040888963407u;
    return std::uint32_t(state_ >> 32);
  }

  // Uniform on -1..1.
  float symmetric() { return float(next() >> 8) / (1 << 23) - 1; }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace samelight
