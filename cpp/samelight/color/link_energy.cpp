#include "samelight/color/link_energy.h"

#include <algorithm>

#include "samelight/color/curve_points.h"
#include "samelight/color/ranks.h"
#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

template <int kPoints>
LinkTerm term_of(const AtPoints<kPoints>& x, const AtPoints<kPoints>& y,
                 const AtPoints<kPoints>& weights, double misfit) {
  LinkTerm term;
  term.slope_a = term.slope_b = CurveVector::Zero();
  term.misfit = misfit;
  vectorised(best_kernels(), [&]() SAMELIGHT_INLINED {
    const CurvePoints<kPoints> a(x), b(y);
    term.aa = a.products(weights, a);
    term.ab = -a.products(weights, b);
    term.bb = b.products(weights, b);
  });
  // aa(0, 0) is the total weight, because the basis function of f(0) is 1 everywhere.
  const double scale = 1 / std::max(term.aa(0, 0), 1e-12);
  for (int i = 0; i < kPoints; ++i) {
    term.slope_a += scale * weights[i] * slope_basis(x[i]);
    term.slope_b += scale * weights[i] * slope_basis(y[i]);
  }
  return term;
}

}  // namespace

LinkTerm balanced_term(const ChannelPairs& samples, double uniform_share) {
  constexpr int kSteps = 32;
  constexpr double kCloseFit = 0.012;
  constexpr double kFullSupport = 0.02;  // of the samples; more than this adds no weight

  const CurveVector fit = fit_difference(samples);
  Eigen::ArrayXd errors = errors_of(fit, samples.middles, samples.differences);
  const Eigen::ArrayXd closeness = (1 + (errors * (1 / kCloseFit)).square()).inverse();
  double support[kSteps + 1] = {}, total_support = 0;
  std::size_t count = 0;
  for (int i = 0; i < samples.size(); ++i) {
    // A bound that the fit clears says nothing.
    if (samples.bounds[i] * errors[i] < -2 * kCloseFit) continue;
    support[int(confine(samples.middles[i], 0.0, 1.0) * kSteps + 0.5)] += closeness[i];
    errors[count++] = std::abs(errors[i]);
  }
  AtPoints<kSteps + 4> x{}, y{}, weights{};
  if (!count) return term_of(x, y, weights, 0);

  for (double& value : support) {
    value = std::min(1.0, value / (kFullSupport * samples.size()));
    total_support += value *= value;
  }
  const TruncatedPowers difference(fit);
  for (int i = 0; i <= kSteps; ++i) {
    const double middle = double(i) / kSteps, half = difference(middle) / 2;
    if (std::abs(half) > std::min(middle, 1 - middle) + 1e-9) continue;  // one side is clipped
    x[i] = middle - half;
    y[i] = middle + half;
    weights[i] = uniform_share / (kSteps + 1) + (1 - uniform_share) * support[i] / total_support;
  }
  return term_of(x, y, weights, nth_smallest(std::span(errors.data(), count), count * 2 / 3));
}

LinkTerm paper_term(const ChannelPairs& samples) {
  constexpr int kLevels = 256;
  const TruncatedPowers b_from_a(fit_regression(samples, true));
  const TruncatedPowers a_from_b(fit_regression(samples, false));
  AtPoints<2 * kLevels> x, y, weights;
  std::ranges::fill(weights.values, 1);
  for (int i = 0; i < kLevels; ++i) {
    const double level = x[i] = y[kLevels + i] = double(i) / (kLevels - 1);
    y[i] = confine(b_from_a(level), 0.0, 1.0);
    x[kLevels + i] = confine(a_from_b(level), 0.0, 1.0);
  }
  return term_of(x, y, weights, 0);
}

}  // namespace samelight
