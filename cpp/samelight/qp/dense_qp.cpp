#include "samelight/qp/dense_qp.h"

#include <cmath>
#include <limits>
#include <utility>

#include "samelight/qp/bound_guess.h"
#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Residuals relative to their terms. Above the first, x is refined. Above the second it is no
// solution.
constexpr double kAccurate = 2e-13, kAcceptable = 1e-7;
constexpr double kAccurateGap = 1e-11;  // absolute, for problems with large terms
constexpr int kRefinements = 4;

}  // namespace

bool DenseQp::set_up(const RowsRef& p, const RowsRef& a, const Kernels& kernels) {
  const int size = constraints_.variables = int(p.rows()), count = size + int(a.rows());
  kernels_ = &kernels, is_factorized_ = false, has_new_limits_ = true;
  if (!hessian_.assign(p, kernels) || !constraints_.rows.assign(a, kernels)) return false;
  constraints_.lower.assign(count, -kInfinity);
  constraints_.upper.assign(count, kInfinity);
  constraints_.scales.assign(count, 1);
  vectorised(kernels, [&]() SAMELIGHT_INLINED {
    double* const scales = constraints_.scales.data() + size;
    const double* const squares = constraints_.rows.squared_norms();
    for (int row = 0; row < count - size; ++row)
      scales[row] = 1 / std::sqrt(squares[row] > 0 ? squares[row] : 1);
  });
  linear_.set_zeros(size);
  for (QuadBuffer* each :
       {&diagonal_, &sides_, &multipliers_, &x_, &gradient_, &gaps_, &products_, &weights_}) {
    each->make_room(padded(size));
  }
  positions_.resize(size);
  for (int i = 0; i < size; ++i) diagonal_[i] = p(i, i);
  return true;
}

SAMELIGHT_INLINE SparseQuads DenseQp::normal(int constraint) const {
  const int row = constraint - constraints_.variables;
  return row < 0 ? factors_.unit_vector(constraint) : constraints_.rows[row];
}

SAMELIGHT_INLINE double DenseQp::active_limit(int position) const {
  return (sides_[position] < 0 ? constraints_.upper : constraints_.lower)[active_[position]];
}

double DenseQp::gap_of(int constraint) const {
  const double value = dot(normal(constraint), x_.data());
  return std::max(constraints_.lower[constraint] - value, value - constraints_.upper[constraint]);
}

// Tolerances are relative, so that the scale of a constraint does not matter. But 0 >= 1e-17 has no
// scale of its own, and a problem is only infeasible if it is so beyond the rounding of its data.
QpStatus DenseQp::solve(const QpOptions& options) {
  added = dropped = 0;
  const bool has_room = !has_new_limits_ || survey_limits(options.tolerance);
  if (!has_room || !(is_factorized_ || factorize())) {
    std::fill_n(x_.data(), constraints_.variables, std::nan(""));
    std::fill_n(multipliers_.data(), active_.size() * is_factorized_, 0.0);
    if (!is_factorized_) active_.clear();
    objective = primal_residual = dual_residual = std::nan("");
    return has_room ? QpStatus::kNotConvex : QpStatus::kInfeasible;
  }
  QpOptions given = options;
  if (given.max_iterations < 0) given.max_iterations = 100 * constraints_.size();
  QpStatus status = run(given);
  if (status == QpStatus::kInfeasible) {
    given.tolerance += rounding_in_limits();
    added = dropped = 0;
    factorize();
    has_new_limits_ = true;
    status = run(given);
  }
  // Overflow may have spoilt the factors.
  if (status == QpStatus::kInaccurate) is_factorized_ = false, has_new_limits_ = true;
  return status;
}

// False if a lower limit is above its upper one.
bool DenseQp::survey_limits(double tolerance) {
  return vectorised(*kernels_, [&]() SAMELIGHT_INLINED {
    const double *lower = constraints_.lower.data(), *upper = constraints_.upper.data();
    std::int64_t equal = 0, crossed = 0;
    for (int i = 0, count = constraints_.size(); i < count; ++i) {
      equal += lower[i] == upper[i];
      // An infinite limit on the wrong side fails too.
      crossed +=
          !(lower[i] - upper[i] <= tolerance + kAccurate * std::min(std::abs(lower[i]), 1e300));
    }
    std::int64_t bounded = 0;
    for (int i = 0, count = constraints_.variables; i < count; ++i) {
      bounded += (lower[i] > -kInfinity) | (upper[i] < kInfinity);
    }
    constraints_.has_bounds = bounded > 0, constraints_.has_equalities = equal > 0;
    return crossed == 0;
  });
}

