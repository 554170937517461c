#include "samelight/qp/dense_qp.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "samelight/qp/constraint_search.h"
#include "samelight/qp/dense_factors.h"

namespace samelight {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

class Solver {
 public:
  Solver(const DenseQp& problem, double allowance, DenseFactors& factors, const Kernels& kernels,
         DenseQpSolution& state)
      : problem_(problem),
        factors_(factors),
        search_(problem, allowance, kernels),
        state_(state),
        allowance_(allowance) {}

  QpStatus run() {
    // A long way from the unconstrained minimum leaves rounding errors in x. Taking them out may
    // show that more constraints are violated.
    constexpr int kPasses = 3;
    const double start = state_.x.norm();
    auto steps_left = 100 * (problem_.a.size() + problem_.b.size());
    for (int pass = 0; pass < kPasses; ++pass) {
      for (int p; (p = search_.take_most_violated(state_.x)) >= 0;) {
        if (--steps_left < 0) return QpStatus::kStalled;
        if (!enforce(p)) return QpStatus::kInfeasible;
      }
      if (start <= 1e3 * state_.x.norm()) break;
      return_to_active();
    }
    return state_.x.allFinite() ? QpStatus::kSolved : QpStatus::kStalled;
  }

 private:
  // Moves until constraint p holds. False if it cannot.
  bool enforce(int p) {
    std::vector<int>& active = state_.active;
    Eigen::VectorXd& multipliers = state_.multipliers;
    factors_.normal.vector() = problem_.c.col(p);
    const double slack = factors_.normal.vector().dot(state_.x) - problem_.b[p];
    // An equality that is exceeded is approached from above, with a negative multiplier.
    const double sign = slack > 0 && p < problem_.equalities ? -1 : 1;
    double violation = std::abs(slack), gain = factors_.aim();
    if (gain == 0 && is_implied(p)) {
      implied_.push_back(p);
      return true;
    }
    for (;; gain = factors_.aim()) {
      double step = gain > 0 ? violation / gain : kInfinity;
      int blocking = -1;
      for (int k = 0; k < int(active.size()); ++k) {
        const double rate = sign * factors_.dual[k], room = std::max(multipliers[active[k]], 0.0);
        if (room < step * rate && active[k] >= problem_.equalities) {
          step = room / rate;
          blocking = k;
        }
      }
      if (!std::isfinite(step)) return false;
      if (gain > 0) state_.x += sign * step * factors_.primal.vector();
      violation = std::max(violation - step * gain, 0.0);
      multipliers[p] += sign * step;
      for (int k = 0; k < int(active.size()); ++k) {
        multipliers[active[k]] -= sign * step * factors_.dual[k];
      }
      if (blocking < 0) break;
      drop(blocking);
    }
    factors_.add();
    active.push_back(p);
    ++state_.added;
    return true;
  }

  // Where p's normal is a combination of the active ones, so is its slack. Whether it holds can
  // then be told from b, whatever errors x has.
  bool is_implied(int p) {
    double slack = -problem_.b[p], size = std::abs(slack), entries = 1;
    for (int k = 0; k < int(state_.active.size()); ++k) {
      slack += factors_.dual[k] * problem_.b[state_.active[k]];
      size += std::abs(factors_.dual[k] * problem_.b[state_.active[k]]);
      entries += std::abs(factors_.dual[k]);
    }
    size += 1e-3 * problem_.c.col(p).norm() * state_.x.norm();
    // Each entry of b that was summed brings its rounding, but no real gap may pass for that.
    constexpr double kMostEntries = 50;
    return (p < problem_.equalities ? std::abs(slack) : -slack) <=
           1e-10 * size + allowance_ * std::min(entries, kMostEntries);
  }

  void drop(int position) {
    state_.multipliers[state_.active[position]] = 0;
    search_.release(state_.active[position]);
    for (int p : std::exchange(implied_, {})) search_.release(p);
    state_.active.erase(state_.active.begin() + position);
    factors_.drop(position);
    ++state_.dropped;
  }

  void return_to_active() {
    for (int k = 0; int p : state_.active) {
      factors_.dual[k++] = problem_.b[p] - problem_.c.col(p).dot(state_.x);
    }
    factors_.aim_at_active();
    state_.x += factors_.primal.vector();
  }

  const DenseQp& problem_;
  DenseFactors& factors_;
  ConstraintSearch search_;
  DenseQpSolution& state_;
  double allowance_;
  std::vector<int> implied_;  // these hold for as long as no active constraint is dropped
};

// What rounding may have left in an entry of b that was computed as a difference.
double rounding_in(const Eigen::Ref<const Eigen::VectorXd>& b) {
  constexpr double kUlps = 4 * std::numeric_limits<double>::epsilon();
  constexpr double kLeast = 1.5e-15;  // quadprog overlooks as much, at any scale
  constexpr double kMost = 1e-11;     // a huge entry stands for infinity, and sets no scale
  const double largest = b.array().isFinite().select(b.array().abs(), 0).maxCoeff();
  return std::clamp(kUlps * largest, kLeast, kMost);
}

DenseQpSolution solve_within(double allowance, const DenseQp& problem, const Kernels& kernels) {
  DenseQpSolution solution;
  solution.x.setZero(problem.a.size());
  solution.multipliers.setZero(problem.b.size());
  DenseFactors factors(int(problem.a.size()), kernels);
  if (problem.factorized) {
    factors.take_inverse_factor(problem.g);
  } else if (!factors.factorize(problem.g)) {
    solution.status = QpStatus::kNotPositiveDefinite;
    return solution;
  }
  solution.x = solution.unconstrained = factors.solve(problem.a);
  solution.active.reserve(problem.a.size());
  solution.status = Solver(problem, allowance, factors, kernels, solution).run();
  // At the solution x'Gx = a'x + b'multipliers.
  solution.objective = -problem.a.dot(solution.x) / 2;
  for (int p : solution.active) solution.objective += problem.b[p] * solution.multipliers[p] / 2;
  return solution;
}

}  // namespace

// Tolerances are relative, so that the scale of a constraint does not matter. But 0 >= 1e-17 has no
// scale of its own, and a problem is only infeasible if it is so beyond the rounding of its data.
DenseQpSolution solve_dense_qp(const DenseQp& problem, const Kernels& kernels) {
  DenseQpSolution exact = solve_within(0, problem, kernels);
  if (exact.status != QpStatus::kInfeasible) return exact;
  return solve_within(rounding_in(problem.b), problem, kernels);
}

}  // namespace samelight
