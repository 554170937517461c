#include "samelight/qp/dense_qp.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "samelight/qp/constraint_search.h"
#include "samelight/qp/dense_factors.h"

namespace samelight {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Moves until constraint p holds. False if it cannot.
bool enforce(int p, const DenseQp& problem, DenseFactors& factors, ConstraintSearch& constraints,
             DenseQpSolution& state) {
  factors.normal.vector() = problem.c.col(p);
  const double slack = factors.normal.vector().dot(state.x) - problem.b[p];
  // An equality that is exceeded is approached from above, with a negative multiplier.
  const double sign = slack > 0 && p < problem.equalities ? -1 : 1;
  double violation = std::abs(slack);
  std::vector<int>& active = state.active;
  Eigen::VectorXd& multipliers = state.multipliers;
  while (true) {
    const double gain = factors.aim();
    double step = gain > 0 ? violation / gain : kInfinity;
    int blocking = -1;
    for (int k = 0; k < int(active.size()); ++k) {
      const double rate = sign * factors.dual[k], room = std::max(multipliers[active[k]], 0.0);
      if (room < step * rate && active[k] >= problem.equalities) {
        step = room / rate;
        blocking = k;
      }
    }
    if (!std::isfinite(step)) return false;
    if (gain > 0) state.x += sign * step * factors.primal.vector();
    violation = std::max(violation - step * gain, 0.0);
    multipliers[p] += sign * step;
    for (int k = 0; k < int(active.size()); ++k) {
      multipliers[active[k]] -= sign * step * factors.dual[k];
    }
    if (blocking < 0) break;
    multipliers[active[blocking]] = 0;
    constraints.release(active[blocking]);
    active.erase(active.begin() + blocking);
    factors.drop(blocking);
    ++state.dropped;
  }
  factors.add();
  active.push_back(p);
  ++state.added;
  return true;
}

QpStatus solve(const DenseQp& problem, const Kernels& kernels, DenseQpSolution& state) {
  DenseFactors factors(int(problem.a.size()), kernels);
  if (problem.factorized) {
    factors.take_inverse_factor(problem.g);
  } else if (!factors.factorize(problem.g)) {
    return QpStatus::kNotPositiveDefinite;
  }
  state.x = state.unconstrained = factors.solve(problem.a);
  ConstraintSearch constraints(problem, kernels);
  state.active.reserve(problem.a.size());
  for (int p; (p = constraints.take_most_violated(state.x)) >= 0;) {
    if (state.added > 100 * (problem.a.size() + problem.b.size())) return QpStatus::kStalled;
    if (!enforce(p, problem, factors, constraints, state)) return QpStatus::kInfeasible;
  }
  // At the solution x'Gx = a'x + b'multipliers.
  state.objective = -problem.a.dot(state.x) / 2;
  for (int p : state.active) state.objective += problem.b[p] * state.multipliers[p] / 2;
  return state.x.allFinite() ? QpStatus::kSolved : QpStatus::kStalled;
}

}  // namespace

DenseQpSolution solve_dense_qp(const DenseQp& problem, const Kernels& kernels) {
  DenseQpSolution solution;
  solution.x.setZero(problem.a.size());
  solution.multipliers.setZero(problem.b.size());
  solution.status = solve(problem, kernels, solution);
  return solution;
}

}  // namespace samelight
