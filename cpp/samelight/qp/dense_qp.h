// Minimises x'Px/2 + q'x subject to lb <= x <= ub and l <= Ax <= u, for a positive definite P.
// Dual active-set method (Goldfarb and Idnani 1983): start at the minimum on some active
// constraints, and add violated ones one by one, dropping those whose multipliers reach zero on the
// way. The factors and the active set survive a change of q or of the limits, and memory survives a
// change of problem.
#pragma once

#include <span>

#include "samelight/qp/constraint_search.h"
#include "samelight/qp/dense_factors.h"

namespace samelight {

enum class QpStatus { kSolved, kInfeasible, kNotConvex, kIterationLimit, kInaccurate };

struct QpOptions {
  double tolerance = 0;     // the gap by which a constraint may be missed, besides rounding
  int max_iterations = -1;  // constraints added and dropped. Negative: 100 times the problem's size
  // Take the most violated of all constraints in each iteration, as quadprog does. It is slower.
  bool reads_all_rows = false;
};

class DenseQp {
 public:
  // P must be symmetric. q starts at zero, and there are no limits. False if a matrix is not
  // finite.
  bool set_up(const RowsRef& p, const RowsRef& a, const Kernels& kernels = best_kernels());

  // To be asked for and written before any solve. The limits are those on x, then those on Ax, and
  // are never NaN.
  std::span<double> linear() { return {linear_.data(), std::size_t(constraints_.variables)}; }
  std::span<double> lower() { return has_new_limits_ = true, std::span(constraints_.lower); }
  std::span<double> upper() { return has_new_limits_ = true, std::span(constraints_.upper); }
  int constraints() const { return constraints_.size(); }

  QpStatus solve(const QpOptions& options = {});

  // Of the last solve. Px + q is the sum of the active normals, each times its multiplier.
  std::span<const double> x() const { return {x_.data(), std::size_t(constraints_.variables)}; }
  std::span<const int> active() const { return active_; }
  std::span<const double> multipliers() const { return {multipliers_.data(), active_.size()}; }
  double objective = 0, primal_residual = 0, dual_residual = 0;
  int added = 0, dropped = 0;

 private:
  bool survey_limits(double tolerance);
  bool factorize();
  QpStatus run(QpOptions options);
  int next_to_enforce(const QpOptions& options);
  void choose_sides();
  void move_to_minimum();
  void drop_wrong_signs();
  bool enforce(int constraint, double tolerance);
  bool is_implied(int constraint, double limit, double tolerance) const;
  void move(double step);
  void release_implied();
  void drop(int position);
  double measure();
  double rounding_in_limits() const;

  SparseQuads normal(int constraint) const;
  double gap_of(int constraint) const;
  double active_limit(int position) const;

  const Kernels* kernels_ = nullptr;
  SparseRows hessian_;
  Constraints constraints_;
  QuadBuffer linear_, diagonal_;

  bool is_factorized_ = false, has_new_limits_ = true;
  int next_equality_ = 0;
  DenseFactors factors_;
  ConstraintSearch search_;
  std::vector<int> active_;
  std::vector<int> implied_;  // these hold for as long as no active constraint is dropped
  // By position in `active_`. A side is 1 at a lower limit, -1 at an upper one and 0 for an
  // equality, so a side times its multiplier is never negative.
  QuadBuffer sides_, multipliers_;
  QuadBuffer x_, products_, weights_;
  std::vector<int> positions_;  // of the rows among the active constraints
  QuadBuffer gradient_, gaps_;  // what is left of the optimality conditions, and of active limits
};

}  // namespace samelight
