#include "samelight/color/calm_samples.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "samelight/image/plane.h"

namespace samelight {

std::vector<int> calmest(std::span<const double> colors, std::span<const double> roughness,
                         double share) {
  constexpr int kBands = 16;  // and one more for white
  std::vector<std::pair<double, int>> bands[kBands + 1];
  for (int i = 0; i < std::ssize(roughness); ++i) {
    const double tone = std::accumulate(&colors[6 * i], &colors[6 * i] + 6, 0.0) / 6;
    bands[int(confine(tone, 0.0, 1.0) * kBands)].emplace_back(roughness[i], i);
  }
  std::vector<char> is_calm(roughness.size());
  for (auto& band : bands) {
    const auto end = band.begin() + int(std::ceil(confine(share, 0.0, 1.0) * double(band.size())));
    std::nth_element(band.begin(), end, band.end());
    std::for_each(band.begin(), end, [&](const auto& each) { is_calm[each.second] = true; });
  }
  std::vector<int> chosen;
  for (int i = 0; i < std::ssize(is_calm); ++i) {
    if (is_calm[i]) chosen.push_back(i);
  }
  return chosen;
}

}  // namespace samelight
