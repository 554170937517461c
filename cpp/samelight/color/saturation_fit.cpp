#include "samelight/color/saturation_fit.h"

#include <algorithm>

#include "samelight/color/pair_fit.h"
#include "samelight/image/plane.h"

namespace samelight {

SaturationFit fit_saturation(std::span<const ColorPair> colors, std::array<double, 2> saturations) {
  constexpr double kOutlierScale = 0.02;
  std::vector<ColorPair> unclipped(colors.begin(), colors.end());
  std::erase_if(unclipped, [](const ColorPair& pair) {
    return std::ranges::any_of(pair.a, clipping_of) || std::ranges::any_of(pair.b, clipping_of);
  });
  const std::size_t count = unclipped.size();
  const auto grays = channel_pairs(unclipped, kLumaChannel);
  std::vector<Rgb> errors(count), chromas(count);
  for (int c = 0; c < 3; ++c) {
    const auto pairs = channel_pairs(unclipped, c, saturations);
    const CurveVector fit = fit_difference(pairs, 3);
    const Spline difference(fit);
    std::vector<double> middles(count), effects(count);
    for (std::size_t i = 0; i < count; ++i) {
      const auto& [a, b, bound] = pairs[i];
      middles[i] = (a + b) / 2;
      errors[i][c] = float(b - a - difference(middles[i]));
      const double slope = slope_basis(middles[i]).dot(fit) / 2;
      effects[i] = ((1 + slope) * (a - grays[i].a) + (1 - slope) * (b - grays[i].b)) / 2;
    }
    const Spline explained(fit_plain(middles, effects));
    for (std::size_t i = 0; i < count; ++i)
      chromas[i][c] = float(effects[i] - explained(middles[i]));
  }
  // Light and shade move all three channels together, and are no matter of saturation.
  for (auto* values : {&errors, &chromas}) {
    for (Rgb& value : *values) {
      const float gray = luma(value[0], value[1], value[2]);
      for (float& each : value) each -= gray;
    }
  }
  SaturationFit result;
  for (int round = 0; round < 3; ++round) {
    double products = 0, squares = 0;
    for (std::size_t i = 0; i < count; ++i) {
      double left = 0, product = 0, square = 0;
      for (int c = 0; c < 3; ++c) {
        left += std::pow(errors[i][c] - result.log_ratio * chromas[i][c], 2);
        product += errors[i][c] * chromas[i][c];
        square += chromas[i][c] * chromas[i][c];
      }
      const double weight = 1 / (1 + left / (kOutlierScale * kOutlierScale));
      products += weight * product;
      squares += weight * square;
    }
    result = {products / (squares + 1e-9), squares / double(colors.size())};
  }
  return result;
}

}  // namespace samelight
