// The sRGB transfer curve and its inverse, for 8-bit pixels: a cubic for each of eight octaves of
// x + offset. A float's exponent then picks the cubic, and one shuffle fetches each coefficient.
// The error is under a tenth of a level at worst, just above the straight toe.
#pragma once

namespace samelight {

struct OctaveCubics {
  static constexpr int kCount = 8;
  float coefficients[4][kCount];  // by power of x, and by exponent modulo kCount
  float offset;                   // makes the toe just the first octave
  float most;                     // the greatest x that it holds
};

// The narrower the range, the better the fit. Display P3's red is 1.22 in sRGB's linear light.
constexpr float kMostLinear = 1.28f;
constexpr float kLinearScale = 1.5f;  // makes the last octave end just beyond that

const OctaveCubics& cubics_to_linear();
const OctaveCubics& cubics_from_linear();  // of linear light times kLinearScale

}  // namespace samelight
