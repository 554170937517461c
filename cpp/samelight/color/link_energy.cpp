#include "samelight/color/link_energy.h"

#include <algorithm>

#include "samelight/image/plane.h"

namespace samelight {
namespace {

LinkTerm zero_term() {
  const CurveMatrix none = CurveMatrix::Zero();
  return {none, none, none, CurveVector::Zero(), CurveVector::Zero(), 0};
}

void add_point(LinkTerm& term, double x, double y, double weight) {
  const CurveVector a = curve_basis(x), b = curve_basis(y);
  term.aa.noalias() += weight * a * a.transpose();
  term.ab.noalias() -= weight * a * b.transpose();
  term.bb.noalias() += weight * b * b.transpose();
  term.slope_a += weight * slope_basis(x);
  term.slope_b += weight * slope_basis(y);
}

// aa(0, 0) is the total weight, because the basis function of f(0) is 1 everywhere.
LinkTerm with_mean_slopes(LinkTerm term) {
  const double total = std::max(term.aa(0, 0), 1e-12);
  term.slope_a /= total;
  term.slope_b /= total;
  return term;
}

}  // namespace

LinkTerm balanced_term(std::span<const ChannelPair> samples, double uniform_share) {
  constexpr int kSteps = 32;
  constexpr double kCloseFit = 0.012;
  constexpr double kFullSupport = 0.02;  // of the samples; more than this adds no weight

  const Spline difference(fit_difference(samples));
  double support[kSteps + 1] = {}, total_support = 0;
  std::vector<double> errors;
  for (const auto& [a, b, bound] : samples) {
    const double middle = (a + b) / 2, error = b - a - difference(middle);
    if (bound * error < -2 * kCloseFit) continue;  // a bound that the fit clears says nothing
    support[int(confine(middle, 0.0, 1.0) * kSteps + 0.5)] +=
        1 / (1 + error * error / (kCloseFit * kCloseFit));
    errors.push_back(std::abs(error));
  }
  LinkTerm term = zero_term();
  if (errors.empty()) return term;
  const auto two_thirds = errors.begin() + std::ssize(errors) * 2 / 3;
  std::ranges::nth_element(errors, two_thirds);
  term.misfit = *two_thirds;

  for (double& value : support) {
    value = std::min(1.0, value / (kFullSupport * double(samples.size())));
    total_support += value *= value;
  }
  for (int i = 0; i <= kSteps; ++i) {
    const double middle = double(i) / kSteps, half = difference(middle) / 2;
    if (std::abs(half) > std::min(middle, 1 - middle) + 1e-9) continue;  // one side is clipped
    add_point(term, middle - half, middle + half,
              uniform_share / (kSteps + 1) + (1 - uniform_share) * support[i] / total_support);
  }
  return with_mean_slopes(term);
}

LinkTerm paper_term(std::span<const ChannelPair> samples) {
  constexpr int kSteps = 255;
  std::vector<ChannelPair> swapped;
  for (const auto& [a, b, bound] : samples) swapped.push_back({b, a, -bound});
  const Spline b_from_a = Spline(fit_regression(samples));
  const Spline a_from_b = Spline(fit_regression(swapped));
  LinkTerm term = zero_term();
  for (int i = 0; i <= kSteps; ++i) {
    const double x = double(i) / kSteps;
    add_point(term, x, confine(b_from_a(x), 0.0, 1.0), 1);
    add_point(term, confine(a_from_b(x), 0.0, 1.0), x, 1);
  }
  return with_mean_slopes(term);
}

}  // namespace samelight
