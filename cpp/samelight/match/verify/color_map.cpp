#include "samelight/match/verify/color_map.h"

#include <algorithm>

namespace samelight {
namespace {

constexpr int kQuantiles = 11;  // enough for a tone curve, and few enough for a small overlap
constexpr float kTail = 0.02f;  // left out at each end, where wrong matches gather
// In levels. The least allows for noise; beyond the most, different surfaces would pass as one.
constexpr float kMinTolerance = 4, kMaxTolerance = 12;

using Knots = std::array<float, kQuantiles + 2>;

// The quantiles between black and white, which map to themselves.
Knots knots_of(std::span<const CellPair> cells, Cell CellPair::* side, int channel) {
  int histogram[256] = {};
  for (const CellPair& pair : cells) ++histogram[int((pair.*side).mean[channel] + 0.5f)];
  Knots knots{};
  int level = 0, below = 0;
  for (int k = 0; k < kQuantiles; ++k) {
    const float rank =
        float(cells.size()) * (kTail + (1 - 2 * kTail) * float(k) / (kQuantiles - 1));
    while (float(below + histogram[level]) <= rank) below += histogram[level++];
    knots[k + 1] = float(level) + (rank - float(below)) / float(histogram[level]);
  }
  knots.back() = 256;
  return knots;
}

}  // namespace

ColorMap::ColorMap(std::span<const CellPair> matched) {
  for (int c = 0; c < 3; ++c) {
    const Knots from = knots_of(matched, &CellPair::source, c);
    const Knots to = knots_of(matched, &CellPair::target, c);
    for (int level = 0, k = 0; level < 256; ++level) {
      const float middle = float(level) + 0.5f;
      while (from[k + 1] <= middle) ++k;
      table_[c][level] = std::uint8_t(
          confine(to[k] + (to[k + 1] - to[k]) * (middle - from[k]) / (from[k + 1] - from[k]), 0.0f,
                  255.0f));
    }
  }
  std::vector<float> errors;
  for (const CellPair& pair : matched) errors.push_back(error(pair.source.mean, pair.target.mean));
  const auto median = errors.begin() + std::ssize(errors) / 2;
  std::ranges::nth_element(errors, median);
  tolerance_ = std::clamp(2 * *median, kMinTolerance, kMaxTolerance);
}

float ColorMap::error(const Rgb& source, const Rgb& target) const {
  float sum = 0;
  for (int c = 0; c < 3; ++c) sum += std::abs((*this)(c, int(source[c] + 0.5f)) - target[c]);
  return sum / 3;
}

}  // namespace samelight
