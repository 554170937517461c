// The compiler's vector types, for kernels that are written once. An instruction set's file defines
// SAMELIGHT_TARGET and SAMELIGHT_LANES before it includes this, and gets a copy of its own. With
// one lane they are plain numbers, which any compiler has.
#pragma once

#include <cstdint>
#include <cstring>

namespace samelight {
namespace {

constexpr int kLanes = SAMELIGHT_LANES;  // of 32 bits, in one register

#if SAMELIGHT_LANES == 1
using Ints = std::int32_t;
using Floats = float;
using Shorts = std::int16_t;
using Words = std::uint16_t;
inline Ints truncated(Floats values) { return Ints(values); }
inline Floats to_floats(Ints values) { return Floats(values); }
#else
typedef std::int32_t Ints __attribute__((vector_size(4 * kLanes)));
typedef float Floats __attribute__((vector_size(4 * kLanes)));
typedef std::int16_t Shorts __attribute__((vector_size(4 * kLanes)));
typedef std::uint16_t Words __attribute__((vector_size(4 * kLanes)));
SAMELIGHT_TARGET inline Ints truncated(Floats values) {
  return __builtin_convertvector(values, Ints);
}
SAMELIGHT_TARGET inline Floats to_floats(Ints values) {
  return __builtin_convertvector(values, Floats);
}
#endif

constexpr int kShortLanes = sizeof(Shorts) / sizeof(std::int16_t);

template <class Vector>
SAMELIGHT_TARGET Vector load(const void* from) {
  Vector values;
  std::memcpy(&values, from, sizeof(values));
  return values;
}

SAMELIGHT_TARGET void store(void* to, auto values) { std::memcpy(to, &values, sizeof(values)); }

SAMELIGHT_TARGET inline Ints all(int value) { return Ints{} + value; }
SAMELIGHT_TARGET inline Ints min(Ints a, Ints b) { return a < b ? a : b; }
SAMELIGHT_TARGET inline Ints max(Ints a, Ints b) { return a > b ? a : b; }

SAMELIGHT_TARGET inline Ints lanes() {
  static constexpr std::int32_t kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load<Ints>(kNumbers);
}

// A plain loop, inlined here so that the compiler vectorises it for this instruction set. The
// arguments are deduced from the pointer that this is assigned to.
template <auto kLoop, class Result, class... Arguments>
SAMELIGHT_TARGET Result recompiled(Arguments... arguments) {
  return kLoop(arguments...);
}

}  // namespace
}  // namespace samelight
