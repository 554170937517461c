#include "samelight/match/features/frame.h"

#include <algorithm>
#include <cmath>

namespace samelight {
namespace {

constexpr float kSameColor = 3.0f / 255;  // JPEG's noise on a plain area
// Shares of a line that have the frame's colour. A caption may take half of a line, but not of the
// outermost, nor of those next to the picture.
constexpr float kPlainShare = 0.5f, kOuterShare = 0.95f, kInnerShare = 0.9f;
// A frame ends at once, where a plain sky fades: the share drops by this much within these lines.
constexpr float kEdgeDrop = 0.4f;
constexpr int kEdgeWidth = 3;
constexpr int kMinLinesPerBar = 3;  // two bars leave at least a third for the picture

bool is_same(const Rgba& a, const Rgba& b) {
  return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])}) <
         kSameColor;
}

// `at(line, i)` walks inwards from one side. Returns how many lines the frame takes, or zero.
template <class At>
int thickness(At at, int lines, int length, const Rgba& color) {
  const auto plain_share = [&](int line) {
    int count = 0;
    for (int i = 0; i < length; ++i) count += is_same(at(line, i), color);
    return float(count) / float(length);
  };
  if (plain_share(0) < kOuterShare) return 0;
  for (int line = 1; line < lines / kMinLinesPerBar; ++line) {
    if (plain_share(line) > kPlainShare) continue;
    const float before = plain_share(std::max(0, line - kEdgeWidth));
    return before > kInnerShare && before - plain_share(line + 1) > kEdgeDrop ? line + 1 : 0;
  }
  return 0;
}

template <class At>
std::array<int, 2> opposite_bars(At at, int lines, int length) {
  const Rgba color = at(0, length / 2);
  const auto from_far_side = [&](int line, int i) { return at(lines - 1 - line, i); };
  const int near = thickness(at, lines, length, color);
  const int far = near ? thickness(from_far_side, lines, length, color) : 0;
  return {far ? near : 0, far};
}

}  // namespace

void ignore_frame(Plane<Rgba>& image) {
  const int width = image.width(), height = image.height();
  const auto [top, bottom] =
      opposite_bars([&](int y, int x) { return image(x, y); }, height, width);
  const auto [left, right] =
      opposite_bars([&](int x, int y) { return image(x, y); }, width, height);
  if (!top && !left) return;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      if (y < top || y >= height - bottom || x < left || x >= width - right) image(x, y)[3] = 0;
    }
  }
}

}  // namespace samelight
