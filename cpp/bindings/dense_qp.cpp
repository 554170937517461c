// The dense QP under quadprog's interface. It is bound directly, since a Python wrapper would cost
// as much as solving a small problem.
#include "samelight/qp/dense_qp.h"

#include "bindings/arrays.h"

namespace samelight::bindings {
namespace {

constexpr py::ssize_t kVariablesWorthTheGil = 16;

Array<int> counted_from_one(const std::vector<int>& indices) {
  Array<int> result(std::ssize(indices));
  std::ranges::transform(indices, result.mutable_data(), [](int index) { return index + 1; });
  return result;
}

// The lower triangle is never read, and may hold anything.
bool is_upper_triangle_finite(const Array<double>& g) {
  return is_finite(g) || RowMajorMatrix(as_matrix(g).triangularView<Eigen::Upper>()).allFinite();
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
  require(is_upper_triangle_finite(g) && is_finite(a) && is_finite(c),
          "G, a and C must be finite.");
  require((as_vector(b).array() < std::numeric_limits<double>::infinity()).all() &&
              as_vector(b).head(equalities).allFinite(),
          "b must be finite, or -inf for an inequality.");

  const DenseQp problem{as_matrix(g), as_vector(a), as_matrix(c),
                        as_vector(b), equalities,   py::bool_(factorized)};
  const Kernels& kernels = kernels_named(kernel_name);
  const auto solve = [&] { return solve_dense_qp(problem, kernels); };
  const DenseQpSolution solution = size < kVariablesWorthTheGil ? solve() : without_gil(solve);
  require(solution.status != QpStatus::kNotPositiveDefinite, "matrix G is not positive definite");
  require(solution.status != QpStatus::kInfeasible, "constraints are inconsistent, no solution");
  require(solution.status == QpStatus::kSolved, "the problem is too ill-conditioned to solve");
  Array<int> iterations(2);
  iterations.mutable_at(0) = solution.added + 1;
  iterations.mutable_at(1) = solution.dropped;
  return py::make_tuple(to_array(solution.x), solution.objective, to_array(solution.unconstrained),
                        iterations, to_array(solution.multipliers),
                        counted_from_one(solution.active));
}

}  // namespace

void bind_dense_qp(py::module_& module) {
  module.def("solve_qp", solve_qp, "G"_a, "a"_a, "C"_a = py::none(), "b"_a = py::none(),
             "meq"_a = 0, "factorized"_a = false, py::kw_only(), "kernels"_a = py::none(),
             "Minimises x'Gx/2 - a'x subject to C'x >= b. A drop-in for quadprog.solve_qp.");
}

}  // namespace samelight::bindings
