#include <mutex>

#include "bindings/arrays.h"
#include "samelight/qp/box_qp.h"

namespace samelight::bindings {
namespace {

struct Graph {
  int nodes;
  std::vector<Edge> edges;
  std::shared_ptr<const Elimination> plan;
};

Graph make_graph(int nodes, const Array<std::int64_t>& pairs, double max_block_products) {
  Graph graph{nodes, edges_of(pairs, nodes), nullptr};
  graph.plan =
      without_gil([&] { return plan_elimination(nodes, graph.edges, max_block_products); });
  return graph;
}

// Python's blocks may be smaller than the core's. The variables that pad them stay at zero.
class PaddedBoxQp {
 public:
  PaddedBoxQp(const Graph& graph, const Array<double>& diagonal, const Array<double>& off_diagonal,
              const std::optional<std::string>& kernels)
      : nodes_(graph.nodes),
        size_(diagonal.ndim() == 3 ? diagonal.shape(1) : 1),
        qp_({graph.edges, pad_blocks(diagonal, nodes_, Block::Identity()),
             pad_blocks(off_diagonal, std::ssize(graph.edges), Block::Zero())},
            graph.plan, kernels_named(kernels)) {}

  py::tuple solve(const Array<double>& linear, const Array<double>& lower,
                  const Array<double>& upper, int max_bulk_rounds) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    require_finite(linear, "the linear term", {nodes_, size_});
    const Vector b = pad(linear, 0);
    const Bounds bounds{pad(lower, -kInfinity), pad(upper, kInfinity)};
    require((bounds.lower.array() <= bounds.upper.array()).all() &&
                bounds.lower.maxCoeff() < kInfinity && bounds.upper.minCoeff() > -kInfinity,
            "the bounds leave no room for a solution");
    const BoxQpSolution solution = without_gil([&] {
      const std::lock_guard lock(mutex_);
      return qp_.solve(b, bounds, max_bulk_rounds);
    });
    return py::make_tuple(
        to_matrix_array(RowMajorMatrix::Map(solution.x.data(), nodes_, kBlockSize).leftCols(size_)),
        py::dict("bulk_rounds"_a = solution.bulk_rounds, "dual_steps"_a = solution.dual_steps,
                 "kkt_residual"_a = solution.kkt_residual));
  }

 private:
  std::vector<Block> pad_blocks(const Array<double>& values, py::ssize_t count,
                                const Block& padding) const {
    require(size_ >= 1 && size_ <= kBlockSize, "a block has 1 to 8 variables");
    require_finite(values, "the blocks", {count, size_, size_});
    std::vector<Block> blocks(count, padding);
    for (py::ssize_t i = 0; i < count; ++i) {
      blocks[i].topLeftCorner(size_, size_) = RowMajorMatrix::Map(values.data(i), size_, size_);
    }
    return blocks;
  }

  Vector pad(const Array<double>& values, double padding) const {
    require_shape(values, "the bounds", {nodes_, size_});
    Vector padded = Vector::Constant(nodes_ * kBlockSize, padding);
    RowMajorMatrix::Map(padded.data(), nodes_, kBlockSize).leftCols(size_) = as_matrix(values);
    return padded;
  }

  py::ssize_t nodes_, size_;
  BoxQp qp_;
  std::mutex mutex_;
};

}  // namespace

void bind_qp(py::module_& module) {
  py::classh<Graph>(module, "Graph")
      .def(py::init(&make_graph), "nodes"_a, "edges"_a, "max_block_products"_a = 1e7)
      .def_property_readonly("fills_in", [](const Graph& graph) { return !graph.plan; });

  py::classh<PaddedBoxQp>(module, "BoxQp")
      .def(py::init<const Graph&, const Array<double>&, const Array<double>&,
                    const std::optional<std::string>&>(),
           "graph"_a, "diagonal"_a, "off_diagonal"_a, py::kw_only(), "kernels"_a = py::none())
      .def("solve", &PaddedBoxQp::solve, "linear"_a, "lower"_a, "upper"_a, py::kw_only(),
           "max_bulk_rounds"_a = 30);
}

}  // namespace samelight::bindings
