#include "samelight/color/saturation_fit.h"

#include <algorithm>

#include "samelight/color/curve_points.h"
#include "samelight/color/pair_fit.h"
#include "samelight/image/plane.h"
#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

using Channels = std::array<Eigen::ArrayXd, 3>;

bool is_clipped(const ColorPair& pair) {
  const auto& [a, b] = pair;
  return int{is_near_white(pair)} |
         (clipping_of(std::min({a[0], a[1], a[2], b[0], b[1], b[2]})) < 0);
}

// How each sample's distance from the fitted difference grows with s.
Eigen::ArrayXd effects_on(const CurveVector& fit, const ChannelPairs& pairs,
                          const ChannelPairs& grays) {
  Eigen::ArrayXd slopes(pairs.size());
  vectorised(best_kernels(), [&]() SAMELIGHT_INLINED {
    const TruncatedPowers difference(fit);
    const double* middles = pairs.middles.data();
    double* out = slopes.data();
    for (int i = 0, count = pairs.size(); i < count; ++i) out[i] = difference.slope(middles[i]);
  });
  return pairs.middles - grays.middles - 0.25 * slopes * (pairs.differences - grays.differences);
}

// Light and shade move all three channels together, and are no matter of saturation.
void remove_luma(Channels& colors) {
  const Eigen::ArrayXd gray = luma_in<double>(colors[0], colors[1], colors[2]);
  for (Eigen::ArrayXd& channel : colors) channel -= gray;
}

Eigen::ArrayXd dot(const Channels& a, const Channels& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

}  // namespace

SaturationFit fit_saturation(std::span<const ColorPair> colors, std::array<double, 2> saturations) {
  constexpr double kOutlierScale = 0.02;
  std::vector<ColorPair> unclipped(colors.begin(), colors.end());
  std::erase_if(unclipped, is_clipped);
  const LinkLevels levels(unclipped);
  const ChannelPairs grays = levels.channel(kLumaChannel);
  Channels errors, chromas;
  for (int c = 0; c < 3; ++c) {
    const ChannelPairs pairs = levels.channel(c, saturations);
    const CurveVector fit = fit_difference(pairs, 3);
    errors[c] = errors_of(fit, pairs.middles, pairs.differences);
    const Eigen::ArrayXd effects = effects_on(fit, pairs, grays);
    chromas[c] = errors_of(fit_plain(pairs.middles, effects), pairs.middles, effects);
  }
  remove_luma(errors);
  remove_luma(chromas);
  const Eigen::ArrayXd sizes = dot(errors, errors), products = dot(errors, chromas),
                       squares = dot(chromas, chromas);
  SaturationFit result;
  for (int round = 0; round < 3; ++round) {
    const double s = result.log_ratio;
    const auto left = sizes - 2 * s * products + s * s * squares;
    const Eigen::ArrayXd weights = (1 + left * (1 / (kOutlierScale * kOutlierScale))).inverse();
    const double total = (weights * squares).sum();
    result = {(weights * products).sum() / (total + 1e-9), total / double(colors.size())};
  }
  return result;
}

}  // namespace samelight
