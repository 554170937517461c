// The same content as two photos show it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace samelight {

// 0 and 255 mean that the channel is clipped.
struct ColorPair {
  std::uint8_t a[3];
  std::uint8_t b[3];
};

// One channel, with white at 1.
struct ChannelPair {
  double a, b;
};

// The only channel that a black-and-white photo shares with any other.
constexpr int kLumaChannel = 3;

std::vector<ChannelPair> unclipped_pairs(std::span<const ColorPair> colors, int channel);

}  // namespace samelight
