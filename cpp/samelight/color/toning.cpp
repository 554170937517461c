#include "samelight/color/toning.h"

#include <Eigen/Core>
#include <cmath>

#include "samelight/color/ranks.h"
#include "samelight/image/plane.h"

namespace samelight {
namespace {

constexpr int kNearlyClipped = 250;  // a channel that clips bends the colour, in a toned photo too
constexpr double kNoise = 0.3;       // levels: that of rounding to 8 bits
constexpr double kRidge = 1e-6;      // for a knot that no colour is near

bool is_usable(const std::uint8_t* rgb) {
  return std::max({rgb[0], rgb[1], rgb[2]}) < kNearlyClipped;
}

}  // namespace

double variety_of(std::span<const Rgb8> colors, int knots) {
  // The normal equations are tridiagonal.
  struct Knot {
    double diagonal = kRidge, with_next = 0;
    Eigen::Array3d moment = Eigen::Array3d::Zero();
  };
  std::vector<Knot> rows(knots);
  double lumas = 0, luma_squares = 0, squares = 0, usable = 0;
  for (const Rgb8& color : colors) {
    const double tone = luma_in<double>(color[0], color[1], color[2]);
    lumas += tone;
    luma_squares += tone * tone;
    if (!is_usable(color.data())) continue;
    const double position = tone * ((knots - 1) / 255.0), above = position - int(position);
    const Eigen::Array3d chroma(color[0] - tone, color[1] - tone, color[2] - tone);
    Knot &lower = rows[int(position)], &upper = rows[int(position) + 1];
    lower.diagonal += (1 - above) * (1 - above);
    lower.with_next += (1 - above) * above;
    lower.moment += (1 - above) * chroma;
    upper.diagonal += above * above;
    upper.moment += above * chroma;
    squares += chroma.square().sum();
    ++usable;
  }
  // Each step of the elimination shows how much its knot explains.
  for (int k = 0; k < knots; ++k) {
    const Knot& row = rows[k];
    squares -= row.moment.square().sum() / row.diagonal;
    if (k + 1 == knots) break;
    rows[k + 1].diagonal -= row.with_next / row.diagonal * row.with_next;
    rows[k + 1].moment -= row.with_next / row.diagonal * row.moment;
  }
  const double count = double(colors.size()), mean = lumas / count;
  const double spread = std::sqrt(std::max(0.0, luma_squares / count - mean * mean));
  const double unexplained = std::max(0.0, squares) / 3 / std::max(usable, 1.0);
  return std::sqrt(unexplained + kNoise * kNoise) / (spread + kNoise);
}

std::array<double, 2> variety_ratios(std::span<const ColorPair> colors, int knots) {
  std::vector<Rgb8> own[2];
  for (const auto& [a, b] : colors) {
    const bool is_kept = is_usable(a) && is_usable(b);
    own[0].push_back(is_kept ? Rgb8{a[0], a[1], a[2]} : Rgb8{255, 255, 255});
    own[1].push_back(is_kept ? Rgb8{b[0], b[1], b[2]} : Rgb8{255, 255, 255});
  }
  std::vector<Rgb8> matched[2] = {own[0], own[1]};
  for (int c = 0; c < 3; ++c) {
    const auto a = sorted_by_level(colors.size(), [&](int i) { return own[0][i][c]; });
    const auto b = sorted_by_level(colors.size(), [&](int i) { return own[1][i][c]; });
    for (std::size_t rank = 0; rank < colors.size(); ++rank) {
      matched[0][a[rank]][c] = own[1][b[rank]][c];
      matched[1][b[rank]][c] = own[0][a[rank]][c];
    }
  }
  return {variety_of(own[0], knots) / variety_of(matched[1], knots),
          variety_of(own[1], knots) / variety_of(matched[0], knots)};
}

}  // namespace samelight