bool DenseQp::factorize() {
  const int size = constraints_.variables;
  const double *lower = constraints_.lower.data(), *upper = constraints_.upper.data();
  active_.clear();
  implied_.clear();
  search_.reset(constraints_);
  bool has_equal_rows = false;
  for (int i = size; constraints_.has_equalities && i < constraints_.size(); ++i)
    has_equal_rows |= lower[i] == upper[i];
  if (constraints_.has_bounds) {
    x_.set_zeros(size);
    gradient_.set_zeros(size);
    // An equality among the rows moves x too far for a guess without it to be of use.
    if (!has_equal_rows) {
      std::copy_n(linear_.data(), size, gradient_.data());
      descend_within_bounds(hessian_, diagonal_.data(), constraints_, x_.data(), gradient_.data(),
                            *kernels_);
    }
    for (int i = 0; i < size; ++i) {
      const int side =
          (x_[i] == lower[i] && gradient_[i] > 0) - (x_[i] == upper[i] && gradient_[i] < 0);
      if (side == 0 && lower[i] != upper[i]) continue;
      sides_[active_.size()] = side;
      active_.push_back(i);
      search_.take(i);
    }
  }
  return is_factorized_ = factors_.factorize(hessian_, active_, *kernels_);
}

QpStatus DenseQp::run(QpOptions options) {
  const double tolerance = options.tolerance;
  const int size = constraints_.variables;
  search_.start(tolerance, options.reads_all_rows);
  release_implied();
  if (std::exchange(has_new_limits_, false)) choose_sides();
  next_equality_ = constraints_.has_equalities ? 0 : constraints_.size();
  // The first move is from zero, so nothing of an earlier solution's rounding is kept.
  x_.set_zeros(size);
  multipliers_.set_zeros(size);
  std::copy_n(linear_.data(), padded(size), gradient_.data());
  for (int k = 0; k < std::ssize(active_); ++k) gaps_[k] = active_limit(k);
  double error = kInfinity;
  for (int pass = 0; pass <= kRefinements; ++pass) {
    move_to_minimum();
    drop_wrong_signs();
    for (int worst; (worst = next_to_enforce(options)) >= 0;) {
      const bool is_out_of_steps = added + dropped >= options.max_iterations;
      if (is_out_of_steps || !enforce(worst, tolerance)) {
        measure();
        for (int i = 0; i < constraints_.size(); ++i)
          primal_residual = std::max(primal_residual, gap_of(i));
        return is_out_of_steps ? QpStatus::kIterationLimit : QpStatus::kInfeasible;
      }
    }
    const double last_error = std::exchange(error, measure());
    if (error <= kAccurate && (primal_residual <= kAccurateGap + tolerance || pass > 0)) break;
    if (error <= kAcceptable && error > last_error / 2) break;
  }
  return error <= kAcceptable ? QpStatus::kSolved : QpStatus::kInaccurate;
}

// An equality is never dropped and needs no search, so those come first.
int DenseQp::next_to_enforce(const QpOptions& options) {
  while (next_equality_ < constraints_.size() && !options.reads_all_rows) {
    const int index = next_equality_++;
    if (constraints_.lower[index] == constraints_.upper[index] && !search_.is_taken(index))
      return index;
  }
  return search_.most_violated(constraints_, x_.data(), *kernels_);
}

// The limits may have changed since these constraints became active.
void DenseQp::choose_sides() {
  for (int k = int(active_.size()) - 1; k >= 0; --k) {
    if (constraints_.lower[active_[k]] == constraints_.upper[active_[k]]) {
      sides_[k] = 0;
      continue;
    }
    if (sides_[k] == 0) sides_[k] = multipliers_[k] < 0 ? -1 : 1;
    if (std::abs(active_limit(k)) < kInfinity) continue;
    factors_.aim_at_active(k);
    drop(k);
  }
}

