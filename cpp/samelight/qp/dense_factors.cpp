#include "samelight/qp/dense_factors.h"

#include <cmath>
#include <utility>

#include "samelight/simd/vectorised.h"

namespace samelight {

bool DenseFactors::factorize(const SparseRows& hessian, std::span<const int> held,
                             const Kernels& kernels) {
  kernels_ = &kernels, size_ = hessian.size(), active_ = int(held.size()), has_j_ = false;
  held_.assign(held.begin(), held.end());
  for (QuadBuffer* each : {&primal, &dual, &d_, &reciprocals_}) each->make_room(padded(size_));
  while (4 * std::ssize(all_offsets_) < size_) all_offsets_.push_back(4 * int(all_offsets_.size()));
  return cholesky_.factorize(hessian, held, kernels);
}

SparseQuads DenseFactors::unit_vector(int variable) const {
  alignas(32) static constexpr double kUnits[4][4] = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}};
  return {kUnits[variable % 4], &all_offsets_[variable / 4], 1};
}

// R takes the memory of L.
void DenseFactors::form_j() {
  has_j_ = true;
  cholesky_.invert(j_storage_);
  j_.resize(padded(size_));
  r_.resize(padded(size_));
  for (int k = 0; k < padded(size_); ++k) {
    j_[k] = j_storage_[k < size_ ? size_ - 1 - k : k];
    r_[k] = cholesky_.storage()[k];
  }
  for (int k = 0; k < active_; ++k) {
    for (int row = 0; row <= k; ++row) r_[k][row] = j_[row][held_[k]];
    reciprocals_[k] = 1 / r_[k][k];
  }
}

// d = J' vector, and primal = the sum of J's columns, each times weight_of(k, d[k]). A column is
// used while it is still in the cache, and not at all if its weight is zero, as most are in a
// sparse problem.
template <class Weight>
SAMELIGHT_INLINE void DenseFactors::project(const SparseQuads& vector, Weight weight_of) {
  const int bottom = padded(size_);
  double *const sum = primal.data(), *const d = d_.data();
  for (int row = 0; row < bottom; row += 4) quad_at(sum + row) = kZeroQuad;
  const double* columns[8];
  double weights[8];
  int waiting = 0;
  for (int first = 0; first < bottom; first += 4) {
    dot_four(vector, &j_[first], d + first);
    for (int k = first; k < first + 4; ++k) {
      columns[waiting] = j_[k];
      weights[waiting] = weight_of(k, d[k]);
      waiting += weights[waiting] != 0;
    }
    if (waiting >= 4)
      waiting -= 4, add_columns<4>(columns + waiting, weights + waiting, 0, bottom, sum);
  }
  for (int k = 0; k < waiting; ++k) add_columns<1>(columns + k, weights + k, 0, bottom, sum);
}

// dual = R^-1 dual, from the last row up.
SAMELIGHT_INLINE void DenseFactors::divide_by_r() {
  double* const values = dual.data();
  int end = active_;
  for (; end % 4; --end) {
    const double* column = r_[end - 1];
    const double negated = -(values[end - 1] *= reciprocals_[end - 1]);
    for (int row = end & ~3; row < end - 1; ++row) values[row] += column[row] * negated;
    add_columns<1>(&column, &negated, 0, end & ~3, values);
  }
  for (int first = end - 4; first >= 0; first -= 4) {
    if (is_zero_quad(values + first)) continue;
    double negated[4];
    for (int c = 3; c >= 0; --c) {
      double value = values[first + c];
      for (int k = 3; k > c; --k) value += r_[first + k][first + c] * negated[k];
      negated[c] = -(values[first + c] = value * reciprocals_[first + c]);
    }
    add_columns<4>(&r_[first], negated, 0, first, values);
  }
}

// dual = R^-T dual
SAMELIGHT_INLINE void DenseFactors::divide_by_transposed_r() {
  double* const values = dual.data();
  for (int first = 0; first < active_; first += 4) {
    alignas(32) double known[4];
    dot_four({values, all_offsets_.data(), first / 4}, &r_[first], known);
    for (int k = first; k < std::min(first + 4, active_); ++k) {
      double value = values[k] - known[k - first];
      for (int row = first; row < k; ++row) value -= r_[k][row] * values[row];
      values[k] = value * reciprocals_[k];
    }
  }
}

// With u = R^-T N'x and d = J' gradient: x = J [u; -d], and the multipliers are R^-1 (u + d).
void DenseFactors::solve(const double* gradient) {
  if (!has_j_) return cholesky_.solve(gradient, dual.data(), primal.data());
  vectorised(*kernels_, [&]() SAMELIGHT_INLINED {
    divide_by_transposed_r();
    const auto weight_of = [active = active_, u = dual.data()](int k, double d) {
      return k < active ? u[k] : -d;
    };
    project({gradient, all_offsets_.data(), padded(size_) / 4}, weight_of);
    for (int k = 0; k < active_; ++k) dual[k] += d_[k];
    divide_by_r();
  });
}

