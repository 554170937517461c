// `samelight.qp`. It is bound directly, since a Python wrapper would cost more than a small
// problem.
#include "bindings/dense_qp.h"

#include "bindings/fast_calls.h"

namespace samelight::bindings {
namespace {

constexpr double kAsymmetry = 1e-6;  // of P's largest entry: what single precision may leave

PyTypeObject* result_type;
std::array<PyObject*, 5> status_names;  // by QpStatus

[[noreturn]] void refuse(const char* name, const std::string& rule) {
  throw py::value_error(std::string(name) + " must " + rule + ".");
}

// Whatever NumPy can turn into real numbers, and SciPy's sparse matrices.
Array<double> numbers_in(py::handle given, const char* name) {
  if (!given) throw py::type_error(std::string(name) + " is missing.");
  if (py::isinstance<py::array>(given)) {
    const auto& array = *py::detail::array_proxy(given.ptr());
    constexpr int kUsable = int(py::array::c_style) | py::detail::npy_api::NPY_ARRAY_ALIGNED_;
    const auto& type = *py::detail::array_descriptor_proxy(array.descr);
    constexpr char kSwapped = std::endian::native == std::endian::little ? '>' : '<';
    if (type.type == 'd' && type.byteorder != kSwapped && (array.flags & kUsable) == kUsable) {
      return py::reinterpret_borrow<Array<double>>(given);
    }
  }
  const auto array =
      py::array::ensure(py::hasattr(given, "toarray") ? given.attr("toarray")() : given);
  const auto converted = array ? Array<double>::ensure(array) : py::array();
  if (!array || !converted) refuse(name, "be an array of real numbers");
  return converted;
}

// One number stands for all. A row or a column of a matrix will do as a vector.
Array<double> checked_vector(py::handle given, const char* name, py::ssize_t size, bool is_limit) {
  Array<double> array = numbers_in(given, name);
  const py::ssize_t axes = array.ndim(), count = axes == 1 ? array.shape()[0] : array.size();
  if (size == 0 && count > 0) refuse(name, "come with A");
  if (axes > 0 && (count != size ||
                   (axes > 1 && *std::max_element(array.shape(), array.shape() + axes) < size))) {
    refuse(name, "have " + std::to_string(size) + " entries, not the shape " +
                     std::string(py::str(array.attr("shape"))));
  }
  // A sum vectorises where a search does not. Finite values times zero are zero.
  const auto values = Vector::Map(array.data(), count);
  if (is_limit ? std::isnan(values.cwiseAbs().sum()) : (values * 0).sum() != 0) {
    refuse(name, is_limit ? "not hold NaN" : "be finite");
  }
  return array;
}

// q, l, u, lb and ub. Those that are not given stay as they are, and so do all if one is refused.
void read_vectors(std::span<const py::handle, 5> given, DenseQp& qp) {
  constexpr const char* kNames[] = {"q", "l", "u", "lb", "ub"};
  const py::ssize_t size = std::ssize(qp.x()), rows = qp.constraints() - size;
  const py::ssize_t sizes[] = {size, rows, rows, size, size}, starts[] = {0, size, size, 0, 0};
  std::optional<Array<double>> arrays[5];
  for (int i = 0; i < 5; ++i) {
    if (given[i]) arrays[i] = checked_vector(given[i], kNames[i], sizes[i], i > 0);
  }
  for (int i = 0; i < 5; ++i) {
    if (!arrays[i]) continue;
    double* target = (i == 0 ? qp.linear() : i % 2 ? qp.lower() : qp.upper()).data() + starts[i];
    const double* values = arrays[i]->data();
    arrays[i]->ndim() ? std::copy_n(values, sizes[i], target)
                      : std::fill_n(target, sizes[i], *values);
  }
}

// Two rows and two columns at a time, which halves the reads down a column.
bool is_symmetric(const RowsRef& p) {
  const Eigen::Index size = p.rows(), even = size & ~1;
  Eigen::Array22d most = Eigen::Array22d::Zero();
  for (Eigen::Index row = 0; row < even; row += 2) {
    for (Eigen::Index column = 0; column <= row; column += 2) {
      const double *below = &p.coeffRef(row, column), *above = &p.coeffRef(column, row);
      const Eigen::Array2d first(above[0], above[size]), second(above[1], above[size + 1]);
      most.col(0) = most.col(0).max((Eigen::Array2d::Map(below) - first).abs());
      most.col(1) = most.col(1).max((Eigen::Array2d::Map(below + size) - second).abs());
    }
  }
  const double last = (p.row(size - 1).transpose() - p.col(size - 1)).cwiseAbs().maxCoeff();
  return std::max(most.maxCoeff(), last) <= kAsymmetry * p.diagonal().cwiseAbs().maxCoeff();
}

// The arguments of `solve` and of `Solver`, checked.
struct Problem {
  explicit Problem(const Call& call)
      : arguments(parameters().of(call)), p(numbers_in(arguments[0], "P")) {
    if (p.ndim() != 2 || p.shape(0) != p.shape(1) || p.shape(0) == 0)
      refuse("P", "be a square matrix");
    if (!arguments[1]) throw py::type_error("q is missing.");
    if (!arguments[2]) return;
    a = numbers_in(arguments[2], "A");
    if (a->ndim() < 1 || a->ndim() > 2 || a->shape(a->ndim() - 1) != variables()) {
      refuse("A", "have a column for each of the " + std::to_string(variables()) + " variables");
    }
    rows = a->ndim() == 2 ? a->shape(0) : 1;
    if (rows >= kMostRows) refuse("A", "have fewer than 16 million rows");
    if (rows && !arguments[3] && !arguments[4]) refuse("A", "come with l or u");
  }

