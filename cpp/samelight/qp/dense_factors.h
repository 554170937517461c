// The factors of the dense Goldfarb-Idnani method. With G = LL' and the active normals N,
// L^-1 N = Q [R; 0] and J = L^-T Q. The first q columns of J answer for the multipliers; the others
// span the directions that keep the active constraints.
#pragma once

#include "samelight/qp/dense_qp.h"
#include "samelight/qp/padded_matrix.h"

namespace samelight {

class DenseFactors {
 public:
  DenseFactors(int size, const Kernels& kernels);

  // With no active constraints. False if G is not positive definite.
  bool factorize(const RowsRef& g);
  void take_inverse_factor(const RowsRef& j);

  // G^-1 a, before any constraint is aimed at.
  Eigen::VectorXd solve(const Eigen::Ref<const Eigen::VectorXd>& a);

  // Finds how x and the multipliers change for each unit of the multiplier of `normal`. Returns the
  // gain in that constraint, which is zero if its normal depends on the active ones.
  double aim();

  // Sets `primal` to the least move that raises the active constraints by what `dual` holds.
  void aim_at_active();

  // Adds the constraint last aimed at.
  void add();
  void drop(int position);

  PaddedMatrix normal, primal, dual;

 private:
  void invert_factor();

  const Kernels& kernels_;
  int size_, active_ = 0;
  bool has_j_ = false;  // it is not needed if no constraint binds
  PaddedMatrix j_, r_, d_;
};

}  // namespace samelight
