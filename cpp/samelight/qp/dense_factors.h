// The factors of the dense Goldfarb-Idnani method. With P = LL' and the active normals N,
// L^-1 N = Q [R; 0] and J = L^-T Q. The first columns of J answer for the multipliers; the others
// span the directions that keep the active constraints.
//
// If the active constraints are bounds on the last variables of L, Q only reverses the columns. So
// a start from any set of bounds costs no more than one from none, and L alone serves until that
// changes.
#pragma once

#include "samelight/qp/dense_cholesky.h"

namespace samelight {

class DenseFactors {
 public:
  // With the bounds on the variables `held` active. False if P is not positive definite.
  bool factorize(const SparseRows& hessian, std::span<const int> held, const Kernels& kernels);

  // Sets `primal` to the x that minimises x'Px/2 + gradient'x with N'x at what `dual` holds, and
  // `dual` to its multipliers.
  void solve(const double* gradient);

  // Sets `primal` and `dual` to how x rises and the multipliers fall, for each unit of the
  // multiplier of a normal: a new one, or that of an active constraint which is then to be dropped.
  void aim(const SparseQuads& normal);
  void aim_at_active(int position);

  // How far that constraint rises. It is zero if its normal depends on the active ones.
  double gain() const { return gain_ > kDependent * squared_length_ ? gain_ : 0; }

  void add();               // the constraint aimed at
  void drop(int position);  // and keeps the aim

  SparseQuads unit_vector(int variable) const;

  QuadBuffer primal, dual;

 private:
  static constexpr double kDependent = 1e-22;  // the squared sine of an angle that is rounding

  void form_j();
  template <class Weight>
  void project(const SparseQuads& vector, Weight weight_of);
  void divide_by_r();
  void divide_by_transposed_r();

  const Kernels* kernels_ = nullptr;
  int size_ = 0, active_ = 0;
  bool has_j_ = false;
  DenseCholesky cholesky_;
  QuadMatrix j_storage_;
  std::vector<double*> j_, r_;    // their columns, which change places without a copy
  std::vector<int> held_;         // the bounds that L was made for
  std::vector<int> all_offsets_;  // those of a dense vector
  QuadBuffer reciprocals_;        // of R's diagonal
  QuadBuffer d_;                  // J' times the normal aimed at
  double gain_ = 0, squared_length_ = 0;
};

}  // namespace samelight
