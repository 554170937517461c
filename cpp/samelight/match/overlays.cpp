#include "samelight/match/overlays.h"

#include <algorithm>
#include <utility>

#include "samelight/match/color_map.h"

namespace samelight {
namespace {

constexpr float kSamePlace = 2.5f;  // pixels
constexpr float kStill = 0.5f;      // correlation
constexpr float kMinEvidence = 2.5f;
constexpr float kSceneTexture = 0.45f;
constexpr float kSceneColor = 0.5f;

Point size_of(const PreparedPhoto& photo) {
  return level_scale(kFineLevel) *
         Point{float(photo.colors(0).width()), float(photo.colors(0).height())};
}

// target = scale * source + shift
struct Placement {
  float scale;
  Point shift;

  Warp at(int x, int y) const {
    return {scale * PatchGrid::centre(x, y) + shift, {scale, 0}, {0, scale}};
  }
};

// The placement that explains a region, if there is one and it keeps a corner, the middle of a side
// or the centre where it is.
std::optional<Placement> anchored_placement(const WarpField& warps, const PatchGrid& grid,
                                            std::span<const Node> region, Point source_size,
                                            Point target_size) {
  // Patches on an edge slide along it, so only corners have a say.
  const auto weight_of = [&](int x, int y) {
    const float corner = grid(x, y).cornerness * std::max(0.0f, warps(x, y).score - kMatched);
    return corner * corner;
  };
  float total = 1e-9f, spread = 1e-9f, covariance = 0;
  Point from{}, to{};
  for (const auto& [x, y] : region) {
    total += weight_of(x, y);
    from = from + weight_of(x, y) * PatchGrid::centre(x, y);
    to = to + weight_of(x, y) * warps(x, y).warp.centre;
  }
  from = 1 / total * from;
  to = 1 / total * to;
  for (const auto& [x, y] : region) {
    const Point p = PatchGrid::centre(x, y) - from, q = warps(x, y).warp.centre - to;
    spread += weight_of(x, y) * squared_length(p);
    covariance += weight_of(x, y) * (p.x * q.x + p.y * q.y);
  }
  const float scale = covariance / spread;
  const Point shift = to - scale * from, slack = target_size - scale * source_size;
  const auto anchor = [](float offset, float room) {
    for (float share : {0.0f, 1.0f, 0.5f}) {
      if (std::abs(offset - share * room) < kSamePlace) return share;
    }
    return -1.0f;
  };
  const float across = anchor(shift.x, slack.x), down = anchor(shift.y, slack.y);
  // Between photos of one shape, growth about the centre is a zoom.
  const bool is_zoom =
      across == 0.5f && down == 0.5f && squared_length(source_size - target_size) < 1;
  if (across < 0 || down < 0 || is_zoom) return std::nullopt;
  return Placement{scale, shift};
}

// The patches of nodes that match under a placement, and more clearly than chance would have it.
std::vector<Node> still_nodes(const PreparedPhoto& source, const PreparedPhoto& target,
                              const Placement& placement, const Kernels& kernels) {
  const PatchGrid& grid = source.grid(kFineLevel);
  Plane<float> scores(grid.width(), grid.height());
  for (int y = 0; y < grid.height(); ++y) {
    for (int x = 0; x < grid.width(); ++x) {
      PatchAligner aligner(source.patches(kFineLevel), grid, x, y, target, kernels);
      scores(x, y) = aligner.score(placement.at(x, y));
    }
  }
  std::vector<Node> nodes;
  for (int i = 0; i < scores.size(); ++i) {
    const std::size_t first = nodes.size();
    float evidence = 0;
    const auto take = [&](int x, int y) {
      if (!scores.contains(x, y) || scores(x, y) <= kStill) return;
      evidence +=
          (std::exchange(scores(x, y), 0.0f) - kStill) / (1 - kStill) * grid(x, y).cornerness;
      nodes.push_back({x, y});
    };
    take(i % scores.width(), i / scores.width());
    for (std::size_t next = first; next < nodes.size(); ++next) {
      for (const auto& [dx, dy] : kNeighbours) take(nodes[next].x + dx, nodes[next].y + dy);
    }
    if (evidence < kMinEvidence) nodes.resize(first);
  }
  return nodes;
}

// Whether one map of colours holds for most of the picture under this placement.
bool is_whole_scene(const PreparedPhoto& source, const PreparedPhoto& target,
                    const Placement& placement, WarpField everywhere) {
  for (int y = 0; y < everywhere.height(); ++y) {
    for (int x = 0; x < everywhere.width(); ++x) everywhere(x, y) = {placement.at(x, y), 1};
  }
  std::vector<CellPair> cells = matched_cells(source, target, everywhere);
  std::erase_if(cells, [](const CellPair& pair) {
    const Rgb &a = pair.source.mean, &b = pair.target.mean;
    return std::min(a[1], b[1]) > 250 || std::max(a[1], b[1]) < 3;
  });
  if (cells.empty()) return false;
  const ColorMap map(cells);
  const auto fits = [&](const CellPair& pair) {
    return map.error(pair.source.mean, pair.target.mean) < 6;
  };
  return float(std::ranges::count_if(cells, fits)) > kSceneColor * float(cells.size());
}

}  // namespace

bool ignore_overlays(const PreparedPhoto& source, const PreparedPhoto& target,
                     const Regions& regions, const Kernels& kernels, WarpField& warps) {
  const Point source_size = size_of(source), target_size = size_of(target);
  bool found = false;
  const auto consider = [&](const Placement& placement) {
    const std::vector<Node> still = still_nodes(source, target, placement, kernels);
    if (still.empty()) return false;
    if (float(still.size()) > kSceneTexture * float(warps.size()) ||
        is_whole_scene(source, target, placement, warps)) {
      return true;
    }
    for (const auto& [x, y] : still) {
      for (int v = y - 1; v <= y + 1; ++v) {
        for (int u = x - 1; u <= x + 1; ++u) {
          if (warps.contains(u, v)) warps(u, v).score = ScoredWarp::kIgnored;
        }
      }
    }
    found = true;
    return false;
  };
  // Tried without a region too, since the tiles of a repeated mark may have matched each other.
  // Exports share their long side, whatever their shape, and a mark is tiled from the top left.
  const float scale =
      std::max(target_size.x, target_size.y) / std::max(source_size.x, source_size.y);
  if (consider({scale, {0, 0}})) return false;
  for (const std::vector<Node>& region : regions.members(1)) {
    const auto is_left = [&](const Node& node) { return warps(node.x, node.y).score > 0; };
    if (2 * std::ranges::count_if(region, is_left) < std::ssize(region)) continue;
    const auto placement =
        anchored_placement(warps, source.grid(kFineLevel), region, source_size, target_size);
    if (placement && consider(*placement)) break;
  }
  return found;
}

}  // namespace samelight
