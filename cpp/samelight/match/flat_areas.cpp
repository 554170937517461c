#include "samelight/match/flat_areas.h"

namespace samelight {

void grow_into_flat_areas(const PreparedPhoto& source, const PreparedPhoto& target,
                          const ColorMap& map, WarpField& confident) {
  constexpr int kMaxSteps = 8;
  Plane<std::uint8_t> tried(confident.width(), confident.height());
  std::vector<Node> frontier, next;
  for (int y = 0; y < confident.height(); ++y) {
    for (int x = 0; x < confident.width(); ++x) {
      tried(x, y) = confident(x, y).score != ScoredWarp::kNone;
      if (confident(x, y).score > 0) frontier.push_back({x, y});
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
