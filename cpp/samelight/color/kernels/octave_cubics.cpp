#include "samelight/color/kernels/octave_cubics.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "samelight/color/srgb.h"

namespace samelight {
namespace {

// Through four Chebyshev points of each octave, which is close to the best fit. With the offset,
// the toe ends where the octave of its exponent does.
OctaveCubics fit(double toe_end, int toe_exponent, double toe_slope, double (*curve)(double)) {
  constexpr int kCount = OctaveCubics::kCount, kBias = std::numeric_limits<float>::max_exponent - 1;
  const auto offset = float(std::ldexp(2.0, toe_exponent) - toe_end);
  const auto start_of = [&](int octave) { return std::ldexp(1.0, toe_exponent + octave) - offset; };
  OctaveCubics cubics{{}, offset, float(0.999 * start_of(kCount))};
  cubics.coefficients[1][(toe_exponent + kBias) % kCount] = float(toe_slope);
  for (int octave = 1; octave < kCount; ++octave) {
    double x[4], c[4];
    for (int k = 0; k < 4; ++k) {
      x[k] = std::lerp(start_of(octave), start_of(octave + 1),
                       (1 - std::cos((k + 0.5) * std::numbers::pi / 4)) / 2);
      c[k] = curve(x[k]);
    }
    // Divided differences, and then from Newton's form to powers (Björck and Pereyra 1970).
    for (int order = 1; order < 4; ++order) {
      for (int k = 3; k >= order; --k) c[k] = (c[k] - c[k - 1]) / (x[k] - x[k - order]);
    }
    for (int order = 2; order >= 0; --order) {
      for (int k = order; k < 3; ++k) c[k] -= x[order] * c[k + 1];
    }
    for (int k = 0; k < 4; ++k) {
      cubics.coefficients[k][(toe_exponent + octave + kBias) % kCount] = float(c[k]);
    }
  }
  return cubics;
}

}  // namespace

const OctaveCubics& cubics_to_linear() {
  static const auto cubics = fit(srgb::kEncodedToe, -4, 1 / srgb::kToeSlope, srgb::to_linear);
  return cubics;
}

const OctaveCubics& cubics_from_linear() {
  static const auto cubics =
      fit(srgb::kLinearToe * kLinearScale, -7, srgb::kToeSlope / kLinearScale,
          [](double x) { return srgb::from_linear(x / kLinearScale); });
  return cubics;
}

}  // namespace samelight