  py::ssize_t variables() const { return p.shape()[0]; }

  void set_up(DenseQp& qp) const {
    const auto matrix = RowMajorMatrix::Map(a ? a->data() : nullptr, rows, variables());
    const Kernels& kernels =
        arguments[9] ? kernels_named(arguments[9].cast<std::string>()) : best_kernels();
    if (!qp.set_up(as_matrix(p), matrix, kernels)) refuse("P and A", "be finite, and under 1e150");
    if (!is_symmetric(as_matrix(p))) refuse("P", "be symmetric, with both of its triangles given");
    const py::handle vectors[] = {arguments[1], arguments[3], arguments[4], arguments[5],
                                  arguments[6]};
    read_vectors(vectors, qp);
  }

  QpOptions options() const {
    QpOptions options;
    if (arguments[7])
      options.tolerance = py::float_(py::reinterpret_borrow<py::object>(arguments[7]));
    if (!(options.tolerance >= 0 && options.tolerance < HUGE_VAL))
      refuse("tolerance", "be finite and not negative");
    if (arguments[8]) {
      const py::ssize_t most = PyNumber_AsSsize_t(arguments[8].ptr(), nullptr);
      if (PyErr_Occurred()) throw py::error_already_set();
      if (most < 0) refuse("max_iterations", "not be negative");
      options.max_iterations = int(std::min<py::ssize_t>(most, 1 << 30));
    }
    return options;
  }

  static const Parameters<10>& parameters() {
    static const Parameters<10> all(
        {"P", "q", "A", "l", "u", "lb", "ub", "tolerance", "max_iterations", "kernels"}, 7);
    return all;
  }

