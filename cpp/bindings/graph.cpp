#include "bindings/arrays.h"
#include "samelight/graph/laplacian.h"
#include "samelight/graph/neighbours.h"

namespace samelight::bindings {
namespace {

Array<double> laplacian(const Array<std::int64_t>& pairs, const Array<double>& weights,
                        const Array<double>& anchors, const Array<double>& b) {
  require_finite(anchors, "the anchors", {kAny});
  const std::vector<Edge> edges = edges_of(pairs, anchors.size());
  require_finite(weights, "the weights", {std::ssize(edges)});
  require_finite(b, "b", {anchors.size(), kAny});
  return to_matrix_array(without_gil([&] {
    return solve_laplacian(edges, as_vector(weights), as_vector(anchors), as_matrix(b));
  }));
}

Array<std::int64_t> parts(int nodes, const Array<std::int64_t>& pairs) {
  return to_indices(connected_parts(nodes, edges_of(pairs, nodes)));
}

Array<bool> spanning(int nodes, const Array<std::int64_t>& pairs) {
  const Mask joins = spanning_edges(nodes, edges_of(pairs, nodes));
  return Array<bool>(joins.size(), joins.data());
}

struct CheckedNeighbours {
  CheckedNeighbours(int count, const Array<std::int64_t>& pairs, const Array<double>& weights)
      : nodes(count), graph(checked(count, pairs, weights)) {}

  static Neighbours checked(int count, const Array<std::int64_t>& pairs,
                            const Array<double>& weights) {
    const std::vector<Edge> edges = edges_of(pairs, count);
    require_finite(weights, "the weights", {std::ssize(edges)});
    return {count, edges, elements(weights)};
  }

  Array<double> shared_by(const Array<std::int64_t>& pairs) const {
    const std::vector<Edge> edges = edges_of(pairs, nodes);
    Array<double> totals(std::ssize(edges));
    std::ranges::transform(edges, totals.mutable_data(),
                           [&](const Edge& edge) { return graph.shared_by(edge); });
    return totals;
  }

  Array<double> widest_paths(int source) const {
    require(source >= 0 && source < nodes, "there is no such node");
    return Array<double>(nodes, graph.widest_paths(source).data());
  }

  Array<std::int64_t> local_order() const { return to_indices(graph.local_order()); }
  Array<std::int64_t> leaders() const { return to_indices(graph.leaders()); }

  int nodes;
  Neighbours graph;
};

}  // namespace

void bind_graph(py::module_& module) {
  module.def("solve_laplacian", laplacian, "edges"_a, "weights"_a, "anchors"_a, "b"_a);
  module.def("connected_parts", parts, "nodes"_a, "edges"_a);
  module.def("spanning_edges", spanning, "nodes"_a, "edges"_a);
  py::classh<CheckedNeighbours>(module, "Neighbours")
      .def(py::init<int, const Array<std::int64_t>&, const Array<double>&>(), "nodes"_a, "edges"_a,
           "weights"_a)
      .def("shared_by", &CheckedNeighbours::shared_by, "pairs"_a)
      .def("widest_paths", &CheckedNeighbours::widest_paths, "source"_a)
      .def("local_order", &CheckedNeighbours::local_order)
      .def("leaders", &CheckedNeighbours::leaders);
}

}  // namespace samelight::bindings