// A Newton step on the active constraints.
void DenseQp::move_to_minimum() {
  const int count = int(active_.size());
  std::copy_n(gaps_.data(), count, factors_.dual.data());
  factors_.solve(gradient_.data());
  for (int i = 0; i < constraints_.variables; ++i) x_[i] += factors_.primal[i];
  for (int k = 0; k < count; ++k) multipliers_[k] += factors_.dual[k];
}

// The method needs multipliers of the right sign, which a guess or an earlier problem may not give.
void DenseQp::drop_wrong_signs() {
  for (;;) {
    int worst = -1;
    double least = 0;
    for (int k = 0; k < std::ssize(active_); ++k) {
      if (sides_[k] * multipliers_[k] >= 0) continue;
      const double pull = sides_[k] * multipliers_[k] / constraints_.scales[active_[k]];
      if (pull < least) worst = k, least = pull;
    }
    if (worst < 0) return;
    const double multiplier = multipliers_[worst];
    factors_.aim_at_active(worst);
    drop(worst);
    move(-multiplier);
  }
}

// Moves until the constraint holds. False if it cannot.
bool DenseQp::enforce(int constraint, double tolerance) {
  const double lower = constraints_.lower[constraint], upper = constraints_.upper[constraint];
  const double value = dot(normal(constraint), x_.data());
  const double side = value < lower ? 1 : -1, limit = value < lower ? lower : upper;
  double gap = std::abs(limit - value), multiplier = 0;
  factors_.aim(normal(constraint));
  if (factors_.gain() == 0 && is_implied(constraint, limit, tolerance)) {
    implied_.push_back(constraint);
    search_.take(constraint);
    return true;
  }
  for (int blocking = 0; blocking >= 0;) {
    const double gain = factors_.gain();
    double step = gain > 0 ? gap / gain : kInfinity;
    blocking = -1;
    for (int k = 0, count = int(active_.size()); k < count; ++k) {
      const double rate = side * sides_[k] * factors_.dual[k];
      const double room = std::max(sides_[k] * multipliers_[k], 0.0);
      if (room < step * rate) step = room / rate, blocking = k;
    }
    if (!std::isfinite(step)) return false;
    move(side * step);
    gap = std::max(gap - step * gain, 0.0);
    multiplier += side * step;
    if (blocking >= 0) drop(blocking);
  }
  factors_.add();
  sides_[active_.size()] = lower == upper ? 0 : side;
  multipliers_[active_.size()] = multiplier;
  active_.push_back(constraint);
  search_.take(constraint);
  ++added;
  return true;
}

// Where a normal is a combination of the active ones, so is its value. Whether the constraint holds
// can then be told from the limits, whatever errors x has.
bool DenseQp::is_implied(int constraint, double limit, double tolerance) const {
  double value = 0, terms = std::abs(limit), entries = 1;
  for (int k = 0; k < std::ssize(active_); ++k) {
    value += factors_.dual[k] * active_limit(k);
    terms += std::abs(factors_.dual[k] * active_limit(k));
    entries += std::abs(factors_.dual[k]);
  }
  terms += 1e-3 * largest(x_.data(), constraints_.variables) / constraints_.scales[constraint];
  // Each limit that was summed brings its rounding, but no real gap may pass for that.
  constexpr double kMostEntries = 50;
  const double gap =
      std::max(constraints_.lower[constraint] - value, value - constraints_.upper[constraint]);
  return gap <= 1e-10 * terms + tolerance * std::min(entries, kMostEntries);
}

// Raises the multiplier of the constraint that is aimed at.
void DenseQp::move(double step) {
  vectorised(*kernels_, [&]() SAMELIGHT_INLINED {
    const double* primal = factors_.primal.data();
    if (factors_.gain() > 0) add_columns<1>(&primal, &step, 0, constraints_.variables, x_.data());
    double* const multipliers = multipliers_.data();
    const double* dual = factors_.dual.data();
    for (int k = 0, count = int(active_.size()); k < count; ++k) multipliers[k] -= step * dual[k];
  });
}

