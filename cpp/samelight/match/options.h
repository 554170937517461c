// What a caller may tune. The bindings check the ranges. Numbers that only make sense together with
// one step's code are named at the top of that step's file.
#pragma once

namespace samelight {

struct PrepareOptions {
  // The pixels of pyramid level 0, here 320 x 240. Time and memory grow in proportion. Colour
  // curves need no more; something small in the frame may.
  int working_area = 76800;

  // Over all levels. Finding seeds takes time in the square of this. The scores in MatchOptions
  // depend on it: training/thresholds.py finds them again.
  int keypoints = 1500;

  // Each level's keypoints as a share of the level before. Above the 0.5 by which area shrinks,
  // since a zoomed-in photo can only be matched through its coarse levels.
  double keypoint_decay = 0.62;
};

// Scores are those of verify/regions.h. A pair's is the geometric mean of its two directions' best.
struct MatchOptions {
  // How many pyramid levels a seed's two keypoints may be apart. 4 is a zoom of 4, about the most
  // that a patch can follow.
  int max_level_gap = 4;

  // PatchMatch sweeps on each level. A sweep carries a warp across the whole grid in its direction,
  // so few are needed.
  int sweeps = 3;

  // Stop if few seeds have support, and after the coarse level unless the pair scores above
  // `min_coarse_score` there, or as well in a glance at the fine level. Most pairs are unrelated.
  bool reject_early = true;
  double min_coarse_score = 3.5;

  // Coarse regions above this start the fine level. It is lenient, as they are judged again there.
  double min_coarse_region_score = 2;

  // Fine regions above this are accepted. It is lower than `min_link_score`: once one region has
  // shown the photos to be related, weaker ones are likely to be right too.
  double min_fine_region_score = 3.5;

  // The mean of the coarse and fine scores that links a pair. It is strict, because a false link
  // spoils colours while a missed one is usually made up for by others.
  double min_link_score = 5.3;

  // The share of either photo that texture must match. Less gives too few colours to fit curves.
  double min_matched_share = 0.01;

  // How many nodes a match may grow into a flat area. Its warp is extrapolated, and drifts.
  int flat_reach = 8;

  // Sweeps of the search by colour for subjects that moved. The first finds their rough motion, and
  // the others follow it. With 0, subjects are not matched.
  int subject_sweeps = 3;

  // Refine only as far as colour samples need: a plainly related pair skips the coarse level, and
  // subjects are searched sparsely. A flow would be rougher, with gaps in its subjects. A wide
  // overlap in the same light is matched only from a to b, and has just a coverage the other way.
  bool only_for_samples = false;
};

}  // namespace samelight
