#include "samelight/match/field/patch_field.h"

#include <algorithm>
#include <utility>

namespace samelight {
namespace {

// Correlations.
// Just short of a match: a neighbour may do better with it.
constexpr float kWorthSpreading = 0.55f;
constexpr float kWithinReach = 0.25f;   // refining seldom gains more
constexpr float kNeedsNoSearch = 0.8f;  // such a warp is already at its peak

constexpr float kSamePlace = 0.7f;  // pixels: warps this close refine to the same peak
// Random search only has to leave a wrong peak, since the seeds have done the wide search.
constexpr float kSearchRadii[] = {1.5f, 0.75f};  // pixels
constexpr float kTurnPerPixel = 0.08f;  // moves a patch's rim by about a third of the shift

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
      matches_(grid.width(), grid.height()),
      improved_neighbours_(grid.width(), grid.height()) {}

void PatchField::plant(std::span<const Seed> seeds) {
  for (const Seed& seed : seeds) {
    const auto [x, y, warp] = PlantedSeed(seed, grid_.level());
    if (!matches_.contains(x, y) || !is_matchable(x, y) || is_settled_at(x, y, warp)) continue;
    PatchAligner aligner = aligner_for(x, y);
    offer(aligner, x, y, warp, kForSeeds);
  }
}

void PatchField::inherit(const MatchField& coarser) {
  if (coarser.size() == 0) return;
  for (const auto [x, y] : nodes_of(matches_)) {
    const Point below = level_scale(1) * PatchGrid::centre(x, y);
    const int parent_x = std::clamp(PatchGrid::nearest(below.x), 0, coarser.width() - 1);
    const int parent_y = std::clamp(PatchGrid::nearest(below.y), 0, coarser.height() - 1);
    const NodeMatch& parent = coarser(parent_x, parent_y);
    if (!parent.is_accepted() || !is_matchable(x, y)) continue;
    Warp warp = parent.warp.moved(below - PatchGrid::centre(parent_x, parent_y));
    warp.centre = level_scale(-1) * warp.centre;
    PatchAligner aligner = aligner_for(x, y);
    offer(aligner, x, y, warp, kForInherited);
  }
}

void PatchField::sweep(bool searches_at_random) {
  const int width = matches_.width(), height = matches_.height();
  const bool upwards = sweeps_ % 2, leftwards = (sweeps_ + 1) / 2 % 2;
  ++sweeps_;
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const int x = leftwards ? width - 1 - column : column, y = upwards ? height - 1 - row : row;
      if (improved_neighbours_(x, y) && is_matchable(x, y)) visit(x, y, searches_at_random);
    }
  }
}

void PatchField::visit(int x, int y, bool searches_at_random) {
  const unsigned improved = std::exchange(improved_neighbours_(x, y), std::uint8_t{0});
  const NodeMatch& node = matches_(x, y);
  const float before = node.correlation;
  std::optional<PatchAligner> aligner;
  for (int k = 0; k < 4; ++k) {
    if (!(improved >> k & 1)) continue;
    const auto [dx, dy] = kNeighbours[k];
    const Warp warp = matches_(x - dx, y - dy).warp.moved(grid_offset(dx, dy));
    if (is_settled_at(x, y, warp)) continue;
    if (!aligner) aligner.emplace(source_, grid_, x, y, target_, kernels_);
    offer(*aligner, x, y, warp, kForNeighbours);
  }
  if (searches_at_random && node.correlation > std::max(before, kForNeighbours.worth_refining) &&
      node.correlation < kNeedsNoSearch) {
    for (float radius : kSearchRadii)
      offer(*aligner, x, y, perturbed(node.warp, radius), kForNeighbours);
  }
}

void PatchField::offer(PatchAligner& aligner, int x, int y, const Warp& warp, Effort effort) {
  NodeMatch& node = matches_(x, y);
  const float worth_refining = std::max(effort.worth_refining, node.correlation - kWithinReach);
  const NodeMatch candidate = aligner.refine(warp, worth_refining, effort.steps);
  if (candidate.correlation <= node.correlation) return;
  node = candidate;
  if (node.correlation < kWorthSpreading) return;
  for (int k = 0; k < 4; ++k) {
    const auto [dx, dy] = kNeighbours[k];
    if (improved_neighbours_.contains(x + dx, y + dy))
      improved_neighbours_(x + dx, y + dy) |= std::uint8_t(1 << k);
  }
}

bool PatchField::is_settled_at(int x, int y, const Warp& warp) const {
  const NodeMatch& node = matches_(x, y);
  return node.correlation > kWorthSpreading && lands_near(node.warp, warp.centre, kSamePlace);
}

// Moves a warp by up to `radius` source pixels, and turns and scales it a little.
Warp PatchField::perturbed(const Warp& warp, float radius) {
  const Point shift = radius * Point{random_.symmetric(), random_.symmetric()};
  const Point turn = kTurnPerPixel * radius * Point{random_.symmetric(), random_.symmetric()};
  return {warp.at(shift), warp.step({1 + turn.x, turn.y}), warp.step({-turn.y, 1 + turn.x})};
}

}  // namespace samelight
