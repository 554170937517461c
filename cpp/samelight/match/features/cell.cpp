#include "samelight/match/features/cell.h"

#include <algorithm>
#include <bit>

#include "samelight/match/features/prepared_photo.h"

namespace samelight {
namespace {

constexpr int kOne = 16;  // of a bilinear weight: a blend then fits in 16 bits
using Blend = std::array<std::uint16_t, 4>;

// One product with this weighs all four channels. They come out as red, blue, green and alpha.
std::uint64_t spaced(const Rgba8& pixel) {
  const std::uint64_t packed = std::bit_cast<std::uint32_t>(pixel);
  return (packed | packed << 24) & 0x00FF00FF00FF00FF;
}

// `x` and `y` are in steps of 1 / kOne from the first pixel's centre.
Blend bilinear(const Plane<Rgba8>& image, unsigned x, unsigned y) {
  const unsigned right = x % kOne, down = y % kOne;
  const Rgba8 *upper = &image(int(x / kOne), int(y / kOne)), *lower = upper + image.width();
  const auto along = [&](const Rgba8* row) {
    return (kOne - right) * spaced(row[0]) + right * spaced(row[1]);
  };
  return std::bit_cast<Blend>((kOne - down) * along(upper) + down * along(lower));
}

}  // namespace

std::optional<Cell> sample_cell(const PreparedPhoto& photo, const Warp& warp) {
  const int level = std::clamp(kFineLevel + warp.level_shift(), 0, kLevels - 1);
  const Plane<Rgba8>& image = photo.colors(level);
  const float scale = kOne * level_scale(level - kFineLevel), origin = 0.5f - 0.5f * kOne;
  const Point centre = scale * warp.centre + Point{origin, origin};
  const Point right = scale * warp.right, down = scale * warp.down;
  const Point reach{std::abs(right.x) + std::abs(down.x), std::abs(right.y) + std::abs(down.y)};
  // With a step to spare for rounding.
  if (!(centre.x > reach.x && centre.x + reach.x < float(kOne * (image.width() - 1) - 1) &&
        centre.y > reach.y && centre.y + reach.y < float(kOne * (image.height() - 1) - 1))) {
    return std::nullopt;
  }
  int sum[4] = {}, least[4] = {65535, 65535, 65535, 65535}, most[4] = {};
  for (const Point step : {right + down, right - down, down - right, -1 * (right + down)}) {
    const Blend color = bilinear(image, int(centre.x + step.x), int(centre.y + step.y));
    for (int c = 0; c < 4; ++c) {
      sum[c] += color[c];
      least[c] = std::min<int>(least[c], color[c]), most[c] = std::max<int>(most[c], color[c]);
    }
  }
  constexpr float kLevel = 1.0f / (kOne * kOne);
  if (least[3] < 255 * kOne * kOne) return std::nullopt;
  return Cell{{kLevel / 4 * float(sum[0]), kLevel / 4 * float(sum[2]), kLevel / 4 * float(sum[1])},
              kLevel / 3 * float(most[0] + most[1] + most[2] - least[0] - least[1] - least[2])};
}

}  // namespace samelight
