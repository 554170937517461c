#include "samelight/match/regions.h"

#include <algorithm>

namespace samelight {
namespace {

constexpr float kMaxBend = 0.4f * kGridStep;
constexpr float kMaxSeedError = 2;
constexpr float kMaxRoundTripError = 3;

// Whether `point` is within `distance` source pixels of the warp's centre.
bool lands_near(const Warp& warp, Point point, float distance) {
  return squared_length(warp.centre - point) < distance * distance * warp.determinant();
}

bool agree(const Warp& first, const Warp& second, Point offset) {
  return lands_near(second, first.at(offset), kMaxBend) &&
         lands_near(first, second.at(-1 * offset), kMaxBend);
}

bool confirms(const Warp& seed, const Warp& warp) {
  return lands_near(warp, seed.centre, kMaxSeedError) &&
         squared_length(seed.right - warp.right) + squared_length(seed.down - warp.down) <
             0.5f * warp.determinant();
}

// Labels the region around one node and returns its evidence. An edge matches anywhere along
// itself, so patches count by how much of a corner they are.
float flood(const WarpField& warps, const PatchGrid& grid, int start_x, int start_y, int label,
            Plane<int>& labels, std::vector<Node>& pending) {
  float evidence = 0;
  labels(start_x, start_y) = label;
  pending.push_back({start_x, start_y});
  while (!pending.empty()) {
    const auto [x, y] = pending.back();
    pending.pop_back();
    evidence += (warps(x, y).score - kMatched) / (1 - kMatched) * grid(x, y).cornerness;
    for (const auto& [dx, dy] : kNeighbours) {
      if (!warps.contains(x + dx, y + dy) || labels(x + dx, y + dy) >= 0) continue;
      const ScoredWarp& next = warps(x + dx, y + dy);
      if (next.score > kMatched && agree(warps(x, y).warp, next.warp, grid_offset(dx, dy))) {
        labels(x + dx, y + dy) = label;
        pending.push_back({x + dx, y + dy});
      }
    }
  }
  return evidence;
}

}  // namespace

Regions::Regions(const WarpField& warps, const PatchGrid& grid, std::span<const Seed> seeds)
    : labels_(warps.width(), warps.height(), -1) {
  std::vector<Node> pending;
  for (int y = 0; y < warps.height(); ++y) {
    for (int x = 0; x < warps.width(); ++x) {
      if (labels_(x, y) >= 0 || warps(x, y).score <= kMatched) continue;
      scores_.push_back(flood(warps, grid, x, y, int(scores_.size()), labels_, pending));
    }
  }
  std::vector<int> votes(scores_.size());
  Plane<std::uint8_t> has_voted(warps.width(), warps.height());
  for (const Seed& seed : seeds) {
    const auto [x, y, warp] = PlantedSeed(seed, grid.level());
    if (!warps.contains(x, y) || labels_(x, y) < 0 || has_voted(x, y)) continue;
    has_voted(x, y) = confirms(warp, warps(x, y).warp);
    votes[labels_(x, y)] += has_voted(x, y);
  }
  for (std::size_t i = 0; i < scores_.size(); ++i) {
    scores_[i] = std::sqrt(scores_[i] * float(std::max(votes[i] - 1, 0)));
  }
}

float Regions::best_score() const { return scores_.empty() ? 0 : std::ranges::max(scores_); }

std::vector<std::vector<Node>> Regions::members(float min_score) const {
  std::vector<std::vector<Node>> regions(scores_.size());
  for (int y = 0; y < labels_.height(); ++y) {
    for (int x = 0; x < labels_.width(); ++x) {
      const int label = labels_(x, y);
      if (label >= 0 && scores_[label] > min_score) regions[label].push_back({x, y});
    }
  }
  std::erase_if(regions, [](const auto& nodes) { return nodes.empty(); });
  return regions;
}

WarpField Regions::keep(WarpField warps, float min_score) const {
  for (int i = 0; i < warps.size(); ++i) {
    if (labels_[i] < 0 || scores_[labels_[i]] <= min_score)
      warps[i].score = std::min(warps[i].score, ScoredWarp::kNone);
  }
  return warps;
}

WarpField drop_contradicted(WarpField warps, const WarpField& opposite) {
  for (int y = 0; y < warps.height(); ++y) {
    for (int x = 0; x < warps.width(); ++x) {
      if (warps(x, y).score <= kMatched) continue;
      const Point there = warps(x, y).warp.centre;
      const int u = PatchGrid::nearest(there.x), v = PatchGrid::nearest(there.y);
      if (!opposite.contains(u, v) || opposite(u, v).score <= kMatched) continue;
      const Warp back = opposite(u, v).warp.moved(there - PatchGrid::centre(u, v));
      // A zoomed-out target knows the way back only to within its own, larger pixels.
      const float limit =
          kMaxRoundTripError * kMaxRoundTripError * std::max(1.0f, back.determinant());
      if (squared_length(back.centre - PatchGrid::centre(x, y)) > limit) warps(x, y) = {};
    }
  }
  return warps;
}

}  // namespace samelight
