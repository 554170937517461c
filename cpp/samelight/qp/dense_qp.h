// Minimises x'Gx/2 - a'x subject to C'x >= b, of which the first `equalities` hold with equality.
// Dual active-set method (Goldfarb and Idnani 1983): start at the unconstrained minimum, and add
// violated constraints one by one, dropping those whose multipliers reach zero on the way.
#pragma once

#include <Eigen/Core>
#include <vector>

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

using MatrixRef = Eigen::Ref<const Eigen::MatrixXd>;
using VectorRef = Eigen::Ref<const Eigen::VectorXd>;

// Only the lower triangle of G is read.
DenseQpSolution solve_dense_qp(const MatrixRef& g, const VectorRef& a, const MatrixRef& c,
                               const VectorRef& b, int equalities = 0);

}  // namespace samelight
