// The sRGB transfer curve (IEC 61966-2-1), exactly, for the kernels' approximations to be fitted
// to.
#pragma once

#include <cmath>

namespace samelight::srgb {

// A straight toe, and above it linear = ((encoded + kOffset) / (1 + kOffset)) ^ kGamma.
constexpr double kToeSlope = 12.92, kEncodedToe = 0.04045, kLinearToe = 0.0031308;
constexpr double kOffset = 0.055, kGamma = 2.4;

// Below zero, the toe goes on.
inline double to_linear(double x) {
  return x <= kEncodedToe ? x / kToeSlope : std::pow((x + kOffset) / (1 + kOffset), kGamma);
}

inline double from_linear(double x) {
  return x <= kLinearToe ? x * kToeSlope : (1 + kOffset) * std::pow(x, 1 / kGamma) - kOffset;
}

}  // namespace samelight::srgb
