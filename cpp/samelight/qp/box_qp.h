// Minimises x'Hx/2 - b'x subject to lower <= x <= upper, for H block-sparse and positive definite.
//
// Goldfarb and Idnani's dual method (1983). Bounds are always independent and feasible, so it needs
// no QR factor. Bulk rounds, which change many bounds at once but can cycle, do most of the work
// first. The factor and the active set survive between calls: a small change to b costs little
// more than one back-substitution.
#pragma once

#include "samelight/qp/elimination.h"
#include "samelight/qp/free_system.h"
#include "samelight/simd/kernels.h"

namespace samelight {

struct Bounds {
  Vector lower, upper;
};

struct BoxQpSolution {
  Vector x;
  int bulk_rounds = 0;
  int dual_steps = 0;
  double kkt_residual = 0;  // the largest gradient that no bound explains, relative to b
};

class BoxQp {
 public:
  // Without a plan, conjugate gradients take the place of the factor.
  BoxQp(BlockMatrix hessian, std::shared_ptr<const Elimination> plan, const Kernels& kernels);
  BoxQp(const BoxQp&) = delete;

  // With no bulk rounds this is the plain method of Goldfarb and Idnani.
  BoxQpSolution solve(const Vector& linear, const Bounds& bounds, int max_bulk_rounds);

 private:
  struct Problem {
    const Vector& linear;
    const Bounds& bounds;
  };

  void minimise_over_free(const Problem& problem);
  std::vector<int> violated(const Problem& problem) const;
  std::vector<int> needlessly_held(const Problem& problem) const;
  int run_bulk_rounds(const Problem& problem, int max_rounds);
  int enforce(const Problem& problem, int variable);

  BlockMatrix hessian_;
  std::unique_ptr<FreeSystem> system_;
  Eigen::ArrayXi side_;  // +1 held at the lower bound, -1 at the upper, 0 free
  Vector x_, gradient_;  // side * gradient is a bound's multiplier
};

}  // namespace samelight
