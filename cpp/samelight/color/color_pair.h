// The same content as two photos show it.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace samelight {

struct ColorPair {
  std::uint8_t a[3];
  std::uint8_t b[3];
};

// Its (x, y) in each photo, with 65535 for the whole width or height.
using PlacePair = std::array<std::array<std::uint16_t, 2>, 2>;

// One channel, with white at 1. A clipped value is only a bound on the true one.
struct ChannelPairs {
  explicit ChannelPairs(std::ptrdiff_t count) : middles(count), differences(count), bounds(count) {}
  int size() const { return int(middles.size()); }

  Eigen::ArrayXd middles, differences;  // (a + b) / 2 and b - a
  // 0 if neither is clipped. Otherwise the true b - a is larger (+1) or smaller (-1) than it seems.
  Eigen::ArrayXd bounds;
};

// The only channel that a black-and-white photo shares with any other.
constexpr int kLumaChannel = 3;

// +1 at white, -1 at black. JPEG leaves a clipped area a level or two short of either.
constexpr int clipping_of(float level) { return (level > 252.5f) - (level < 1.5f); }

// In any channel of either photo.
constexpr bool is_near_white(const ColorPair& pair) {
  const auto& [a, b] = pair;
  return clipping_of(std::max({a[0], a[1], a[2], b[0], b[1], b[2]})) > 0;
}

// A link's samples, channel by channel.
class LinkLevels {
 public:
  explicit LinkLevels(std::span<const ColorPair> colors);

  // After each photo's saturation factor, and without the pairs that are clipped on both sides.
  ChannelPairs channel(int channel, std::array<double, 2> saturations = {1, 1}) const;

 private:
  Eigen::Array<float, Eigen::Dynamic, 8> levels_;  // red, green, blue and luma, of a and of b
};

}  // namespace samelight
