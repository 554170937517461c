#include "samelight/color/color_pair.h"

#include "samelight/image/plane.h"

namespace samelight {

std::vector<ChannelPair> unclipped_pairs(std::span<const ColorPair> colors, int channel) {
  const auto value_of = [channel](const std::uint8_t* rgb) {
    return channel == kLumaChannel ? luma(rgb[0], rgb[1], rgb[2]) : float(rgb[channel]);
  };
  const auto is_clipped = [](float value) { return value < 0.5f || value > 254.5f; };
  std::vector<ChannelPair> pairs;
  pairs.reserve(colors.size());
  for (const ColorPair& pair : colors) {
    const float a = value_of(pair.a), b = value_of(pair.b);
    if (!is_clipped(a) && !is_clipped(b)) pairs.push_back({a / 255.0, b / 255.0});
  }
  return pairs;
}

}  // namespace samelight
