#include "samelight/match/matcher.h"

#include <algorithm>

#include "samelight/match/color_patches.h"
#include "samelight/match/flat_areas.h"
#include "samelight/match/overlays.h"

namespace samelight {
namespace {

// Region scores. They are calibrated on unrelated pairs, and depend on the number of keypoints.
constexpr float kWorthContinuing = 2.5f;
constexpr float kWorthInheriting = 2;
constexpr float kWorthKeeping = 3.5f;
constexpr float kLinked = 5.5f;

constexpr float kMinMatchedShare = 0.01f;
constexpr int kSweeps = 3;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

struct Direction {
  const PreparedPhoto& source;
  const PreparedPhoto& target;
  std::span<const Seed> seeds;
  WarpField warps;

  void search(int level, const Kernels& kernels) {
    PatchField field(source, source.grid(level), target, kernels);
    field.inherit(warps);
    field.sweep();
    field.plant(seeds);
    for (int i = 0; i < kSweeps; ++i) field.sweep();
    warps = field.warps();
  }

  // Returns the best region's score.
  float keep_regions(int level, float min_score) {
    const Regions regions(warps, source.grid(level), seeds);
    warps = regions.keep(std::move(warps), min_score);
    return regions.best_score();
  }

  float matched_share() const {
    const auto is_matched = [](const ScoredWarp& node) { return node.score > 0; };
    return float(std::ranges::count_if(warps.pixels(), is_matched)) / float(warps.size());
  }

  bool drop_overlays(const Kernels& kernels) {
    return ignore_overlays(source, target, Regions(warps, source.grid(kFineLevel), seeds), kernels,
                           warps);
  }

  // Turns correlations into confidences, and returns the colour map that the matches imply.
  std::optional<ColorMap> settle() {
    for (ScoredWarp& node : warps.pixels()) {
      if (node.score > 0) node.score = 1 - 0.5f * (1 - node.score) / (1 - kMatched);
    }
    const std::vector<CellPair> cells = matched_cells(source, target, warps);
    if (cells.empty()) return std::nullopt;
    const ColorMap map(cells);
    grow_into_flat_areas(source, target, map, warps);
    return map;
  }

  Correspondence finish(const std::optional<ColorMap>& map, const WarpField& opposite) const {
    Correspondence result{warps, map};
    for (const ScoredWarp& node : warps.pixels())
      result.coverage += std::max(node.score, 0.0f) / float(warps.size());
    if (map) match_color_patches(source, target, *map, opposite, result.warps);
    return result;
  }
};

}  // namespace

PairMatch match_photos(const PreparedPhoto& a, const PreparedPhoto& b,
                       const MatchOptions& options) {
  const Seeds seeds = find_seeds(a.descriptors(), b.descriptors(), *options.kernels);
  Direction forward{a, b, seeds.b_from_a, {}}, backward{b, a, seeds.a_from_b, {}};
  const auto search = [&](int level) {
    forward.search(level, *options.kernels);
    backward.search(level, *options.kernels);
  };
  const auto keep_regions = [&](int level, float min_score) {
    return std::sqrt(forward.keep_regions(level, min_score) *
                     backward.keep_regions(level, min_score));
  };

  PairMatch match;
  search(kCoarseLevel);
  match.score = keep_regions(kCoarseLevel, kWorthInheriting);
  if (options.reject_early && match.score <= kWorthContinuing) return match;

  search(kFineLevel);
  WarpField checked = drop_contradicted(forward.warps, backward.warps);
  backward.warps = drop_contradicted(std::move(backward.warps), forward.warps);
  forward.warps = std::move(checked);
  const bool on_a = forward.drop_overlays(*options.kernels),
             on_b = backward.drop_overlays(*options.kernels);
  const float fine_score = keep_regions(kFineLevel, kWorthKeeping);
  // The coarse score may have been the overlay's.
  match.score = std::min((match.score + fine_score) / 2, on_a || on_b ? fine_score : kInfinity);
  match.linked = match.score > kLinked &&
                 std::max(forward.matched_share(), backward.matched_share()) > kMinMatchedShare;
  if (match.linked) {
    const auto b_from_a = forward.settle(), a_from_b = backward.settle();
    match.b_from_a = forward.finish(b_from_a, backward.warps);
    match.a_from_b = backward.finish(a_from_b, forward.warps);
  }
  return match;
}

}  // namespace samelight