void DenseQp::release_implied() {
  for (int constraint : implied_) search_.release(constraint);
  implied_.clear();
}

void DenseQp::drop(int position) {
  search_.release(active_[position]);
  release_implied();
  for (double* values : {sides_.data(), multipliers_.data()}) {
    std::copy(values + position + 1, values + active_.size(), values + position);
  }
  active_.erase(active_.begin() + position);
  factors_.drop(position);
  ++dropped;
}

// Finds the residuals and the objective, and puts x exactly on its active bounds. Returns the
// largest residual relative to its terms, which is infinite after an overflow.
double DenseQp::measure() {
  return vectorised(*kernels_, [&]() SAMELIGHT_INLINED {
    const int size = constraints_.variables, count = int(active_.size());
    double *const x = x_.data(), *const gradient = gradient_.data();
    double *const multipliers = multipliers_.data(), *const weights = weights_.data();
    const int* const active = active_.data();
    int* const positions = positions_.data();
    double distance = 0, pull = 0, worst_gap = search_.largest_gap();
    int rows = 0;
    for (int k = 0; k < count; ++k) {
      if (sides_[k] * multipliers[k] < 0) multipliers[k] = 0;
      gaps_[k] = 0;
      if (active[k] >= size) {
        weights[rows] = -multipliers[k], positions[rows++] = k;
        continue;
      }
      distance = std::max(distance, std::abs(active_limit(k) - x[active[k]]));
      x[active[k]] = active_limit(k);
    }

    hessian_.multiply(x, size, [](int i) { return i; }, gradient);
    std::fill(gradient + size, gradient + padded(size), 0.0);
    Quad sums = kZeroQuad;
    for (int i = 0; i < size; i += 4) {
      sums += quad_at(x + i) * (quad_at(gradient + i) * 0.5 + quad_at(&linear_[i]));
      quad_at(gradient + i) += quad_at(&linear_[i]);
    }
    for (int k = 0; rows < count && k < count; ++k) {
      if (active[k] < size) gradient[active[k]] -= multipliers[k];
    }
    const auto row_at = [=](int i) { return active[positions[i]] - size; };
    constraints_.rows.multiply(x, rows, row_at, products_.data());
    constraints_.rows.add_rows(weights, rows, row_at, gradient);
    for (int i = 0; i < rows; ++i) {
      const int k = positions[i];
      const double gap = gaps_[k] = active_limit(k) - products_[i];
      worst_gap = std::max(worst_gap, std::abs(gap));
      distance = std::max(distance, std::abs(gap) * constraints_.scales[active[k]]);
      pull = std::max(pull, std::abs(weights[i]) / constraints_.scales[active[k]]);
    }
    for (int constraint : implied_) worst_gap = std::max(worst_gap, gap_of(constraint));
    objective = total(sums), primal_residual = worst_gap, dual_residual = largest(gradient, size);
    if (!std::isfinite(objective)) return kInfinity;
    const double length = std::max(largest(x, size), search_.least_terms());
    for (int i = 0; i < size; ++i) weights[i] = diagonal_[i] * x[i];
    std::fill(weights + size, weights + padded(size), 0.0);
    const double terms = std::max({largest(linear_.data(), size), largest(weights, size), pull});
    constexpr double kTiny = std::numeric_limits<double>::min();
    return std::max(dual_residual / (terms + kTiny), distance / (length + kTiny));
  });
}

// What rounding may have left in a limit that was computed as a difference.
double DenseQp::rounding_in_limits() const {
  constexpr double kUlps = 4 * std::numeric_limits<double>::epsilon();
  constexpr double kLeast = 1.5e-15;  // quadprog overlooks as much, at any scale
  constexpr double kMost = 1e-11;     // a huge entry stands for infinity, and sets no scale
  double most = 0;
  for (const auto* limits : {&constraints_.lower, &constraints_.upper}) {
    for (double limit : *limits) most = std::max(most, std::isfinite(limit) ? std::abs(limit) : 0);
  }
  return std::clamp(kUlps * most, kLeast, kMost);
}

}  // namespace samelight
