#include "samelight/match/dense_flow.h"

#include <algorithm>

namespace samelight {
namespace {

// Warps further apart than this, in source pixels, belong to different surfaces.
constexpr float kSameSurface = 1.5f;

struct Estimate {
  Point place;
  float confidence;
};

// The nearest node's prediction, blended with those of the other three that agree with it.
// Those that do not lower the confidence: an object's outline runs somewhere between the nodes.
Estimate interpolate(const WarpField& warps, Point at) {
  const Point origin = PatchGrid::centre(0, 0);
  const float u = confine((at.x - origin.x) / kGridStep, 0.0f, float(warps.width() - 1));
  const float v = confine((at.y - origin.y) / kGridStep, 0.0f, float(warps.height() - 1));
  const auto predict = [&](int x, int y) {
    return warps(x, y).warp.at(at - PatchGrid::centre(x, y));
  };
  const int nearest_x = int(u + 0.5f), nearest_y = int(v + 0.5f);
  const ScoredWarp& nearest = warps(nearest_x, nearest_y);
  if (nearest.score <= 0) return {};
  const Point anchor = predict(nearest_x, nearest_y);
  const float limit = kSameSurface * kSameSurface * nearest.warp.determinant();
  Estimate sum{};
  for (int y = int(v); y <= std::min(int(v) + 1, warps.height() - 1); ++y) {
    for (int x = int(u); x <= std::min(int(u) + 1, warps.width() - 1); ++x) {
      const Point place = predict(x, y);
      if (warps(x, y).score <= 0 || squared_length(place - anchor) > limit) continue;
      const float weight =
          warps(x, y).score * (1 - std::abs(u - float(x))) * (1 - std::abs(v - float(y)));
      sum = {sum.place + weight * place, sum.confidence + weight};
    }
  }
  return {1 / sum.confidence * sum.place, std::min(sum.confidence, 1.0f)};
}

// From a photo's own pixels to those of the fine level.
Point fine_scale(const PreparedPhoto& photo, std::ptrdiff_t width, std::ptrdiff_t height) {
  const Plane<Rgba8>& top = photo.colors(0);
  return level_scale(kFineLevel) *
         Point{float(top.width()) / float(width), float(top.height()) / float(height)};
}

}  // namespace

void render_flow(const PreparedPhoto& source, const PreparedPhoto& target, const WarpField& warps,
                 std::array<std::ptrdiff_t, 2> target_size, ImageView<float> flow,
                 ImageView<float> confidence) {
  const Point from = fine_scale(source, flow.width, flow.height);
  const Point to = fine_scale(target, target_size[0], target_size[1]);
  const auto is_usable = [](const PreparedPhoto& photo, Point at) {
    const Plane<Rgba8>& top = photo.colors(0);
    const Point pixel = level_scale(-kFineLevel) * at;
    return pixel.x >= 0 && pixel.y >= 0 && top.contains(int(pixel.x), int(pixel.y)) &&
           top(int(pixel.x), int(pixel.y))[3] > 0;
  };
  for (std::ptrdiff_t y = 0; y < flow.height; ++y) {
    for (std::ptrdiff_t x = 0; x < flow.width; ++x) {
      const Point pixel{float(x) + 0.5f, float(y) + 0.5f}, at{pixel.x * from.x, pixel.y * from.y};
      const Estimate found = warps.size() ? interpolate(warps, at) : Estimate{};
      const bool matched =
          found.confidence > 0 && is_usable(source, at) && is_usable(target, found.place);
      constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
      flow.row(y)[2 * x] = matched ? found.place.x / to.x - pixel.x : kNan;
      flow.row(y)[2 * x + 1] = matched ? found.place.y / to.y - pixel.y : kNan;
      confidence.row(y)[x] = matched ? found.confidence : 0;
    }
  }
}

}  // namespace samelight