void DenseFactors::aim(const SparseQuads& normal) {
  if (!has_j_) form_j();
  vectorised(*kernels_, [&]() SAMELIGHT_INLINED {
    project(normal, [active = active_](int k, double d) { return k < active ? 0 : d; });
    const int boundary = padded(active_);
    Quad bound = kZeroQuad, free = kZeroQuad;
    for (int k = 0; k < boundary; k += 4) {
      quad_at(&dual[k]) = quad_at(&d_[k]);
      bound += quad_at(&d_[k]) * quad_at(&d_[k]);
    }
    for (int k = boundary; k < size_; k += 4) free += quad_at(&d_[k]) * quad_at(&d_[k]);
    gain_ = total(free);
    squared_length_ = gain_ + total(bound);
    for (int k = active_; k < boundary; ++k) gain_ += d_[k] * d_[k];
    divide_by_r();
  });
}

void DenseFactors::aim_at_active(int position) {
  if (!has_j_) form_j();
  primal.set_zeros(size_);
  d_.set_zeros(size_);
  std::copy_n(r_[position], position + 1, d_.data());
  gain_ = squared_length_ = 0;
}

// One Householder reflection I - vv'/h takes the tail of d to its first axis. J v is known already.
// Only the columns with a part in d change, so one of them is made the first.
void DenseFactors::add() {
  const int first = active_++, bottom = padded(size_);
  int pivot = first;
  while (d_[pivot] == 0) ++pivot;
  std::swap(j_[first], j_[pivot]);
  std::swap(d_[first], d_[pivot]);
  const double length = std::copysign(std::sqrt(gain_), d_[first]);
  vectorised(*kernels_, [&]() SAMELIGHT_INLINED {
    for (int row = 0; row < first; row += 4) quad_at(r_[first] + row) = quad_at(&d_[row]);
    reciprocals_[first] = 1 / (r_[first][first] = -length);
    d_[first] += length;
    const double scale = -1 / (length * d_[first]);
    double* const image = primal.data();
    for (int row = 0; row < bottom; row += 4) {
      quad_at(image + row) = (quad_at(image + row) + quad_at(j_[first] + row) * length) * scale;
    }
    for (int k = size_ - 1; k >= first; --k) {  // the last columns are still in the cache
      if (d_[k] != 0) add_columns<1>(&image, &d_[k], 0, bottom, j_[k]);
    }
  });
}

// Each later column of R moves left, and a Givens rotation removes what then lies below the
// diagonal.
void DenseFactors::drop(int position) {
  std::rotate(r_.begin() + position, r_.begin() + position + 1, r_.begin() + active_);
  const int last = --active_, bottom = padded(size_);
  vectorised(*kernels_, [&]() SAMELIGHT_INLINED {
    double* const* const r = r_.data();
    for (int k = position; k < last; ++k) {
      const double upper = r[k][k], lower = r[k][k + 1];
      if (upper == 0) {
        for (int column = k; column < last; ++column) std::swap(r[column][k], r[column][k + 1]);
        std::swap(d_[k], d_[k + 1]);
        std::swap(j_[k], j_[k + 1]);
        reciprocals_[k] = 1 / lower;
        continue;
      }
      const double reciprocal = reciprocals_[k] = 1 / std::sqrt(upper * upper + lower * lower);
      const double cosine = upper * reciprocal, sine = lower * reciprocal;
      const auto rotate = [cosine, sine](double* pair) SAMELIGHT_INLINED {
        const double a = pair[0], b = pair[1];
        pair[0] = a * cosine + b * sine;
        pair[1] = b * cosine + a * -sine;
      };
      for (int column = k; column < last; ++column) rotate(r[column] + k);
      rotate(&d_[k]);
      double *const left = j_[k], *const right = j_[k + 1];
      for (int row = 0; row < bottom; row += 4) {
        const Quad a = quad_at(left + row), b = quad_at(right + row);
        quad_at(left + row) = a * cosine + b * sine;
        quad_at(right + row) = b * cosine - a * sine;
      }
    }
    add_columns<1>(&j_[last], &d_[last], 0, bottom, primal.data());
    gain_ += d_[last] * d_[last];
    for (int k = 0; k < last; k += 4) quad_at(&dual[k]) = quad_at(&d_[k]);
    divide_by_r();
  });
}

}  // namespace samelight
