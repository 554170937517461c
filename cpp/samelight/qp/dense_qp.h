// Minimises x'Gx/2 - a'x subject to C'x >= b, of which the first `equalities` hold with equality.
// Dual active-set method (Goldfarb and Idnani 1983): start at the unconstrained minimum, and add
// violated constraints one by one, dropping those whose multipliers reach zero on the way.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "samelight/simd/kernels.h"

namespace samelight {

enum class QpStatus { kSolved, kInfeasible, kNotPositiveDefinite, kStalled };

struct DenseQpSolution {
  QpStatus status = QpStatus::kSolved;
  Eigen::VectorXd x;
  Eigen::VectorXd unconstrained;
  Eigen::VectorXd multipliers;  // Gx - a = C multipliers
  std::vector<int> active;
  double objective = 0;
  int added = 0;
  int dropped = 0;
};

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowsRef = Eigen::Ref<const RowMajorMatrix>;

struct DenseQp {
  RowsRef g;  // only its upper triangle is read
  Eigen::Ref<const Eigen::VectorXd> a;
  RowsRef c;
  Eigen::Ref<const Eigen::VectorXd> b;
  int equalities = 0;
  bool factorized = false;  // g holds the inverse of the upper triangular U, with G = U'U
};

DenseQpSolution solve_dense_qp(const DenseQp& problem, const Kernels& kernels = best_kernels());

}  // namespace samelight
