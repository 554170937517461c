// P = LL' with the variables in a given order, in panels of four columns. Products with zero are
// left out by the quad, so a diagonal or banded P costs little.
#pragma once

#include <span>

#include "samelight/qp/sparse_rows.h"

namespace samelight {

// A square column-major matrix of whole quads.
class QuadMatrix {
 public:
  void make_room(int size) {
    // Columns that lie a multiple of 512 bytes apart would compete for the same cache sets.
    stride_ = padded(size) % 64 ? padded(size) : padded(size) + 8;
    values_.make_room(stride_ * padded(size));
  }
  double* operator[](int column) { return values_.data() + column * stride_; }

 private:
  std::size_t stride_ = 0;
  QuadBuffer values_;
};

class DenseCholesky {
 public:
  // The variables `last` come last, in reverse. False if P is not positive definite.
  bool factorize(const SparseRows& hessian, std::span<const int> last, const Kernels& kernels);

  // Minimises x'Px/2 + gradient'x with the variables `last` at `values`, which are replaced by
  // their multipliers.
  void solve(const double* gradient, double* values, double* x);

  // Sets J = L^-T, whose rows are in the order of the variables and not of L.
  void invert(QuadMatrix& j);

  // L's memory, for other use once L is no longer needed.
  QuadMatrix& storage() { return lower_; }

 private:
  void load_column(const SparseRows& hessian, int variable);
  bool factorize_block(int first);
  void subtract_earlier(QuadMatrix& matrix, int first, bool is_upper);
  void divide_by_block(QuadMatrix& matrix, int first, int top, int bottom);

  const Kernels* kernels_ = nullptr;
  int size_ = 0, held_ = 0;
  std::vector<int> places_;   // of each variable in L
  std::vector<int> earlier_;  // the columns that are not zero in the rows of the current panel
  QuadMatrix lower_;
  QuadBuffer reciprocals_, work_, held_values_;
};

}  // namespace samelight
