#include "samelight/color/link_light.h"

#include <algorithm>
#include <cmath>

#include "samelight/color/ranks.h"
#include "samelight/image/plane.h"

namespace samelight {
namespace {

// A camera's tone curve takes no sample this far from its link's median difference.
constexpr double kOutlierStops = 1;

// The floor keeps noise in the deepest shadows from counting as stops.
const std::array<double, 256>& stops_by_level() {
  static const std::array<double, 256> table = [] {
    std::array<double, 256> stops;
    for (int level = 0; level < 256; ++level)
      stops[level] = std::log2(std::pow(level / 255.0, 2.2) + 0.002);
    return stops;
  }();
  return table;
}

int level_of(const std::uint8_t* rgb) { return int(luma(rgb[0], rgb[1], rgb[2]) + 0.5f); }

// The best monotone curve takes each level to the one of the same rank in the other photo.
double unevenness_of(const std::vector<int>& a, const std::vector<int>& b) {
  const auto in_a = [&](int i) { return a[i]; };
  const auto in_b = [&](int i) { return b[i]; };
  const std::vector<int> by_a = sorted_by_level(sorted_by_level(b.size(), in_b), in_a);
  const std::vector<int> by_b = sorted_by_level(by_a, in_b);
  const auto& stops = stops_by_level();
  Eigen::ArrayXd errors = Eigen::ArrayXd::Zero(a.size());  // forwards less backwards
  for (std::size_t rank = 0; rank < a.size(); ++rank) {
    const int i = by_a[rank], j = by_b[rank];
    errors[i] += stops[b[i]] - stops[b[j]];
    errors[j] -= stops[a[j]] - stops[a[i]];
  }
  return std::sqrt(errors.square().mean()) / 2;
}

// One of the two photos. Its sums are of integers, which need not wait for each other.
class SideSums {
 public:
  void add(const std::uint8_t* own, const std::uint8_t* other, bool is_inlier) {
    for (int c = 0; c < 3; ++c) inliers_[c][own[c]] += is_inlier;
    if (clipping_of(std::min({own[0], own[1], own[2]})) <= 0) return;
    ++whites_;
    for (int c = 0; c < 3; ++c) elsewhere_[c] += other[c];
  }

  void store(LinkLight& light, int side, double share) const {
    light.white_share[side] = whites_ * share;
    for (int c = 0; c < 3; ++c) {
      light.white_elsewhere[side][c] = elsewhere_[c] / 255.0 / std::max(whites_, 1);
      constexpr int kLevels = 256 / kToneSteps;  // in each step
      for (int step = 0; step < kToneSteps; ++step) {
        int count = 0, sum = 0;
        for (int level = step * kLevels; level < (step + 1) * kLevels; ++level) {
          count += inliers_[c][level];
          sum += inliers_[c][level] * level;
        }
        const double above = sum * (kToneSteps / 255.001) - count * step;
        light.tones[side][c][step] += (count - above) * share;
        light.tones[side][c][step + 1] += above * share;
      }
    }
  }

 private:
  int inliers_[3][256] = {}, whites_ = 0, elsewhere_[3] = {};
};

}  // namespace

LinkLight measure_light(std::span<const ColorPair> colors) {
  const std::size_t count = colors.size();
  const auto& stops = stops_by_level();
  std::vector<int> a(count), b(count);
  std::vector<double> differences(count);
  for (std::size_t i = 0; i < count; ++i) {
    a[i] = level_of(colors[i].a);
    b[i] = level_of(colors[i].b);
    differences[i] = stops[b[i]] - stops[a[i]];
  }
  const double median = nth_smallest(std::span(differences), count / 2);
  SideSums sums[2];
  for (std::size_t i = 0; i < count; ++i) {
    const ColorPair& pair = colors[i];
    const bool is_inlier =
        std::abs(stops[b[i]] - stops[a[i]] - median) < kOutlierStops || is_near_white(pair);
    sums[0].add(pair.a, pair.b, is_inlier);
    sums[1].add(pair.b, pair.a, is_inlier);
  }
  LinkLight light{std::abs(median), unevenness_of(a, b), {}, {}, {}};
  for (int side = 0; side < 2; ++side) sums[side].store(light, side, 1 / double(count));
  return light;
}

}  // namespace samelight
