#include "samelight/qp/dense_cholesky.h"

#include <cmath>
#include <limits>

#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

constexpr int kColumnsAtOnce = 24;  // as many streams as the prefetcher follows

// On kQuads quads of rows from `row`: targets[c] -= the sum over k of sources[k] weights[k][c].
template <int kQuads>
SAMELIGHT_INLINE void subtract_products(const double* const* sources, const double* const* weights,
                                        int count, int row, double* const* targets) {
  Quad sums[4][kQuads];
  for (int c = 0; c < 4; ++c) {
    for (int i = 0; i < kQuads; ++i) sums[c][i] = quad_at(targets[c] + row + 4 * i);
  }
  for (int k = 0; k < count; ++k) {
    for (int c = 0; c < 4; ++c) {
      for (int i = 0; i < kQuads; ++i) {
        sums[c][i] -= quad_at(sources[k] + row + 4 * i) * weights[k][c];
      }
    }
  }
  for (int c = 0; c < 4; ++c) {
    for (int i = 0; i < kQuads; ++i) quad_at(targets[c] + row + 4 * i) = sums[c][i];
  }
}

}  // namespace

// Takes the earlier columns of `matrix`, weighted by the panel's rows of L, from its panel.
SAMELIGHT_INLINE void DenseCholesky::subtract_earlier(QuadMatrix& matrix, int first,
                                                      bool is_upper) {
  int* const earlier = earlier_.data();
  int found = 0;
  for (int k = 0; k < first; ++k) {
    earlier[found] = k;
    found += !is_zero_quad(lower_[k] + first);
  }
  double* const targets[] = {matrix[first], matrix[first + 1], matrix[first + 2],
                             matrix[first + 3]};
  for (int start = 0; start < found; start += kColumnsAtOnce) {
    const int count = std::min(kColumnsAtOnce, found - start);
    const double *sources[kColumnsAtOnce], *weights[kColumnsAtOnce];
    for (int k = 0; k < count; ++k) {
      sources[k] = matrix[earlier[start + k]];
      weights[k] = lower_[earlier[start + k]] + first;
    }
    const int bottom = padded(is_upper ? earlier[start + count - 1] + 1 : size_);
    int row = is_upper ? 0 : first;
    for (; row + 8 <= bottom; row += 8) subtract_products<2>(sources, weights, count, row, targets);
    if (row < bottom) subtract_products<1>(sources, weights, count, row, targets);
  }
}

// Multiplies the panel from the right by the inverse transpose of L's diagonal block.
SAMELIGHT_INLINE void DenseCholesky::divide_by_block(QuadMatrix& matrix, int first, int top,
                                                     int bottom) {
  double block[4][4], reciprocals[4];
  double* columns[4];
  for (int c = 0; c < 4; ++c) {
    for (int k = 0; k < c; ++k) block[c][k] = lower_[first + k][first + c];
    reciprocals[c] = reciprocals_[first + c];
    columns[c] = matrix[first + c];
  }
  for (int row = top; row < bottom; row += 4) {
    Quad done[4];
    for (int c = 0; c < 4; ++c) {
      done[c] = quad_at(columns[c] + row);
      for (int k = 0; k < c; ++k) done[c] -= done[k] * block[c][k];
      quad_at(columns[c] + row) = done[c] *= reciprocals[c];
    }
  }
}

// The square roots are taken last, so that each column waits only for one division.
SAMELIGHT_INLINE bool DenseCholesky::factorize_block(int first) {
  double block[4][4];
  for (int c = 0; c < 4; ++c) {
    for (int row = c; row < 4; ++row) block[c][row] = lower_[first + c][first + row];
  }
  for (int c = 0; c < 4; ++c) {
    // `work_` has P's diagonal. A pivot that is within its rounding may as well be zero.
    if (!(block[c][c] > std::numeric_limits<double>::epsilon() * work_[first + c])) return false;
    const double inverse = 1 / block[c][c];
    for (int later = c + 1; later < 4; ++later) {
      for (int row = later; row < 4; ++row) {
        block[later][row] -= block[c][row] * block[c][later] * inverse;
      }
    }
    const double reciprocal = reciprocals_[first + c] = std::sqrt(inverse);
    for (int row = 0; row < 4; ++row) {
      lower_[first + c][first + row] = row < c ? 0 : block[c][row] * reciprocal;
    }
  }
  return true;
}

