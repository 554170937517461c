#include "samelight/match/matcher.h"

#include <algorithm>
#include <optional>

#include "samelight/match/extend/color_patches.h"
#include "samelight/match/extend/flat_areas.h"
#include "samelight/match/verify/overlays.h"

namespace samelight {
namespace {

// The support of seeds, and how many have it.
constexpr int kPlainSupport = 6, kPlainSeeds = 40;  // unrelated photos all but never reach this
constexpr int kFairSupport = 3, kFairSeeds = 3;     // nor do linked ones fall short of this
constexpr int kSeedsForAGlance = 12;                // fair ones. One unrelated pair in 17 has them

constexpr double kFineOverCoarse = 1.7;  // a region's score, from twice the nodes and more votes
constexpr float kLeastQuickScore = 3;    // a pair that scored less never linked in a thorough try
// One small thing can look like another, as two spires do. So a match on less of its photo than
// this must score more.
constexpr float kSmallShare = 0.014f;
constexpr float kPlainShare = 2 * kSmallShare;  // the faces of two dogs match on less
constexpr double kNearly = 0.8;  // the two directions' scores seldom change places by more

// One direction gives samples enough if this share of its photo correlates, in the same light.
constexpr float kAmpleShare = 0.25f;
constexpr int kProbeStep = 3;  // nodes. A ninth of them tell that

// How hard a level is searched.
struct Effort {
  int min_support;  // of the seeds that are planted
  bool searches_at_random;
};
constexpr Effort kCoarse{kFairSupport, false}, kGlance{2, false}, kQuick{1, false};
// Where the link is in doubt, every seed is planted: the rivals that the wrong ones raise hold back
// regions that match by chance.
constexpr Effort kInDoubt{0, true};

// The matches of one photo's nodes in the other, as the steps change them.
struct Direction {
  const PreparedPhoto& source;
  const PreparedPhoto& target;
  std::vector<Seed> seeds;  // all of them, which vote for regions
  MatchField matches{};
  float score = 0;  // of its best region, on the last level

  void search(int level, std::span<const Seed> planted, int sweeps, bool at_random,
              const Kernels& kernels) {
    PatchField field(source, source.grid(level), target, kernels);
    field.inherit(matches);
    field.sweep(at_random);  // first, so that seeds which the inherited warps explain cost nothing
    field.plant(planted);
    for (int i = 0; i < sweeps; ++i) field.sweep(at_random);
    matches = std::move(field).matches();
  }

  Regions regions(int level) const { return {matches, source.grid(level), seeds}; }

  float matched_share() const {
    return float(std::ranges::count_if(matches.pixels(), &NodeMatch::is_accepted)) /
           float(std::max(matches.size(), 1));
  }

  // Whether so much correlates, in colours so alike, that the way back would add nothing. Only what
  // is of about one size counts: else one side is blurrier, and it takes both ways to cancel that.
  bool is_ample() const {
    std::vector<CellPair> cells;
    for (int y = 0; y < matches.height(); y += kProbeStep) {
      for (int x = 0; x < matches.width(); x += kProbeStep) {
        if (!matches(x, y).correlates() || matches(x, y).warp.level_shift() != 0) continue;
        if (const auto pair = cells_at(source, target, {x, y}, matches(x, y)))
          cells.push_back(*pair);
      }
    }
    return float(kProbeStep * kProbeStep * cells.size()) > kAmpleShare * float(matches.size()) &&
           ColorMap(cells).sameness_of_light() == 1;
  }

  Correspondence grown(int reach) const {
    Correspondence result{matches, matched_cells(source, target, matches), {}};
    if (result.cells.empty()) return result;
    grow_into_flat_areas(source, target, result.colors.emplace(result.cells), reach, result.matches,
                         result.cells);
    for (const NodeMatch& node : result.matches.pixels()) result.coverage += node.confidence();
    result.coverage /= float(matches.size());
    return result;
  }
};

// The mean confidence over the target, from the area that each node's warp covers there.
float coverage_of_target(const MatchField& matches, const PreparedPhoto& target) {
  float area = 0;
  for (const NodeMatch& node : matches.pixels())
    area += node.confidence() * node.warp.determinant();
  const PatchGrid& grid = target.grid(kFineLevel);
  return std::min(1.0f, area / float(std::max(grid.width() * grid.height(), 1)));
}

// One try at a pair from one set of seeds. It fills in `match`.
class Attempt {
 public:
  Attempt(const PreparedPhoto& a, const PreparedPhoto& b, const Seeds& seeds,
          const MatchOptions& options, const Kernels& kernels, PairMatch& match)
      : forward_{a, b, seeds.b_from_a()},
        backward_{b, a, seeds.a_from_b()},
        seeds_(seeds),
        options_(options),
        kernels_(kernels),
        match_(match) {}