  static constexpr py::ssize_t kMostRows = 16'000'000;  // 100 iterations for each fit an int
  std::array<py::handle, 10> arguments;
  Array<double> p;
  std::optional<Array<double>> a;
  py::ssize_t rows = 0;
};

py::object solved(DenseQp& qp, const QpOptions& options) {
  const QpStatus status = solve(qp, options);
  const py::ssize_t size = std::ssize(qp.x()), rows = qp.constraints() - size;
  Array<double> of_rows = new_vector(rows), of_bounds = new_vector(size);
  double *const y = of_rows.mutable_data(), *const z = of_bounds.mutable_data();
  std::fill_n(y, rows, 0.0);
  std::fill_n(z, size, 0.0);
  for (int k = 0; const int constraint : qp.active()) {
    (constraint < size ? z[constraint] : y[constraint - size]) = 0 - qp.multipliers()[k++];
  }
  py::object fields[] = {copy_of(qp.x()),
                         py::reinterpret_borrow<py::object>(status_names[int(status)]),
                         std::move(of_rows),
                         std::move(of_bounds),
                         py::float_(qp.objective),
                         py::int_(qp.added + qp.dropped),
                         py::float_(qp.primal_residual),
                         py::float_(qp.dual_residual)};
  const auto result = py::reinterpret_steal<py::object>(PyStructSequence_New(result_type));
  if (!result) throw py::error_already_set();
  for (int i = 0; py::object& field : fields)
    PyStructSequence_SetItem(result.ptr(), i++, field.release().ptr());
  return result;
}

py::object solve_once(const Call& call) {
  const Problem problem(call);
  BorrowedQp qp(problem.variables(), problem.rows);
  problem.set_up(*qp);
  return solved(*qp, problem.options());
}

struct Solver {
  DenseQp qp;
  QpOptions options;
  bool is_busy = false;
};

// The method's descriptor has checked the type, for which a cast would search again.
Solver& solver_in(PyObject* self) {
  const auto held = reinterpret_cast<py::detail::instance*>(self)->get_value_and_holder();
  if (!held.holder_constructed()) throw py::type_error("The solver was never set up.");
  return *held.value_ptr<Solver>();
}

// One call at a time, since a solve gives up the GIL and a conversion may run Python.
class Using {
 public:
  explicit Using(const Call& call) : solver(solver_in(call.self)) {
    if (std::exchange(solver.is_busy, true))
      throw std::runtime_error("The solver is in use by another thread.");
  }
  ~Using() { solver.is_busy = false; }
  Solver& solver;
};

py::object update(const Call& call) {
  static const Parameters<5> parameters({"q", "l", "u", "lb", "ub"}, 0);
  const Using in_use(call);
  read_vectors(parameters.of(call), in_use.solver.qp);
  return py::none();
}

py::object solve_again(const Call& call) {
  static const Parameters<0> parameters({}, 0);
  parameters.of(call);
  const Using in_use(call);
  return solved(in_use.solver.qp, in_use.solver.options);
}

std::unique_ptr<Solver> make_solver(const py::args& positional, const py::kwargs& named) {
  const py::tuple values = positional + py::tuple(named.attr("values")()), names(named);
  const Problem problem(
      {nullptr, &PyTuple_GET_ITEM(values.ptr(), 0), py::ssize_t(positional.size()), names.ptr()});
  auto solver = std::make_unique<Solver>();
  problem.set_up(solver->qp);
  solver->options = problem.options();
  return solver;
}

constexpr char kResultDoc[] = R"(What a solve found. Each field has its own docstring.

Examples
--------
>>> from samelight import qp
>>> result = qp.solve([[2]], [-6], ub=1)
>>> print(result.status, result.x.round(6), result.z.round(6))
solved [1.] [4.]
)";

PyStructSequence_Field result_fields[] = {
    {"x", "The solution, or else the last iterate."},
    {"status", "solved, infeasible, not_convex, iteration_limit or inaccurate."},
    {"y", "The rows' multipliers: positive at u, negative at l. Px + q + A'y + z = 0."},
    {"z", "The bounds' multipliers: positive at ub, negative at lb."},
    {"objective", "x'Px/2 + q'x."},
    {"iterations", "How many constraints were added and dropped."},
    {"primal_residual", "The most by which x misses a limit."},
    {"dual_residual", "The largest entry of Px + q + A'y + z, in size."},
    {nullptr, nullptr}};
PyStructSequence_Desc result_description{"samelight.qp.Result", kResultDoc, result_fields, 8};

constexpr char kSolveDoc[] =
    R"(solve(P, q, A=None, l=None, u=None, lb=None, ub=None, *, tolerance=0.0, max_iterations=None)
--

Minimises x'Px/2 + q'x subject to l <= Ax <= u and lb <= x <= ub.

Parameters
----------
P, A : arrays or sparse matrices, (n, n) and (m, n)
    P is symmetric and positive definite.
q, l, u, lb, ub : vectors, or one number for all entries
    A limit may be infinite or absent. Equal limits make an equality.
tolerance : float
    The gap by which a limit may be missed, besides rounding.
max_iterations : int
    No constraint is taken up after so many were added and dropped. By default 100 (n + m).

Returns
-------
Result
    Its `status` is "solved" only if `x` is the solution.

Raises
------
ValueError
    For wrong shapes, NaN, an infinity outside the limits, or a P that is not symmetric.

Examples
--------
>>> from samelight import qp
>>> qp.solve([[2, 0], [0, 2]], [-2, -6], A=[[1, 1]], u=[2], lb=0).x.round(6)
array([0., 2.])
)";

