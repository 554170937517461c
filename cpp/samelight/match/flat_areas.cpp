#include "samelight/match/flat_areas.h"

#include "samelight/match/color_map.h"

namespace samelight {

void grow_into_flat_areas(const PreparedPhoto& source, const PreparedPhoto& target,
                          WarpField& confident) {
  constexpr int kMaxSteps = 8;
  const std::vector<CellPair> matched = matched_cells(source, target, confident);
  if (matched.empty()) return;
  const ColorMap map(matched);

  Plane<std::uint8_t> tried(confident.width(), confident.height());
  std::vector<std::array<int, 2>> frontier, next;
  for (int y = 0; y < confident.height(); ++y) {
    for (int x = 0; x < confident.width(); ++x) {
      tried(x, y) = confident(x, y).score > 0;
      if (tried(x, y)) frontier.push_back({x, y});
    }
  }
  for (int step = 0; step < kMaxSteps; ++step, frontier.swap(next), next.clear()) {
    for (const auto& [from_x, from_y] : frontier) {
      for (const auto& [dx, dy] : kNeighbours) {
        const int x = from_x + dx, y = from_y + dy;
        if (!tried.contains(x, y) || tried(x, y)) continue;
        tried(x, y) = 1;
        const Warp warp = confident(from_x, from_y).warp.moved(grid_offset(dx, dy));
        const auto here = sample_cell(source, identity_at(x, y)), there = sample_cell(target, warp);
        if (!here || !there || map.error(here->mean, there->mean) > map.tolerance()) continue;
        confident(x, y) = {warp, kFlatConfidence};
        next.push_back({x, y});
      }
    }
  }
}

}  // namespace samelight
