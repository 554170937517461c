// PatchMatch (Barnes et al. 2009) over affine warps: the best known place in the target for each
// patch of a grid. Good warps spread to their neighbours, and random search and Gauss-Newton bend
// them as they go. Coordinates in both photos are those of the grid's level.
#pragma once

#include "samelight/match/field/patch_aligner.h"
#include "samelight/match/field/random.h"
#include "samelight/match/field/seeds.h"

namespace samelight {

// A seed as the warp of its nearest node on one level. That node may be outside the grid.
struct PlantedSeed {
  PlantedSeed(const Seed& seed, int level);

  int x, y;
  Warp warp;
};

class PatchField {
 public:
  PatchField(const PreparedPhoto& source, const PatchGrid& grid, const PreparedPhoto& target,
             const Kernels& kernels);

  void plant(std::span<const Seed> seeds);

  // Starts from the warps of the next coarser level.
  void inherit(const MatchField& coarser);

  // Propagation, in a scan direction that changes with each call. Random search costs half as much
  // again, and finds a few more of the hardest patches.
  void sweep(bool searches_at_random);

  MatchField matches() && { return std::move(matches_); }

 private:
  struct Effort {
    float worth_refining;  // the correlation above which Gauss-Newton is tried
    int steps;
  };
  // A seed's warp is rough, so it gets more steps. An inherited one was verified, so it gets the
  // benefit of the doubt. Those of neighbours are the most numerous, and must earn their cost.
  static constexpr Effort kForSeeds{0.2f, 3}, kForInherited{0.1f, 2}, kForNeighbours{0.3f, 2};

  bool is_matchable(int x, int y) const { return grid_(x, y).inverse_norm > 0; }
  bool is_settled_at(int x, int y, const Warp& warp) const;
  PatchAligner aligner_for(int x, int y) const { return {source_, grid_, x, y, target_, kernels_}; }
  void offer(PatchAligner& aligner, int x, int y, const Warp& warp, Effort effort);
  void visit(int x, int y, bool searches_at_random);
  Warp perturbed(const Warp& warp, float radius);

  const PatchImage& source_;
  const PatchGrid& grid_;
  const PreparedPhoto& target_;
  const Kernels& kernels_;
  MatchField matches_;
  Plane<std::uint8_t> improved_neighbours_;  // a bit for each, since the last visit
  int sweeps_ = 0;
  Random random_;
};

}  // namespace samelight
