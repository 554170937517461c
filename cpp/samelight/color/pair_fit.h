// The curve that relates one channel of two photos (equation 5 of HaCohen et al. 2013).
#pragma once

#include "samelight/color/color_pair.h"
#include "samelight/color/spline.h"

namespace samelight {

// Fits the difference d = b - a as a spline of the midpoint (a + b) / 2, with Cauchy weights that
// narrow to the noise.
// Regressing b on a would flatten the slope in both directions, and give every photo of an album
// the same false S-curve. |d'| <= 4/3 keeps the slope of b against a within 1/5 and 5.
// Without samples, d is zero.
CurveVector fit_difference(std::span<const ChannelPair> samples, int rounds = 5);

// Least squares of y on x.
CurveVector fit_plain(std::span<const double> x, std::span<const double> y);

// The paper's plain least squares: b = g(a), with slopes within the same limits.
CurveVector fit_regression(std::span<const ChannelPair> samples);

}  // namespace samelight
