// The types that a caller's samples may have, to and from floats with white at 1. There are no
// branches, so that loops over these vectorise, and give the same bits everywhere.
#pragma once

#include <bit>

#include "samelight/image/plane.h"

namespace samelight {

// The bits of an IEEE 754 binary16: a sign, five of exponent and ten of mantissa.
enum class Half : std::uint16_t {};

template <>
inline constexpr float kWhite<Half> = 1;

#define SAMELIGHT_FOR_EACH_SAMPLE(MACRO) \
  MACRO(std::uint8_t);                   \
  MACRO(std::uint16_t);                  \
  MACRO(Half);                           \
  MACRO(float);                          \
  MACRO(double)

namespace half {
constexpr int kSign = 0x8000, kInfinity = 0x7C00, kLeastNormal = 0x0400;
constexpr int kExtraBits = 13;                // in a float's mantissa
constexpr int kExtraBias = (127 - 15) << 23;  // in a float's exponent
constexpr float kSubnormalStep = 0x1p-24f;
}  // namespace half

// Without scaling.
constexpr float to_float(auto sample) { return float(sample); }

constexpr float to_float(Half sample) {
  using namespace half;
  const int bits = int(sample), size = bits & ~kSign;
  const int normal = (size << kExtraBits) + (size < kInfinity ? kExtraBias : 2 * kExtraBias);
  const int subnormal = std::bit_cast<int>(float(size) * kSubnormalStep);
  return std::bit_cast<float>((size < kLeastNormal ? subnormal : normal) | (bits & kSign) << 16);
}

// To the nearest, and ties to even. What is too large, or NaN, becomes infinity.
constexpr Half to_half(float value) {
  using namespace half;
  const int bits = std::bit_cast<int>(value), size = bits & 0x7FFFFFFF;
  const int rounding = (1 << (kExtraBits - 1)) - 1 + (size >> kExtraBits & 1);
  const int normal = (size - kExtraBias + rounding) >> kExtraBits;
  // Floats from ½ on are one subnormal step apart, so the addition does the rounding.
  const int subnormal =
      std::bit_cast<int>(std::bit_cast<float>(size) + 0.5f) - std::bit_cast<int>(0.5f);
  const int rounded = normal < kLeastNormal ? subnormal : normal;
  return Half((rounded < kInfinity ? rounded : kInfinity) | (bits >> 16 & kSign));
}

template <class Sample>
constexpr float from_sample(Sample sample) {
  return to_float(sample) * (1 / kWhite<Sample>);
}

// Integers are rounded and clamped.
template <class Sample>
constexpr Sample to_sample(float value) {
  if constexpr (std::is_integral_v<Sample>) {
    return Sample(int(confine(value * kWhite<Sample> + 0.5f, 0.0f, kWhite<Sample>)));
  } else if constexpr (std::is_same_v<Sample, Half>) {
    return to_half(value);
  } else {
    return value;
  }
}

constexpr bool is_finite_sample(auto sample) { return sample - sample == 0; }
constexpr bool is_finite_sample(Half sample) {
  return (int(sample) & half::kInfinity) != half::kInfinity;
}

}  // namespace samelight