  void search_coarse() {
    for (Direction* each : {&forward_, &backward_}) search(*each, kCoarseLevel, kCoarse);
    record("coarse search", &NodeMatch::correlates);
    match_.score = match_.coarse_score =
        accept("coarse regions", forward_.regions(kCoarseLevel), backward_.regions(kCoarseLevel),
               options_.min_coarse_region_score);
  }

  // Texture such as furrows or a shell's ribs blurs away on the coarse level. So where that shows
  // too little, the best seeds get a glance at the fine one.
  bool is_promising() const {
    if (match_.coarse_score > options_.min_coarse_score) return true;
    if (seeds_.count(kFairSupport) < kSeedsForAGlance) return false;
    return glance(forward_) || glance(backward_);
  }

  // With no coarse score, the fine one must reach twice what links a pair.
  void search_quickly() {
    search(forward_, kFineLevel, kQuick);
    is_one_way_ = forward_.is_ample();
    if (!is_one_way_) search(backward_, kFineLevel, kQuick);
    record("fine search", &NodeMatch::correlates);
    verify();
  }

  void search_fine() {
    const auto [first, second] = backward_.score > forward_.score
                                     ? std::pair(&backward_, &forward_)
                                     : std::pair(&forward_, &backward_);
    search(*first, kFineLevel, kInDoubt);
    // The better direction must come near to a link by itself.
    const double needed = 2 * options_.min_link_score - match_.coarse_score;
    const bool is_hopeless = options_.reject_early && needed > 0 &&
                             first->regions(kFineLevel).best_score() < kNearly * needed;
    if (!is_hopeless) search(*second, kFineLevel, kInDoubt);
    record("fine search", &NodeMatch::correlates);
    if (!is_hopeless) verify();
  }

  // A small match may be chance, and what an overlay left may be more of it. Those need rivals.
  bool is_plain() const { return !has_overlay_ && matched_share() > kPlainShare; }

  // Unless its seeds were spent on an overlay, behind which there may be more.
  bool is_far_from_a_link() const { return fine_score_ < kLeastQuickScore && !has_overlay_; }

  bool links() const {
    const float share = matched_share();
    const double doubt = std::max(1.0f, std::sqrt(kSmallShare / share));
    return share > options_.min_matched_share && score() > doubt * options_.min_link_score;
  }

  // Makes this try the pair's last word.
  void conclude() {
    match_.fine_score = fine_score_, match_.score = score(), match_.linked = links();
    if (match_.linked) extend();
  }

 private:
  // From its fine score, and the pair's coarse score so far.
  float score() const {
    const float mean = (match_.coarse_score + fine_score_) / 2;
    // The coarse score may have been the overlay's.
    return has_overlay_ ? std::min(mean, fine_score_) : mean;
  }

  void extend() {
    Correspondence &ahead = match_.b_from_a, &back = match_.a_from_b;
    const auto cells = [&] { return std::ssize(ahead.cells) + std::ssize(back.cells); };
    ahead = forward_.grown(options_.flat_reach), back = backward_.grown(options_.flat_reach);
    if (is_one_way_) back.coverage = coverage_of_target(ahead.matches, backward_.source);
    match_.stats.record("flat areas", cells());
    // In one light, the other cells outweigh a subject's a hundredfold.
    if (is_one_way_ || (options_.only_for_samples && match_.sameness_of_light() == 1)) return;
    const PreparedPhoto &a = forward_.source, &b = forward_.target;
    const SubjectSearch effort{options_.subject_sweeps, options_.only_for_samples ? 2 : 1};
    match_.subject_step = effort.step;
    const Holes of_a(a, ahead.matches, b), of_b(b, back.matches, a);
    const auto add_subjects = [&](const Direction& each, const Holes& here, const Holes& there,
                                  Correspondence& own) {
      if (!own.colors || effort.sweeps == 0) return;
      const SubjectMaps maps = find_subjects(each.source, each.target, *own.colors, here, there);
      match_color_patches(each.source, each.target, *own.colors, maps, effort, own.matches,
                          own.cells);
    };
    add_subjects(forward_, of_a, of_b, ahead);
    add_subjects(backward_, of_b, of_a, back);
    match_.stats.record("subjects", cells());
  }

