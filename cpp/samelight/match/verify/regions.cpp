#include "samelight/match/verify/regions.h"

#include <algorithm>

namespace samelight {
namespace {

// In source pixels.
constexpr float kMaxBend = 0.4f * kGridStep;  // between neighbours: cloth may bend, but not tear
constexpr float kMaxSeedError = 2;            // keypoints of coarse levels are no more exact
constexpr float kMaxRoundTripError = 3;  // less than a grid step, with room for two warps' errors

constexpr float kMaxSeedTurn = 0.5f;  // a squared distance between warps: a turn of about 30°

bool agree(const Warp& first, const Warp& second, Point offset) {
  return lands_near(second, first.at(offset), kMaxBend) &&
         lands_near(first, second.at(-1 * offset), kMaxBend);
}

bool confirms(const Warp& seed, const Warp& warp) {
  return lands_near(warp, seed.centre, kMaxSeedError) &&
         squared_length(seed.right - warp.right) + squared_length(seed.down - warp.down) <
             kMaxSeedTurn * warp.determinant();
}

// Labels the region around one node and returns its evidence. An edge matches anywhere along
// itself, so patches count by how much of a corner they are.
float label_region(const MatchField& matches, const PatchGrid& grid, int start_x, int start_y,
                   int label, Plane<int>& labels, std::vector<Node>& pending) {
  float evidence = 0;
  labels(start_x, start_y) = label;
  pending.push_back({start_x, start_y});
  while (!pending.empty()) {
    const auto [x, y] = pending.back();
    pending.pop_back();
    evidence += (matches(x, y).correlation - kMinCorrelation) / (1 - kMinCorrelation) *
                grid(x, y).cornerness;
    for (const auto& [dx, dy] : kNeighbours) {
      if (!matches.contains(x + dx, y + dy) || labels(x + dx, y + dy) >= 0) continue;
      const NodeMatch& next = matches(x + dx, y + dy);
      if (next.correlates() && agree(matches(x, y).warp, next.warp, grid_offset(dx, dy))) {
        labels(x + dx, y + dy) = label;
        pending.push_back({x + dx, y + dy});
      }
    }
  }
  return evidence;
}

}  // namespace

Regions::Regions(const MatchField& matches, const PatchGrid& grid, std::span<const Seed> seeds)
    : labels_(matches.width(), matches.height(), -1) {
  std::vector<Node> pending;
  for (const auto [x, y] : nodes_of(matches)) {
    if (labels_(x, y) >= 0 || !matches(x, y).correlates()) continue;
    scores_.push_back(label_region(matches, grid, x, y, int(scores_.size()), labels_, pending));
  }
  std::vector<int> votes(scores_.size());
  Plane<std::uint8_t> has_voted(matches.width(), matches.height());
  for (const Seed& seed : seeds) {
    const auto [x, y, warp] = PlantedSeed(seed, grid.level());
    if (!matches.contains(x, y) || labels_(x, y) < 0 || has_voted(x, y)) continue;
    has_voted(x, y) = confirms(warp, matches(x, y).warp);
    votes[labels_(x, y)] += has_voted(x, y);
  }
  for (std::size_t i = 0; i < scores_.size(); ++i) {
    scores_[i] = std::sqrt(scores_[i] * float(std::max(votes[i] - 1, 0)));
  }
}

float Regions::best_score() const { return scores_.empty() ? 0 : std::ranges::max(scores_); }

std::vector<std::vector<Node>> Regions::members(float min_score) const {
  std::vector<std::vector<Node>> regions(scores_.size());
  for (const auto [x, y] : nodes_of(labels_)) {
    if (is_above(labels_(x, y), min_score)) regions[labels_(x, y)].push_back({x, y});
  }
  std::erase_if(regions, [](const auto& nodes) { return nodes.empty(); });
  return regions;
}

void Regions::accept(MatchField& matches, float min_score) const {
  for (int i = 0; i < matches.size(); ++i) {
    if (matches[i].state == State::kIgnored) continue;
    matches[i] = is_above(labels_[i], min_score)
                     ? NodeMatch{matches[i].warp, matches[i].correlation, State::kAccepted}
                     : NodeMatch{};
  }
}

MatchField drop_contradicted(MatchField matches, const MatchField& opposite) {
  for (const auto [x, y] : nodes_of(matches)) {
    if (!matches(x, y).correlates()) continue;
    const Point there = matches(x, y).warp.centre;
    const int u = PatchGrid::nearest(there.x), v = PatchGrid::nearest(there.y);
    if (!opposite.contains(u, v) || !opposite(u, v).correlates()) continue;
    const Warp back = opposite(u, v).warp.moved(there - PatchGrid::centre(u, v));
    // A zoomed-out target knows the way back only to within its own, larger pixels.
    const float limit =
        kMaxRoundTripError * kMaxRoundTripError * std::max(1.0f, back.determinant());
    if (squared_length(back.centre - PatchGrid::centre(x, y)) > limit) matches(x, y) = {};
  }
  return matches;
}

}  // namespace samelight
