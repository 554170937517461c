#include "samelight/color/link_light.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "samelight/image/plane.h"

namespace samelight {
namespace {

// A camera's tone curve takes no sample this far from its link's median difference.
constexpr double kOutlierStops = 1;

// The floor keeps noise in the deepest shadows from counting as stops.
double stops_of(const std::uint8_t* rgb) {
  static const std::array<double, 256> table = [] {
    std::array<double, 256> stops;
    for (int level = 0; level < 256; ++level)
      stops[level] = std::log2(std::pow(level / 255.0, 2.2) + 0.002);
    return stops;
  }();
  return table[int(luma(rgb[0], rgb[1], rgb[2]) + 0.5f)];
}

// The best monotone curve takes each value to the one of the same rank in the other photo.
std::vector<double> errors_of_ranking(const std::vector<double>& from,
                                      const std::vector<double>& to) {
  std::vector<int> order(from.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int i) { return std::pair(from[i], to[i]); });
  std::vector<double> sorted = to, errors(from.size());
  std::ranges::sort(sorted);
  for (std::size_t rank = 0; rank < order.size(); ++rank)
    errors[order[rank]] = to[order[rank]] - sorted[rank];
  return errors;
}

void add_sample(LinkLight& light, int side, const std::uint8_t* own, const std::uint8_t* other,
                double share, bool is_inlier) {
  const bool is_white = clipping_of(std::min({own[0], own[1], own[2]})) > 0;
  light.white_share[side] += is_white * share;
  for (int c = 0; c < 3; ++c) {
    const double position = own[c] * (kToneSteps / 255.001), above = position - int(position);
    light.tones[side][c][int(position)] += is_inlier * (1 - above) * share;
    light.tones[side][c][int(position) + 1] += is_inlier * above * share;
    light.white_elsewhere[side][c] += is_white * share * other[c] / 255;
  }
}

}  // namespace

LinkLight measure_light(std::span<const ColorPair> colors) {
  const double share = 1 / double(colors.size());
  LinkLight light{};
  std::vector<double> a, b, differences;
  for (const ColorPair& pair : colors) {
    differences.push_back(b.emplace_back(stops_of(pair.b)) - a.emplace_back(stops_of(pair.a)));
  }
  const auto median = differences.begin() + std::ssize(differences) / 2;
  std::ranges::nth_element(differences, median);
  light.stops = std::abs(*median);
  for (std::size_t i = 0; i < colors.size(); ++i) {
    const ColorPair& pair = colors[i];
    const bool is_inlier =
        std::abs(b[i] - a[i] - *median) < kOutlierStops ||
        clipping_of(std::max(std::ranges::max(pair.a), std::ranges::max(pair.b))) > 0;
    add_sample(light, 0, pair.a, pair.b, share, is_inlier);
    add_sample(light, 1, pair.b, pair.a, share, is_inlier);
  }
  for (int side = 0; side < 2; ++side) {
    for (double& sum : light.white_elsewhere[side]) sum /= std::max(light.white_share[side], share);
  }
  const std::vector<double> forward = errors_of_ranking(a, b), backward = errors_of_ranking(b, a);
  for (std::size_t i = 0; i < colors.size(); ++i) {
    light.unevenness += share * (forward[i] - backward[i]) * (forward[i] - backward[i]) / 4;
  }
  light.unevenness = std::sqrt(light.unevenness);
  return light;
}

}  // namespace samelight
