#include "samelight/match/matcher.h"

#include <algorithm>

#include "samelight/match/extend/color_patches.h"
#include "samelight/match/extend/flat_areas.h"
#include "samelight/match/verify/overlays.h"

namespace samelight {
namespace {

// The matches of one photo's nodes in the other, as the steps change them.
struct Direction {
  const PreparedPhoto& source;
  const PreparedPhoto& target;
  std::span<const Seed> seeds;
  MatchField matches{};
  std::optional<ColorMap> colors{};

  void search(int level, int sweeps, const Kernels& kernels) {
    PatchField field(source, source.grid(level), target, kernels);
    field.inherit(matches);
    field.sweep();  // first, so that seeds which the inherited warps explain cost nothing
    field.plant(seeds);
    for (int i = 0; i < sweeps; ++i) field.sweep();
    matches = field.matches();
  }

  // Returns the best region's score.
  float accept_regions(int level, double min_score) {
    const Regions regions(matches, source.grid(level), seeds);
    regions.accept(matches, float(min_score));
    return regions.best_score();
  }

  float matched_share() const {
    return float(std::ranges::count_if(matches.pixels(), &NodeMatch::is_accepted)) /
           float(matches.size());
  }

  void grow(int reach) {
    const std::vector<CellPair> cells = matched_cells(source, target, matches);
    if (!cells.empty()) grow_into_flat_areas(source, target, colors.emplace(cells), reach, matches);
  }

  Correspondence with_subjects(const MatchField& opposite, int sweeps) const {
    Correspondence result{matches, colors};
    for (const NodeMatch& node : matches.pixels())
      result.coverage += node.confidence() / float(matches.size());
    if (colors) match_color_patches(source, target, *colors, opposite, sweeps, result.matches);
    return result;
  }
};

}  // namespace

PairMatch match_photos(const PreparedPhoto& a, const PreparedPhoto& b, const MatchOptions& options,
                       const Kernels& kernels) {
  PairMatch match;
  const Seeds seeds = find_seeds(a.descriptors(), b.descriptors(), options.max_level_gap, kernels);
  match.stats.record("seeds", std::ssize(seeds.b_from_a) + std::ssize(seeds.a_from_b));

  Direction forward{a, b, seeds.b_from_a}, backward{b, a, seeds.a_from_b};
  const auto record = [&](const char* step, auto is_counted) {
    match.stats.record(step, std::ranges::count_if(forward.matches.pixels(), is_counted) +
                                 std::ranges::count_if(backward.matches.pixels(), is_counted));
  };
  const auto search = [&](const char* step, int level) {
    for (Direction* each : {&forward, &backward}) each->search(level, options.sweeps, kernels);
    record(step, &NodeMatch::correlates);
  };
  const auto accept_regions = [&](const char* step, int level, double min_score) {
    const float best =
        forward.accept_regions(level, min_score) * backward.accept_regions(level, min_score);
    record(step, &NodeMatch::is_accepted);
    return std::sqrt(best);
  };

  search("coarse search", kCoarseLevel);
  match.score = match.coarse_score =
      accept_regions("coarse regions", kCoarseLevel, options.min_coarse_region_score);
  if (options.reject_early && match.coarse_score <= options.min_coarse_score) return match;

  search("fine search", kFineLevel);
  MatchField checked = drop_contradicted(forward.matches, backward.matches);
  backward.matches = drop_contradicted(std::move(backward.matches), forward.matches);
  forward.matches = std::move(checked);
  record("round trip", &NodeMatch::correlates);

  const bool on_a = ignore_overlays(a, b, forward.seeds, kernels, forward.matches);
  const bool on_b = ignore_overlays(b, a, backward.seeds, kernels, backward.matches);
  record("overlays", &NodeMatch::correlates);

  match.fine_score = accept_regions("fine regions", kFineLevel, options.min_fine_region_score);
  match.score = (match.coarse_score + match.fine_score) / 2;
  // The coarse score may have been the overlay's.
  if (on_a || on_b) match.score = std::min(match.score, match.fine_score);
  match.linked =
      match.score > options.min_link_score &&
      std::max(forward.matched_share(), backward.matched_share()) > options.min_matched_share;
  if (!match.linked) return match;

  for (Direction* each : {&forward, &backward}) each->grow(options.flat_reach);
  record("flat areas", &NodeMatch::is_accepted);

  match.b_from_a = forward.with_subjects(backward.matches, options.subject_sweeps);
  match.a_from_b = backward.with_subjects(forward.matches, options.subject_sweeps);
  match.stats.record(
      "subjects",
      std::ranges::count_if(match.b_from_a.matches.pixels(), &NodeMatch::is_accepted) +
          std::ranges::count_if(match.a_from_b.matches.pixels(), &NodeMatch::is_accepted));
  return match;
}

}  // namespace samelight
