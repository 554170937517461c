// Finds what two photos share, in both directions. Swapping the photos swaps the results, unless
// they are `only_for_samples`.
//
//   features/  what is computed once for each photo: a pyramid, descriptors and patches
//   field/     seeds from the descriptors, and PatchMatch from the seeds, coarse and then fine
//   verify/    which parts of the field to believe, and so whether the photos are linked
//   extend/    matches by colour around those, for linked photos only
//
// color_samples.h and dense_flow.h read the result. retrieval/ predicts which pairs to try, and
// close_up.h which parts of a wide shot.
#pragma once

#include <algorithm>
#include <chrono>

#include "samelight/match/verify/color_map.h"

namespace samelight {

// The steps that ran, in order. One that ran twice has the time of both, and its last count.
class MatchStats {
 public:
  struct Step {
    std::string_view name;
    double seconds;
    std::ptrdiff_t count;  // of the seeds or nodes that it gave, in both directions
  };

  // Ends a step, which began when the one before it ended.
  void record(std::string_view name, std::ptrdiff_t count) {
    const auto now = std::chrono::steady_clock::now();
    auto step = std::ranges::find(steps_, name, &Step::name);
    if (step == steps_.end()) step = steps_.insert(step, {name, 0, 0});
    step->seconds += std::chrono::duration<double>(now - last_).count();
    step->count = count;
    last_ = now;
  }

  std::span<const Step> steps() const { return steps_; }

 private:
  std::vector<Step> steps_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

// One direction, on the fine grid.
struct Correspondence {
  MatchField matches;
  std::vector<CellPair> cells;
  std::optional<ColorMap> colors;  // none if nothing matched
  float coverage = 0;              // the mean confidence over the source photo, subjects aside
};

struct PairMatch {
  bool linked = false;
  float coarse_score = 0, fine_score = 0;
  float score = 0;                    // of both levels; what decides the link
  Correspondence b_from_a, a_from_b;  // empty unless linked; see `only_for_samples`
  int subject_step = 1;               // subjects were searched at every so many nodes, each way
  MatchStats stats;

  // That of the better direction.
  float sameness_of_light() const {
    const auto of = [](const Correspondence& each) {
      return each.colors ? each.colors->sameness_of_light() : 0;
    };
    return std::max(of(b_from_a), of(a_from_b));
  }
};

PairMatch match_photos(const PreparedPhoto& a, const PreparedPhoto& b, const MatchOptions& options,
                       const Kernels& kernels);

}  // namespace samelight
