#include "samelight/match/patch_field.h"

#include <algorithm>
#include <utility>

namespace samelight {
namespace {

constexpr float kWorthSpreading = 0.55f;
constexpr float kWithinReach = 0.25f;  // refining seldom gains more
constexpr float kSamePlace = 0.7f;     // pixels
constexpr float kNeedsNoSearch = 0.8f;

}  // namespace

PlantedSeed::PlantedSeed(const Seed& seed, int level) {
  const float scale = level_scale(level);
  const Point source = scale * seed.source;
  x = PatchGrid::nearest(source.x);
  y = PatchGrid::nearest(source.y);
  warp = Warp{scale * seed.warp.centre, seed.warp.right, seed.warp.down}.moved(
      PatchGrid::centre(x, y) - source);
}

PatchField::PatchField(const PreparedPhoto& source, const PatchGrid& grid,
                       const PreparedPhoto& target, const Kernels& kernels)
    : source_(source.patches(grid.level())),
      grid_(grid),
      target_(target),
      kernels_(kernels),
      warps_(grid.width(), grid.height()),
      news_(grid.width(), grid.height()) {}

void PatchField::plant(std::span<const Seed> seeds) {
  for (const Seed& seed : seeds) {
    const auto [x, y, warp] = PlantedSeed(seed, grid_.level());
    if (!warps_.contains(x, y) || !is_matchable(x, y) || is_settled_at(x, y, warp)) continue;
    PatchAligner aligner = aligner_for(x, y);
    offer(aligner, x, y, warp, {.worth_refining = 0.2f, .steps = 3});
  }
}

void PatchField::inherit(const WarpField& coarser) {
  if (coarser.size() == 0) return;
  for (int y = 0; y < warps_.height(); ++y) {
    for (int x = 0; x < warps_.width(); ++x) {
      const Point below = level_scale(1) * PatchGrid::centre(x, y);
      const int parent_x = std::clamp(PatchGrid::nearest(below.x), 0, coarser.width() - 1);
      const int parent_y = std::clamp(PatchGrid::nearest(below.y), 0, coarser.height() - 1);
      const ScoredWarp& parent = coarser(parent_x, parent_y);
      if (parent.score == ScoredWarp::kNone || !is_matchable(x, y)) continue;
      Warp warp = parent.warp.moved(below - PatchGrid::centre(parent_x, parent_y));
      warp.centre = level_scale(-1) * warp.centre;
      PatchAligner aligner = aligner_for(x, y);
      offer(aligner, x, y, warp, {.worth_refining = 0.1f, .steps = 2});
    }
  }
}

void PatchField::sweep() {
  const int width = warps_.width(), height = warps_.height();
  const bool upwards = sweeps_ % 2, leftwards = (sweeps_ + 1) / 2 % 2;
  ++sweeps_;
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const int x = leftwards ? width - 1 - column : column, y = upwards ? height - 1 - row : row;
      if (news_(x, y) && is_matchable(x, y)) visit(x, y);
    }
  }
}

void PatchField::visit(int x, int y) {
  constexpr Effort kEffort{.worth_refining = 0.3f, .steps = 2};
  const unsigned news = std::exchange(news_(x, y), std::uint8_t{0});
  const ScoredWarp& node = warps_(x, y);
  const float score_before = node.score;
  std::optional<PatchAligner> aligner;
  for (int k = 0; k < 4; ++k) {
    if (!(news >> k & 1)) continue;
    const auto [dx, dy] = kNeighbours[k];
    const Warp warp = warps_(x - dx, y - dy).warp.moved(grid_offset(dx, dy));
    if (is_settled_at(x, y, warp)) continue;
    if (!aligner) aligner.emplace(source_, grid_, x, y, target_, kernels_);
    offer(*aligner, x, y, warp, kEffort);
  }
  if (node.score > std::max(score_before, kEffort.worth_refining) && node.score < kNeedsNoSearch) {
    for (float radius : {1.5f, 0.75f}) offer(*aligner, x, y, perturbed(node.warp, radius), kEffort);
  }
}

void PatchField::offer(PatchAligner& aligner, int x, int y, const Warp& warp, Effort effort) {
  ScoredWarp& node = warps_(x, y);
  ScoredWarp candidate{warp, aligner.score(warp)};
  if (candidate.score > std::max(effort.worth_refining, node.score - kWithinReach)) {
    candidate = aligner.refine(candidate, effort.steps);
  }
  if (candidate.score <= node.score) return;
  node = candidate;
  if (node.score < kWorthSpreading) return;
  for (int k = 0; k < 4; ++k) {
    const auto [dx, dy] = kNeighbours[k];
    if (news_.contains(x + dx, y + dy)) news_(x + dx, y + dy) |= std::uint8_t(1 << k);
  }
}

bool PatchField::is_settled_at(int x, int y, const Warp& warp) const {
  const ScoredWarp& node = warps_(x, y);
  return node.score > kWorthSpreading && squared_length(node.warp.centre - warp.centre) <
                                             kSamePlace * kSamePlace * node.warp.determinant();
}

PatchAligner PatchField::aligner_for(int x, int y) const {
  return {source_, grid_, x, y, target_, kernels_};
}

// Moves a warp by up to `radius` source pixels, and turns and scales it a little.
Warp PatchField::perturbed(const Warp& warp, float radius) {
  const Point shift = radius * Point{random_.symmetric(), random_.symmetric()};
  const Point turn = 0.08f * radius * Point{random_.symmetric(), random_.symmetric()};
  return {warp.at(shift), warp.step({1 + turn.x, turn.y}), warp.step({-turn.y, 1 + turn.x})};
}

}  // namespace samelight
