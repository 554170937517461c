// PatchMatch (Barnes et al. 2009) over affine warps: the best known place in the target for each
// patch of a grid. Good warps spread to their neighbours, and random search and Gauss-Newton bend
// them as they go. Coordinates in both photos are those of the grid's level.
#pragma once

#include "samelight/match/patch_aligner.h"
#include "samelight/match/random.h"
#include "samelight/match/seeds.h"

namespace samelight {

// A warp or none for each node of a grid.
using WarpField = Plane<ScoredWarp>;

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
  void inherit(const WarpField& coarser);

  // Propagation and random search, in a scan direction that changes with each call.
  void sweep();

  const WarpField& warps() const { return warps_; }

 private:
  struct Effort {
    float worth_refining;  // the score above which Gauss-Newton is tried
    int steps;
  };

  bool is_matchable(int x, int y) const { return grid_(x, y).inverse_norm > 0; }
  bool is_settled_at(int x, int y, const Warp& warp) const;
  PatchAligner aligner_for(int x, int y) const;
  void offer(PatchAligner& aligner, int x, int y, const Warp& warp, Effort effort);
  void visit(int x, int y);
  Warp perturbed(const Warp& warp, float radius);

  const PatchImage& source_;
  const PatchGrid& grid_;
  const PreparedPhoto& target_;
  const Kernels& kernels_;
  WarpField warps_;
  Plane<std::uint8_t> news_;  // a bit for each neighbour that has improved since the last visit
  int sweeps_ = 0;
  Random random_;
};

}  // namespace samelight
