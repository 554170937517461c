// The same content as two photos show it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace samelight {

struct ColorPair {
  std::uint8_t a[3];
  std::uint8_t b[3];
};

// One channel, with white at 1. A clipped value is only a bound on the true one.
struct ChannelPair {
  double a, b;
  // 0 if neither is clipped. Otherwise the true b - a is larger (+1) or smaller (-1) than it seems.
  int bound = 0;
};

// The only channel that a black-and-white photo shares with any other.
constexpr int kLumaChannel = 3;

// +1 at white, -1 at black. JPEG leaves a clipped area a level or two short of either.
constexpr int clipping_of(float level) { return level > 252.5f ? 1 : level < 1.5f ? -1 : 0; }

// After each photo's saturation factor, and without the pairs that are clipped on both sides.
std::vector<ChannelPair> channel_pairs(std::span<const ColorPair> colors, int channel,
                                       std::array<double, 2> saturations = {1, 1});

}  // namespace samelight
