#include "samelight/qp/box_qp.h"

#include <algorithm>

#include "samelight/qp/block_cholesky.h"
#include "samelight/qp/conjugate_gradient.h"

namespace samelight {
namespace {

constexpr double kBoundTolerance = 1e-9;
constexpr double kMultiplierTolerance = 1e-12;

double violation(const Bounds& bounds, const Vector& x, int i) {
  return std::max(bounds.lower[i] - x[i], x[i] - bounds.upper[i]);
}

bool is_pinned(const Bounds& bounds, int i) { return bounds.lower[i] == bounds.upper[i]; }

}  // namespace

BoxQp::BoxQp(BlockMatrix hessian, std::shared_ptr<const Elimination> plan, const Kernels& kernels)
    : hessian_(std::move(hessian)),
      side_(Eigen::ArrayXi::Zero(hessian_.size())),
      x_(Vector::Zero(hessian_.size())) {
  if (plan) {
    system_ = std::make_unique<BlockCholesky>(hessian_, std::move(plan), kernels);
  } else {
    system_ = std::make_unique<ConjugateGradient>(hessian_);
  }
}

BoxQpSolution BoxQp::solve(const Vector& linear, const Bounds& bounds, int max_bulk_rounds) {
  const Problem problem{linear, bounds};
  for (int i = 0; i < side_.size(); ++i) {
    if (is_pinned(bounds, i)) side_[i] = 1;
    if (std::isinf(side_[i] > 0 ? bounds.lower[i] : bounds.upper[i])) side_[i] = 0;
  }
  BoxQpSolution solution;
  minimise_over_free(problem);
  solution.bulk_rounds = run_bulk_rounds(problem, max_bulk_rounds);

  // The dual method starts where no multiplier is negative. The set only shrinks, so this ends.
  for (std::vector<int> loose; !(loose = needlessly_held(problem)).empty();) {
    side_(loose) = 0;
    minimise_over_free(problem);
  }
  const int step_limit = 20 * hessian_.size();  // only rounding could make the method cycle
  for (std::vector<int> outside; !(outside = violated(problem)).empty();) {
    if (solution.dual_steps > step_limit) break;
    const auto by_violation = [&](int i) { return violation(bounds, x_, i); };
    solution.dual_steps += enforce(problem, std::ranges::max(outside, {}, by_violation));
  }

  solution.x = x_.cwiseMax(bounds.lower).cwiseMin(bounds.upper);
  if (solution.dual_steps > 0) gradient_ = hessian_ * solution.x - linear;
  const double scale = std::max(linear.lpNorm<Eigen::Infinity>(), 1e-300);
  for (int i = 0; i < side_.size(); ++i) {
    if (is_pinned(bounds, i)) continue;
    const double unexplained = side_[i] ? -side_[i] * gradient_[i] : std::abs(gradient_[i]);
    solution.kkt_residual = std::max(solution.kkt_residual, unexplained / scale);
  }
  return solution;
}

void BoxQp::minimise_over_free(const Problem& problem) {
  const Mask held = side_ != 0;
  const Vector at_bounds =
      held.select((side_ > 0).select(problem.bounds.lower, problem.bounds.upper), 0);
  Vector rest = problem.linear;
  if (!at_bounds.isZero(0)) rest -= hessian_ * at_bounds;
  const Vector solved = system_->solve(held, held.select(0, rest), held.select(0, x_));
  if (!solved.allFinite()) throw NotPositiveDefinite();
  x_ = held.select(at_bounds, solved);
  gradient_ = hessian_ * x_ - problem.linear;
}

std::vector<int> BoxQp::violated(const Problem& problem) const {
  std::vector<int> found;
  for (int i = 0; i < side_.size(); ++i) {
    if (!side_[i] && violation(problem.bounds, x_, i) > kBoundTolerance) found.push_back(i);
  }
  return found;
}

std::vector<int> BoxQp::needlessly_held(const Problem& problem) const {
  const double tolerance = kMultiplierTolerance * problem.linear.lpNorm<Eigen::Infinity>();
  std::vector<int> found;
  for (int i = 0; i < side_.size(); ++i) {
    if (side_[i] * gradient_[i] < -tolerance && !is_pinned(problem.bounds, i)) found.push_back(i);
  }
  return found;
}

int BoxQp::run_bulk_rounds(const Problem& problem, int max_rounds) {
  constexpr int kPatience = 3;
  std::size_t fewest_changes = side_.size() + 1;
  for (int round = 0, last_gain = 0;; ++round) {
    const std::vector<int> outside = violated(problem), loose = needlessly_held(problem);
    const std::size_t changes = outside.size() + loose.size();
    if (changes < fewest_changes) {
      fewest_changes = changes;
      last_gain = round;
    }
    if (changes == 0 || round >= max_rounds || round - last_gain >= kPatience) return round;
    for (int i : outside) side_[i] = x_[i] < problem.bounds.lower[i] ? 1 : -1;
    side_(loose) = 0;
    minimise_over_free(problem);
  }
}

// Raises the multiplier of the variable's violated bound until the bound holds, freeing each held
// variable whose own multiplier reaches zero first. Returns the number of steps.
int BoxQp::enforce(const Problem& problem, int variable) {
  const int side = x_[variable] < problem.bounds.lower[variable] ? 1 : -1;
  const double bound = (side > 0 ? problem.bounds.lower : problem.bounds.upper)[variable];
  const Vector push = side * Vector::Unit(x_.size(), variable);
  for (int steps = 1;; ++steps) {
    const Vector direction = system_->solve(side_ != 0, push, Vector::Zero(x_.size()));
    const Vector response = hessian_ * direction;
    double length = (bound - x_[variable]) / direction[variable];
    int blocking = -1;
    for (int i = 0; i < side_.size(); ++i) {
      if (side_[i] * response[i] >= 0 || is_pinned(problem.bounds, i)) continue;
      const double until_zero = std::max(0.0, -gradient_[i] / response[i]);
      if (until_zero < length) {
        length = until_zero;
        blocking = i;
      }
    }
    x_ += length * direction;
    gradient_ += length * response;
    if (blocking < 0) {
      side_[variable] = side;
      x_[variable] = bound;
      return steps;
    }
    side_[blocking] = 0;
  }
}

}  // namespace samelight