  float matched_share() const {
    return std::max(forward_.matched_share(), backward_.matched_share());
  }

  // On a field of its own, so that the full search is the same with or without it.
  bool glance(const Direction& each) const {
    Direction afresh{each.source, each.target, each.seeds};
    afresh.search(kFineLevel, planted_in(each, kGlance), options_.sweeps,
                  kGlance.searches_at_random, kernels_);
    const float score = afresh.regions(kFineLevel).best_score();
    match_.stats.record("glance",
                        std::ranges::count_if(afresh.matches.pixels(), &NodeMatch::correlates));
    return score > kFineOverCoarse * options_.min_coarse_score;
  }

  void verify() {
    MatchField checked = drop_contradicted(forward_.matches, backward_.matches);
    backward_.matches = drop_contradicted(std::move(backward_.matches), forward_.matches);
    forward_.matches = std::move(checked);
    record("round trip", &NodeMatch::correlates);

    const auto regions_of_scene = [&](Direction& each) {
      Regions regions = each.regions(kFineLevel);
      if (each.matches.size() == 0 ||
          !ignore_overlays(each.source, each.target, regions, kernels_, each.matches))
        return regions;
      has_overlay_ = true;
      return each.regions(kFineLevel);
    };
    const Regions of_a = regions_of_scene(forward_), of_b = regions_of_scene(backward_);
    record("overlays", &NodeMatch::correlates);

    fine_score_ = accept("fine regions", of_a, of_b, options_.min_fine_region_score);
  }

  std::vector<Seed> planted_in(const Direction& each, Effort effort) const {
    return &each == &forward_ ? seeds_.b_from_a(effort.min_support)
                              : seeds_.a_from_b(effort.min_support);
  }

  void search(Direction& each, int level, Effort effort) {
    each.search(level, planted_in(each, effort), options_.sweeps, effort.searches_at_random,
                kernels_);
  }

  // Returns the pair's score.
  float accept(const char* step, const Regions& of_a, const Regions& of_b, double min_score) {
    of_a.accept(forward_.matches, float(min_score));
    of_b.accept(backward_.matches, float(min_score));
    record(step, &NodeMatch::is_accepted);
    forward_.score = of_a.best_score(), backward_.score = of_b.best_score();
    return is_one_way_ ? forward_.score : std::sqrt(forward_.score * backward_.score);
  }

  void record(const char* step, auto is_counted) {
    match_.stats.record(step, std::ranges::count_if(forward_.matches.pixels(), is_counted) +
                                  std::ranges::count_if(backward_.matches.pixels(), is_counted));
  }

  Direction forward_, backward_;
  const Seeds& seeds_;
  const MatchOptions& options_;
  const Kernels& kernels_;
  PairMatch& match_;
  float fine_score_ = 0;
  bool is_one_way_ = false, has_overlay_ = false;
};

}  // namespace

PairMatch match_photos(const PreparedPhoto& a, const PreparedPhoto& b, const MatchOptions& options,
                       const Kernels& kernels) {
  PairMatch match;
  const auto concluded = [&](Attempt& attempt) {
    attempt.conclude();
    return std::move(match);
  };
  Seeds seeds;
  std::optional<Attempt> quick;
  for (const auto kind : {&Descriptors::upright, &Descriptors::turned}) {
    seeds.add(a.descriptors().*kind, b.descriptors().*kind, options.max_level_gap, kernels);
    match.stats.record("seeds", seeds.count(kFairSupport));
    if (quick || !options.only_for_samples || seeds.count(kPlainSupport) < kPlainSeeds) continue;
    quick.emplace(a, b, seeds, options, kernels, match).search_quickly();
    if (quick->links() || (options.reject_early && quick->is_far_from_a_link()))
      return concluded(*quick);
  }
  if (options.reject_early && seeds.count(kFairSupport) < kFairSeeds) return match;

  Attempt thorough(a, b, seeds, options, kernels, match);
  thorough.search_coarse();
  // The coarse score is often all that a quick try lacked.
  if (quick && quick->is_plain() && quick->links()) return concluded(*quick);
  if (options.reject_early && !thorough.is_promising()) return match;
  thorough.search_fine();
  return concluded(thorough);
}

}  // namespace samelight
