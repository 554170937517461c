#include "samelight/match/verify/overlays.h"

#include <algorithm>
#include <utility>

#include "samelight/match/verify/color_map.h"

namespace samelight {
namespace {

constexpr float kSamePlace = 2.5f;  // pixels: exports of different sizes round their margins
constexpr float kStill = 0.5f;  // a low correlation, since the picture shows through a watermark
constexpr float kMinEvidence = 2.5f;  // in perfect corner patches: chance aligns one or two
constexpr float kLeastCorner = 0.3f;  // a mark that has evidence enough has such corners
constexpr float kMinRegionScore = 1;  // even a weak region may show where an overlay is
// The shares of the picture that make it a scene from a tripod: by texture, or else by colour.
constexpr float kSceneTexture = 0.45f, kSceneColor = 0.5f;
constexpr float kSceneColorError = 6;  // levels: noise, and the roughness of the colour map
constexpr float kNearBlack = 3, kNearWhite = 250;  // clipped areas agree between any two photos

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
std::optional<Placement> anchored_placement(const MatchField& matches, const PatchGrid& grid,
                                            std::span<const Node> region, Point source_size,
                                            Point target_size) {
  // Patches on an edge slide along it, so only corners have a say.
  const auto weight_of = [&](int x, int y) {
    const float corner =
        grid(x, y).cornerness * std::max(0.0f, matches(x, y).correlation - kMinCorrelation);
    return corner * corner;
  };
  float total = 1e-9f, spread = 1e-9f, covariance = 0;
  Point from{}, to{};
  for (const auto& [x, y] : region) {
    total += weight_of(x, y);
    from = from + weight_of(x, y) * PatchGrid::centre(x, y);
    to = to + weight_of(x, y) * matches(x, y).warp.centre;
  }
  from = 1 / total * from;
  to = 1 / total * to;
  for (const auto& [x, y] : region) {
    const Point p = PatchGrid::centre(x, y) - from, q = matches(x, y).warp.centre - to;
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
  Plane<std::uint8_t> is_seen(grid.width(), grid.height());
  std::vector<Node> nodes;
  for (const Node start : nodes_of(grid)) {
    // Enough evidence takes several neighbouring patches, and one of those will be met.
    if (start.x % 2 || start.y % 2 || grid(start.x, start.y).cornerness < kLeastCorner) continue;
    float evidence = 0;
    const auto take = [&](Node, Node node) {
      const auto [x, y] = node;
      if (std::exchange(is_seen(x, y), std::uint8_t{1})) return false;
      const float score = PatchAligner(source.patches(kFineLevel), grid, x, y, target, kernels)
                              .score(placement.at(x, y));
      if (score <= kStill) return false;
      evidence += (score - kStill) / (1 - kStill) * grid(x, y).cornerness;
      return true;
    };
    if (!take(start, start)) continue;
    std::vector<Node> connected{start};
    flood(is_seen, connected, take);
    if (evidence >= kMinEvidence) nodes.insert(nodes.end(), connected.begin(), connected.end());
  }
  return nodes;
}

// Whether one map of colours holds for most of the picture under this placement.
bool is_whole_scene(const PreparedPhoto& source, const PreparedPhoto& target,
                    const Placement& placement, MatchField everywhere) {
  for (const auto [x, y] : nodes_of(everywhere)) {
    const bool is_sampled = x % 2 == 0 && y % 2 == 0;  // a quarter is enough for a share
    everywhere(x, y) =
        is_sampled ? NodeMatch::accepted(placement.at(x, y), Origin::kFlat) : NodeMatch{};
  }
  std::vector<CellPair> cells = matched_cells(source, target, everywhere);
  std::erase_if(cells, [](const CellPair& pair) {
    const Rgb &a = pair.source.mean, &b = pair.target.mean;
    return std::min(a[1], b[1]) > kNearWhite || std::max(a[1], b[1]) < kNearBlack;
  });
  if (cells.empty()) return false;
  const ColorMap map(cells);
  const auto fits = [&](const CellPair& pair) {
    return map.error(pair.source.mean, pair.target.mean) < kSceneColorError;
  };
  return float(std::ranges::count_if(cells, fits)) > kSceneColor * float(cells.size());
}

}  // namespace

bool ignore_overlays(const PreparedPhoto& source, const PreparedPhoto& target,
                     const Regions& regions, const Kernels& kernels, MatchField& matches) {
  const Point source_size = size_of(source), target_size = size_of(target);
  bool found = false;
  // Ignores what keeps its place under a placement, unless that is the scene: then it returns true.
  const auto consider = [&](const Placement& placement) {
    const std::vector<Node> still = still_nodes(source, target, placement, kernels);
    if (still.empty()) return false;
    if (float(still.size()) > kSceneTexture * float(matches.size()) ||
        is_whole_scene(source, target, placement, matches)) {
      return true;
    }
    for (const auto& [x, y] : still) {
      for (int v = y - 1; v <= y + 1; ++v) {
        for (int u = x - 1; u <= x + 1; ++u) {
          if (matches.contains(u, v)) matches(u, v) = {.state = State::kIgnored};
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
  for (const std::vector<Node>& region : regions.members(kMinRegionScore)) {
    const auto is_left = [&](const Node& node) { return matches(node.x, node.y).correlates(); };
    if (2 * std::ranges::count_if(region, is_left) < std::ssize(region)) continue;
    const auto placement =
        anchored_placement(matches, source.grid(kFineLevel), region, source_size, target_size);
    if (placement && consider(*placement)) break;
  }
  return found;
}

}  // namespace samelight
