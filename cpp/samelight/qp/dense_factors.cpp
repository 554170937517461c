#include "samelight/qp/dense_factors.h"

#include <algorithm>
#include <cmath>

namespace samelight {

DenseFactors::DenseFactors(int size, const Kernels& kernels)
    : normal(size),
      primal(size),
      dual(size),
      kernels_(kernels),
      size_(size),
      j_(size, size),
      r_(size, size),
      d_(size) {}

// L borrows the place of R, of which nothing is read before it is written.
bool DenseFactors::factorize(const RowsRef& g) {
  auto& lower = r_.values;
  for (int k = 0; k < size_; ++k) {
    const int top = k & ~3;
    lower.col(k).tail(size_ - k) = g.row(k).tail(size_ - k);
    d_.vector().head(k) = -lower.row(k).head(k);
    kernels_.add_columns(r_.columns(0, k, top, size_), d_.column(), r_.column(k) + top);
    if (!(lower(k, k) > 0)) return false;
    lower.col(k).tail(size_ - k) *= 1 / std::sqrt(lower(k, k));
  }
  return true;
}

Eigen::VectorXd DenseFactors::solve(const Eigen::Ref<const Eigen::VectorXd>& a) {
  if (has_j_) return j_.values * (j_.values.transpose() * a);
  const auto lower = r_.values.triangularView<Eigen::Lower>();
  return lower.transpose().solve(lower.solve(a));
}

// J L' = I, column by column. Panels of columns leave out the zeros below J's diagonal.
void DenseFactors::invert_factor() {
  constexpr int kPanel = 32;
  has_j_ = true;
  for (int k = 0; k < size_; ++k) {
    j_.values(k, k) = 1 / r_.values(k, k);
    d_.vector().head(k) = -j_.values(k, k) * r_.values.row(k).head(k);
    for (int first = 0; first < k; first += kPanel) {
      const int end = std::min(first + kPanel, k);
      kernels_.add_columns(j_.columns(first, end - first, 0, end), &d_[first], j_.column(k));
    }
  }
}

void DenseFactors::take_inverse_factor(const RowsRef& j) {
  j_.values.triangularView<Eigen::Upper>() = j;
  has_j_ = true;
}

double DenseFactors::aim() {
  if (!has_j_) invert_factor();
  const int free = size_ - active_;
  kernels_.dot_columns(j_.columns(0, active_), normal.column(), d_.column());
  primal.vector().setZero();
  constexpr int kCachedColumns = 8;
  for (int first = active_; first < size_; first += kCachedColumns) {
    const Columns some = j_.columns(first, std::min(kCachedColumns, size_ - first));
    kernels_.dot_columns(some, normal.column(), &d_[first]);
    kernels_.add_columns(some, &d_[first], primal.column());
  }

  // R dual = d, from the last row up, four columns at a time. R's diagonal holds reciprocals.
  dual.vector().head(active_) = d_.vector().head(active_);
  for (int end = active_, top; end > 0; end = top) {
    top = (end - 1) & ~3;
    double negated[4];
    for (int k = end - 1; k >= top; --k) {
      negated[k - top] = -(dual[k] *= r_.values(k, k));
      for (int i = top; i < k; ++i) dual[i] -= r_.values(i, k) * dual[k];
    }
    kernels_.add_columns(r_.columns(top, end - top, 0, top), negated, dual.column());
  }
  const double gain = d_.vector().tail(free).squaredNorm();
  return gain > 1e-22 * d_.vector().squaredNorm() ? gain : 0;
}

// primal = J R^-T dual
void DenseFactors::aim_at_active() {
  for (int k = 0; k < active_; ++k) {
    dual[k] = (dual[k] - r_.values.col(k).head(k).dot(dual.vector().head(k))) * r_.values(k, k);
  }
  primal.vector().setZero();
  kernels_.add_columns(j_.columns(0, active_), dual.column(), primal.column());
}

// One Householder reflection I - vv'/h takes the tail of d to its first axis. J v is known already.
void DenseFactors::add() {
  const int q = active_++;
  const double length = std::copysign(d_.vector().tail(size_ - q).norm(), d_[q]);
  r_.values.col(q).head(q) = d_.vector().head(q);
  r_.values(q, q) = -1 / length;
  d_[q] += length;
  primal.vector() = (primal.vector() + length * j_.values.col(q)) * (-1 / (length * d_[q]));
  kernels_.add_outer(j_.columns(q, size_ - q), primal.column(), &d_[q]);
}

// Each later column of R moves left, and a Givens rotation removes what then lies below the
// diagonal.
void DenseFactors::drop(int position) {
  auto& r = r_.values;
  --active_;
  for (int k = position; k < active_; ++k) {
    const double upper = r(k, k + 1), lower = 1 / r(k + 1, k + 1);
    const double reciprocal = 1 / std::sqrt(upper * upper + lower * lower);
    const double cosine = upper * reciprocal, sine = lower * reciprocal;
    r.col(k).head(k) = r.col(k + 1).head(k);
    r(k, k) = reciprocal;
    for (int later = k + 2; later <= active_; ++later) {
      const double first = r(k, later), second = r(k + 1, later);
      r(k, later) = first * cosine + second * sine;
      r(k + 1, later) = second * cosine - first * sine;
    }
    kernels_.rotate_columns(j_.columns(k, 2), cosine, sine);
  }
}

}  // namespace samelight
