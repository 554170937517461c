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
CurveVector fit_difference(const ChannelPairs& samples, int rounds = 5);

// y - fit(x).
Eigen::ArrayXd errors_of(const CurveVector& fit, const Eigen::ArrayXd& x, const Eigen::ArrayXd& y);

// Least squares of y on x.
CurveVector fit_plain(const Eigen::ArrayXd& x, const Eigen::ArrayXd& y);

// The paper's plain least squares, with slopes within the same limits: b = g(a), or else a = g(b).
CurveVector fit_regression(const ChannelPairs& samples, bool b_from_a);

}  // namespace samelight
