// The dense QP under quadprog's interface. It is bound directly, since a Python wrapper would cost
// as much as solving a small problem.
#include "bindings/dense_qp.h"

namespace samelight::bindings {
namespace {

// The lower triangle is never read, and may hold anything.
RowMajorMatrix hessian_of(const Array<double>& g, bool is_inverse_factor) {
  if (!is_inverse_factor) return as_matrix(g).selfadjointView<Eigen::Upper>();
  const auto identity = RowMajorMatrix::Identity(g.shape(0), g.shape(0));
  const RowMajorMatrix factor = as_matrix(g).triangularView<Eigen::Upper>().solve(identity);
  return factor.transpose() * factor;
}

py::tuple results_of(const DenseQp& qp, const Array<double>& unconstrained, py::ssize_t count) {
  Array<int> iterations(2), active(std::ssize(qp.active()));
  iterations.mutable_at(0) = qp.added + 1;
  iterations.mutable_at(1) = qp.dropped;
  Array<double> multipliers(count);
  std::fill_n(multipliers.mutable_data(), count, 0.0);
  for (py::ssize_t k = 0; k < active.size(); ++k) {
    const int row = qp.active()[k] - int(qp.x().size());
    multipliers.mutable_at(row) = qp.multipliers()[k];
    active.mutable_at(k) = row + 1;
  }
  return py::make_tuple(copy_of(qp.x()), qp.objective, unconstrained, iterations, multipliers,
                        active);
}

py::tuple solve_qp(const Array<double>& g, const Array<double>& a,
                   const std::optional<Array<double>>& given_c,
                   const std::optional<Array<double>>& given_b, double meq,
                   const py::object& factorized, const std::optional<std::string>& kernel_name) {
  require(g.ndim() == 2 && g.shape(0) == g.shape(1) && g.size() > 0, "G must be a square matrix.");
  const py::ssize_t size = g.shape(0);
  require(a.ndim() == 1 && a.size() == size, "G and a must have the same dimension.");
  // Without constraints there is one that always holds, 0 >= -1, and so one multiplier.
  const bool is_free = !given_c && !given_b;
  require(is_free || (given_c && given_c->ndim() == 2 && given_c->shape(0) == size),
          "G and C must have the same first dimension.");
  require(is_free || (given_b && given_b->ndim() == 1 && given_b->size() == given_c->shape(1)),
          "The number of columns of C must match the length of b.");
  const double never_binding = -1;
  const Array<double> c = is_free ? to_matrix_array(RowMajorMatrix::Zero(size, 1)) : *given_c;
  const Array<double> b = is_free ? Array<double>(1, &never_binding) : *given_b;
  require(std::isfinite(meq), "meq must be finite.");
  const int equalities = is_free ? 0 : int(std::clamp(meq, 0.0, double(b.size())));
  require((as_vector(b).array() < std::numeric_limits<double>::infinity()).all() &&
              as_vector(b).head(equalities).allFinite(),
          "b must be finite, or -inf for an inequality.");

  BorrowedQp qp(size, b.size());
  const bool is_finite_problem =
      is_finite(a) &&
      qp->set_up(hessian_of(g, py::bool_(factorized)), RowMajorMatrix(as_matrix(c).transpose()),
                 kernels_named(kernel_name));
  require(is_finite_problem, "G, a and C must be finite.");
  Vector::Map(qp->linear().data(), size) = -as_vector(a);
  const QpOptions as_quadprog{.reads_all_rows = true};
  require(solve(*qp, as_quadprog) != QpStatus::kNotConvex, "matrix G is not positive definite");
  const Array<double> unconstrained = copy_of(qp->x());
  std::copy_n(b.data(), b.size(), qp->lower().begin() + size);
  std::copy_n(b.data(), equalities, qp->upper().begin() + size);
  const QpStatus status = solve(*qp, as_quadprog);
  require(status != QpStatus::kInfeasible, "constraints are inconsistent, no solution");
  require(status == QpStatus::kSolved, "the problem is too ill-conditioned to solve");
  return results_of(*qp, unconstrained, b.size());
}

constexpr char kSolveQpDoc[] =
    R"(Minimises x'Gx/2 - a'x subject to C'x >= b. A drop-in for `quadprog.solve_qp`.

Parameters
----------
G, a : arrays, (n, n) and (n,)
    G is positive definite.
C, b : arrays, (n, m) and (m,), optional
    b may hold -inf for an inequality.
meq : int
    So many of the first constraints are equalities.
factorized : bool
    G is given as the inverse of R, where R is upper triangular and R'R is the matrix.
kernels : str, optional
    An instruction set, for tests. All give the same result.

Returns
-------
x, objective, unconstrained, iterations, multipliers, active
    As from quadprog. `active` counts the constraints from 1.

Raises
------
ValueError
    If the constraints are inconsistent, G is not positive definite, or an argument is invalid.

Examples
--------
>>> from samelight.compat import solve_qp
>>> solve_qp([[2, 0], [0, 2]], [2, 6], C=[[1], [0]], b=[2])[0].round(6)
array([2., 3.])
)";

}  // namespace

void bind_quadprog(py::module_& module) {
  module.def("solve_qp", solve_qp, "G"_a, "a"_a, "C"_a = py::none(), "b"_a = py::none(),
             "meq"_a = 0, "factorized"_a = false, py::kw_only(), "kernels"_a = py::none(),
             kSolveQpDoc);
}

}  // namespace samelight::bindings
