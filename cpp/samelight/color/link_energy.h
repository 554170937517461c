// The affinity term of the album's energy (equation 6 of HaCohen et al. 2013). For each link and
// channel it is e = Σ ω (f_a(x) - f_b(y))² over points (x, y) on the pair's curve, which is a
// quadratic form in the parameters of the two photos' curves.
#pragma once

#include "samelight/color/pair_fit.h"

namespace samelight {

struct LinkTerm {
  // e = za' aa za + 2 za' ab zb + zb' bb zb
  CurveMatrix aa, ab, bb;
  // slope_a . za is the ω-weighted mean slope of f_a.
  CurveVector slope_a, slope_b;
  double misfit;  // two thirds of the samples lie this close to the pair's curve
};

// 33 points on the symmetric fit. `uniform_share` of the weight is spread evenly over the range, as
// the paper advises, and the rest goes where the samples are.
LinkTerm balanced_term(const ChannelPairs& samples, double uniform_share);

// The paper's own: 256 points of weight 1 on the clamped regression, in each direction.
LinkTerm paper_term(const ChannelPairs& samples);

}  // namespace samelight
