#include "samelight/qp/dense_qp.h"

#include <Eigen/Cholesky>
#include <cmath>
#include <limits>

namespace samelight {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kTolerance = 1e-12;  // relative to the numbers that were subtracted

// With G = LL' and the active normals N, L^-1 N = Q [R; 0] and J = L^-T Q. The first q columns of J
// answer for the multipliers; the others span the directions that keep the active constraints.
class ActiveSetFactors {
 public:
  explicit ActiveSetFactors(MatrixXd j) : j_(std::move(j)), r_(j_.rows(), j_.rows()) {}

  // Finds how x and the multipliers change for each unit of the new constraint's multiplier.
  // Returns the gain in that constraint, which is zero if its normal depends on the active ones.
  double aim(const VectorXd& normal) {
    const auto free = j_.cols() - q_;
    d_.noalias() = j_.transpose() * normal;
    primal.noalias() = j_.rightCols(free) * d_.tail(free);
    dual = r_.topLeftCorner(q_, q_).triangularView<Eigen::Upper>().solve(d_.head(q_));
    const double gain = d_.tail(free).squaredNorm();
    return gain > 1e-22 * d_.squaredNorm() ? gain : 0;
  }

  // Adds the constraint last aimed at. One Householder reflection I - vv'/h takes the tail of d to
  // its first axis, and J v is known already.
  void add() {
    const auto free = j_.cols() - q_;
    const double length = std::copysign(d_.tail(free).norm(), d_[q_]);
    r_.col(q_).head(q_) = d_.head(q_);
    r_(q_, q_) = -length;
    d_[q_] += length;
    primal = (primal + length * j_.col(q_)) / (length * d_[q_]);
    j_.rightCols(free).noalias() -= primal * d_.tail(free).transpose();
    ++q_;
  }

  void drop(Eigen::Index position) {
    --q_;
    for (auto k = position; k < q_; ++k) r_.col(k).head(k + 2) = r_.col(k + 1).head(k + 2);
    for (auto k = position; k < q_; ++k) {
      Eigen::JacobiRotation<double> rotation;
      rotation.makeGivens(r_(k, k), r_(k + 1, k));
      r_.middleCols(k, q_ - k).applyOnTheLeft(k, k + 1, rotation.adjoint());
      j_.applyOnTheRight(k, k + 1, rotation);
    }
  }

  VectorXd primal, dual;

 private:
  MatrixXd j_, r_;
  VectorXd d_;
  Eigen::Index q_ = 0;
};

class Solver {
 public:
  Solver(MatrixXd j, const MatrixRef& c, const VectorRef& b, int equalities, DenseQpSolution& state)
      : factors_(std::move(j)),
        c_(c),
        b_(b),
        equalities_(equalities),
        norms_(c.colwise().norm()),
        is_active_(c.cols()),
        state_(state) {}

  QpStatus run() {
    const auto limit = 100 * (c_.rows() + c_.cols());
    for (int p; (p = most_violated()) >= 0;) {
      if (state_.added > limit) return QpStatus::kStalled;
      if (!enforce(p)) return QpStatus::kInfeasible;
    }
    return QpStatus::kSolved;
  }

 private:
  int most_violated() {
    slacks_.noalias() = c_.transpose() * state_.x;
    slacks_ -= b_;
    largest_x_ = std::max(largest_x_, state_.x.norm());
    int worst = -1;
    double worst_distance = 0;
    for (int i = 0; i < c_.cols(); ++i) {
      const double violation = i < equalities_ ? std::abs(slacks_[i]) : -slacks_[i];
      const double noise = kTolerance * (norms_[i] * largest_x_ + std::abs(b_[i]));
      if (is_active_[i] || !(violation > noise) || violation <= worst_distance * norms_[i])
        continue;
      worst = i;
      worst_distance = violation / norms_[i];
    }
    return worst;
  }

  bool enforce(int p) {
    // An equality that is exceeded is approached from above, with a negative multiplier.
    const double sign = slacks_[p] > 0 ? -1 : 1;
    double violation = std::abs(slacks_[p]);
    std::vector<int>& active = state_.active;
    normal_ = c_.col(p);
    while (true) {
      const double gain = factors_.aim(normal_);
      double step = gain > 0 ? violation / gain : kInfinity;
      int blocking = -1;
      for (int k = 0; k < int(active.size()); ++k) {
        const double rate = sign * factors_.dual[k];
        if (active[k] >= equalities_ && rate > 0 && state_.multipliers[active[k]] < step * rate) {
          step = state_.multipliers[active[k]] / rate;
          blocking = k;
        }
      }
      if (!std::isfinite(step)) return false;
      if (gain > 0) state_.x += sign * step * factors_.primal;
      violation -= step * gain;
      state_.multipliers[p] += sign * step;
      for (int k = 0; k < int(active.size()); ++k) {
        state_.multipliers[active[k]] -= sign * step * factors_.dual[k];
      }
      if (blocking < 0) break;
      state_.multipliers[active[blocking]] = 0;
      is_active_[active[blocking]] = false;
      active.erase(active.begin() + blocking);
      factors_.drop(blocking);
      ++state_.dropped;
    }
    factors_.add();
    active.push_back(p);
    is_active_[p] = true;
    ++state_.added;
    return true;
  }

  ActiveSetFactors factors_;
  const MatrixRef& c_;
  const VectorRef& b_;
  int equalities_;
  VectorXd norms_, slacks_, normal_;
  double largest_x_ = 0;
  std::vector<bool> is_active_;
  DenseQpSolution& state_;
};

}  // namespace

DenseQpSolution solve_dense_qp(const MatrixRef& g, const VectorRef& a, const MatrixRef& c,
                               const VectorRef& b, int equalities) {
  DenseQpSolution solution;
  solution.multipliers = VectorXd::Zero(c.cols());
  const Eigen::LLT<MatrixXd> cholesky(g);
  if (cholesky.info() != Eigen::Success) {
    solution.status = QpStatus::kNotPositiveDefinite;
    solution.x = solution.unconstrained = VectorXd::Zero(a.size());
    return solution;
  }
  solution.x = solution.unconstrained = cholesky.solve(a);
  MatrixXd j = cholesky.matrixU().solve(MatrixXd::Identity(a.size(), a.size()));
  solution.status = Solver(std::move(j), c, b, equalities, solution).run();
  // At the solution x'Gx = a'x + b'multipliers.
  solution.objective = (b.dot(solution.multipliers) - a.dot(solution.x)) / 2;
  return solution;
}

}  // namespace samelight
