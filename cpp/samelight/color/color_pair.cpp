#include "samelight/color/color_pair.h"

#include "samelight/image/plane.h"

namespace samelight {

std::vector<ChannelPair> channel_pairs(std::span<const ColorPair> colors, int channel,
                                       std::array<double, 2> saturations) {
  struct Reading {
    double value;
    int clipping;
  };
  const auto read = [channel](const std::uint8_t* rgb, double saturation) {
    const float gray = luma(rgb[0], rgb[1], rgb[2]);
    const float level = channel == kLumaChannel ? gray : float(rgb[channel]);
    return Reading{(gray + saturation * (level - gray)) / 255, clipping_of(level)};
  };
  std::vector<ChannelPair> pairs;
  pairs.reserve(colors.size());
  for (const ColorPair& pair : colors) {
    const Reading a = read(pair.a, saturations[0]), b = read(pair.b, saturations[1]);
    if (!a.clipping || !b.clipping) pairs.push_back({a.value, b.value, b.clipping - a.clipping});
  }
  return pairs;
}

}  // namespace samelight
