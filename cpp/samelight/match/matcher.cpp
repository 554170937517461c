#include "samelight/match/matcher.h"

#include <algorithm>

#include "samelight/match/flat_areas.h"
#include "samelight/match/regions.h"

namespace samelight {
namespace {

// Region scores. They are calibrated on unrelated pairs, and depend on the number of keypoints.
constexpr float kWorthContinuing = 2.5f;
constexpr float kWorthInheriting = 2;
constexpr float kWorthKeeping = 3.5f;
constexpr float kLinked = 4;

constexpr float kMinMatchedShare = 0.01f;
constexpr int kSweeps = 3;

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

  Correspondence finish() {
    for (ScoredWarp& node : warps.pixels()) {
      if (node.score > 0) node.score = 1 - 0.5f * (1 - node.score) / (1 - kMatched);
    }
    grow_into_flat_areas(source, target, warps);
    float total = 0;
    for (const ScoredWarp& node : warps.pixels()) total += std::max(node.score, 0.0f);
    const float coverage = total / float(warps.size());
    return {std::move(warps), coverage};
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
  match.score = (match.score + keep_regions(kFineLevel, kWorthKeeping)) / 2;
  match.linked = match.score > kLinked &&
                 std::max(forward.matched_share(), backward.matched_share()) > kMinMatchedShare;
  if (match.linked) {
    match.b_from_a = forward.finish();
    match.a_from_b = backward.finish();
  }
  return match;
}

}  // namespace samelight