SAMELIGHT_INLINE void DenseCholesky::load_column(const SparseRows& hessian, int variable) {
  const int place = places_[variable], top = place & ~3, bottom = padded(size_);
  double* const column = lower_[place];
  for (int row = top; row < bottom; row += 4) quad_at(column + row) = kZeroQuad;
  if (variable >= size_) {
    column[place] = 1;
  } else if (const SparseQuads row = hessian[variable]; held_ == 0) {
    for (int i = row.count - 1; i >= 0 && row.offsets[i] >= top; --i) {
      quad_at(column + row.offsets[i]) = quad_at(row.values + 4 * i);
    }
  } else {
    for (int i = 0; i < row.count; ++i) {
      const int* places = &places_[row.offsets[i]];
      for (int lane = 0; lane < 4; ++lane) column[places[lane]] = row.values[4 * i + lane];
    }
  }
  work_[place] = column[place];
}

bool DenseCholesky::factorize(const SparseRows& hessian, std::span<const int> last,
                              const Kernels& kernels) {
  kernels_ = &kernels, size_ = hessian.size(), held_ = int(last.size());
  const int bottom = padded(size_);
  lower_.make_room(size_);
  for (QuadBuffer* each : {&reciprocals_, &work_, &held_values_}) each->make_room(bottom);
  earlier_.resize(bottom);
  places_.assign(bottom, -1);
  for (int k = 0; k < held_; ++k) places_[last[k]] = size_ - 1 - k;
  for (int variable = 0, next = 0; variable < bottom; ++variable) {
    if (places_[variable] < 0) places_[variable] = variable < size_ ? next++ : variable;
  }
  return vectorised(kernels, [&]() SAMELIGHT_INLINED {
    for (int variable = 0; variable < bottom; ++variable) load_column(hessian, variable);
    for (int first = 0; first < bottom; first += 4) {
      subtract_earlier(lower_, first, false);
      if (!factorize_block(first)) return false;
      divide_by_block(lower_, first, first + 4, bottom);
    }
    return true;
  });
}

// With w = -L^-1 gradient, L'x = w on the free variables, and the multipliers are L(L'x - w).
void DenseCholesky::solve(const double* gradient, double* values, double* x) {
  const int bottom = padded(size_), free = size_ - held_;
  double *const w = work_.data(), *const held = held_values_.data();
  vectorised(*kernels_, [&]() SAMELIGHT_INLINED {
    for (int variable = 0; variable < bottom; ++variable)
      w[places_[variable]] = -gradient[variable];
    for (int first = 0; first < bottom; first += 4) {
      const double* columns[4];
      double negated[4];
      for (int c = 0; c < 4; ++c) {
        columns[c] = lower_[first + c];
        double value = w[first + c];
        for (int k = 0; k < c; ++k) value += columns[k][first + c] * negated[k];
        negated[c] = -(w[first + c] = value * reciprocals_[first + c]);
      }
      add_columns<4>(columns, negated, first + 4, bottom, w);
    }
    for (int row = free & ~3; row < bottom; row += 4) quad_at(held + row) = kZeroQuad;
    for (int first = bottom - 4; first >= 0; first -= 4) {
      Quad sums[4] = {kZeroQuad, kZeroQuad, kZeroQuad, kZeroQuad};
      for (int row = bottom - 4; row > first; row -= 4) {
        for (int c = 0; c < 4; ++c) sums[c] += quad_at(lower_[first + c] + row) * quad_at(w + row);
      }
      double solved[4], excess[4] = {};
      const double* columns[4];
      for (int c = 3; c >= 0; --c) {
        const int place = first + c;
        columns[c] = lower_[place];
        double rest = w[place] - total(sums[c]);
        for (int k = 3; k > c; --k) rest -= columns[c][first + k] * solved[k];
        if (place < free || place >= size_) {
          solved[c] = rest * reciprocals_[place];
        } else {
          solved[c] = values[size_ - 1 - place];
          excess[c] = columns[c][place] * solved[c] - rest;
        }
      }
      quad_at(w + first) = Quad{solved[0], solved[1], solved[2], solved[3]};
      if (held_ > 0 && first + 4 > free) add_columns<4>(columns, excess, first, bottom, held);
    }
    for (int variable = 0; variable < bottom; ++variable) x[variable] = w[places_[variable]];
    for (int k = 0; k < held_; ++k) values[k] = held[size_ - 1 - k];
  });
}

// JL' = I, panel by panel.
void DenseCholesky::invert(QuadMatrix& j) {
  const int bottom = padded(size_);
  j.make_room(size_);
  vectorised(*kernels_, [&]() SAMELIGHT_INLINED {
    for (int first = 0; first < bottom; first += 4) {
      for (int column = first; column < first + 4; ++column) {
        std::fill_n(j[column], bottom, 0.0);
        j[column][column] = 1;
      }
      subtract_earlier(j, first, true);
      divide_by_block(j, first, 0, first + 4);
    }
    for (int column = 0; held_ > 0 && column < size_; ++column) {
      double* const entries = j[column];
      std::copy_n(entries, size_, work_.data());
      for (int variable = 0; variable < size_; ++variable) {
        entries[variable] = work_[places_[variable]];
      }
    }
  });
}

}  // namespace samelight