constexpr char kSolverDoc[] =
    R"(Solver(P, q, A=None, l=None, u=None, lb=None, ub=None, *, tolerance=0.0, max_iterations=None)

A problem of `solve` whose vectors may change. It copies its arguments, and each solve starts from
the factors and the active set of the last.

Parameters
----------
P, q, A, l, u, lb, ub, tolerance, max_iterations
    As for `solve`.

Examples
--------
>>> from samelight import qp
>>> solver = qp.Solver([[2, 0], [0, 2]], [-2, -6], lb=0, ub=2)
>>> solver.update(q=[2, -2])
>>> solver.solve().x.round(6)
array([0., 1.])
)";

constexpr char kUpdateDoc[] = R"(update($self, /, *, q=None, l=None, u=None, lb=None, ub=None)
--

Replaces the vectors that are given.

Parameters
----------
q, l, u, lb, ub : vectors, or one number for all entries

Raises
------
ValueError
    For a wrong shape, NaN, or an infinite q. None changes then.

Examples
--------
>>> from samelight import qp
>>> solver = qp.Solver([[2]], [-6], ub=1)
>>> solver.update(ub=2)
>>> solver.solve().x.round(6)
array([2.])
)";

constexpr char kSolveAgainDoc[] = R"(solve($self, /)
--

Solves the problem as it now stands.

Returns
-------
Result

Examples
--------
>>> from samelight import qp
>>> qp.Solver([[2]], [-6], ub=1).solve().status
'solved'
)";

}  // namespace

void bind_dense_qp(py::module_& module) {
  std::ranges::transform(
      std::array{"solved", "infeasible", "not_convex", "iteration_limit", "inaccurate"},
      status_names.begin(), PyUnicode_InternFromString);
  result_type = PyStructSequence_NewType(&result_description);
  module.attr("QpResult") = py::handle(reinterpret_cast<PyObject*>(result_type));
  module.attr("solve") = py::reinterpret_steal<py::object>(PyCFunction_NewEx(
      fast_method<solve_once>("solve", kSolveDoc), nullptr, module.attr("__name__").ptr()));

  py::class_<Solver> solver(module, "Solver", kSolverDoc, py::is_final());
  solver.def(py::init(&make_solver));
  for (PyMethodDef* method : {fast_method<update>("update", kUpdateDoc),
                              fast_method<solve_again>("solve", kSolveAgainDoc)}) {
    auto* type = reinterpret_cast<PyTypeObject*>(solver.ptr());
    solver.attr(method->ml_name) =
        py::reinterpret_steal<py::object>(PyDescr_NewMethod(type, method));
  }
}

}  // namespace samelight::bindings
