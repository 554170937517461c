#include "samelight/match/verify/cells.h"

#include <algorithm>

namespace samelight {
namespace {

std::optional<Rgba> bilinear(const Plane<Rgba8>& image, Point at) {
  const float x = at.x - 0.5f, y = at.y - 0.5f;
  if (!(x >= 0 && y >= 0 && x < float(image.width() - 1) && y < float(image.height() - 1))) {
    return std::nullopt;
  }
  const float right = x - float(int(x)), down = y - float(int(y));
  const Rgba8 *upper = &image(int(x), int(y)), *lower = upper + image.width();
  Rgba result;
  for (int c = 0; c < 4; ++c) {
    const float top = upper[0][c] + right * float(upper[1][c] - upper[0][c]);
    const float bottom = lower[0][c] + right * float(lower[1][c] - lower[0][c]);
    result[c] = top + down * (bottom - top);
  }
  if (result[3] < 255) return std::nullopt;
  return result;
}

}  // namespace

std::optional<Cell> sample_cell(const PreparedPhoto& photo, const Warp& warp) {
  const int level = std::clamp(kFineLevel + warp.level_shift(), 0, kLevels - 1);
  const float scale = level_scale(level - kFineLevel);
  Rgba sum{}, least{255, 255, 255, 255}, most{};
  for (Point offset : {Point{-1, -1}, {1, -1}, {-1, 1}, {1, 1}}) {
    const auto color = bilinear(photo.colors(level), scale * warp.at(offset));
    if (!color) return std::nullopt;
    for (int c = 0; c < 4; ++c) {
      sum[c] += (*color)[c];
      least[c] = std::min(least[c], (*color)[c]);
      most[c] = std::max(most[c], (*color)[c]);
    }
  }
  Cell cell{};
  for (int c = 0; c < 3; ++c) {
    cell.mean[c] = sum[c] / 4;
    cell.spread += (most[c] - least[c]) / 3;
  }
  return cell;
}

std::vector<CellPair> matched_cells(const PreparedPhoto& source, const PreparedPhoto& target,
                                    const MatchField& matches) {
  std::vector<CellPair> pairs;
  for (const auto [x, y] : nodes_of(matches)) {
    const NodeMatch& match = matches(x, y);
    if (!match.is_accepted()) continue;
    const auto here = sample_cell(source, identity_at(x, y)),
               there = sample_cell(target, match.warp);
    if (here && there) pairs.push_back({*here, *there, {x, y}, match});
  }
  return pairs;
}

}  // namespace samelight
