#include "bindings/arrays.h"
#include "samelight/graph/laplacian.h"
#include "samelight/graph/neighbours.h"
#include "samelight/graph/parts.h"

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

Array<double> sum_at(const Array<std::int64_t>& indices, const Array<double>& values, int count) {
  const py::ssize_t axes = indices.ndim();
  require(
      values.ndim() >= axes && std::equal(indices.shape(), indices.shape() + axes, values.shape()),
      "the values' leading axes must be those of the indices");
  require(count >= 0 && count < 1 << 24, "the count is out of range");
  require(std::ranges::all_of(elements(indices), [&](auto i) { return i >= 0 && i < count; }),
          "an index is out of range");
  std::vector<py::ssize_t> shape{count};
  shape.insert(shape.end(), values.shape() + axes, values.shape() + values.ndim());
  Array<double> totals(shape);
  const py::ssize_t size = count ? totals.size() / count : 0;
  double* sums = totals.mutable_data();
  std::fill_n(sums, totals.size(), 0.0);
  for (const double* value = values.data(); const std::int64_t index : elements(indices)) {
    for (py::ssize_t k = 0; k < size; ++k) sums[index * size + k] += *value++;
  }
  return totals;
}

Array<std::int64_t> parts(int nodes, const Array<std::int64_t>& pairs) {
  return to_indices(connected_parts(nodes, edges_of(pairs, nodes)));
}

Array<bool> spanning(int nodes, const Array<std::int64_t>& pairs) {
  const Mask joins = spanning_edges(nodes, edges_of(pairs, nodes));
  return Array<bool>(joins.size(), joins.data());
}

Neighbours make_neighbours(int nodes, const Array<std::int64_t>& pairs,
                           const Array<double>& weights) {
  const std::vector<Edge> edges = edges_of(pairs, nodes);
  require_finite(weights, "the weights", {std::ssize(edges)});
  return {nodes, edges, elements(weights)};
}

Array<double> shared_by(const Neighbours& graph, const Array<std::int64_t>& pairs) {
  const std::vector<Edge> edges = edges_of(pairs, graph.nodes());
  Array<double> totals(std::ssize(edges));
  std::ranges::transform(edges, totals.mutable_data(),
                         [&](const Edge& edge) { return graph.shared_by(edge); });
  return totals;
}

Array<double> widest_paths(const Neighbours& graph, int source) {
  require(source >= 0 && source < graph.nodes(), "there is no such node");
  return Array<double>(graph.nodes(), graph.widest_paths(source).data());
}

}  // namespace

void bind_graph(py::module_& module) {
  module.def("solve_laplacian", laplacian, "edges"_a, "weights"_a, "anchors"_a, "b"_a);
  module.def("sum_at", sum_at, "indices"_a, "values"_a, "count"_a);
  module.def("connected_parts", parts, "nodes"_a, "edges"_a);
  module.def("spanning_edges", spanning, "nodes"_a, "edges"_a);
  // Methods take a reference: through a member pointer, pybind11 would accept None as `self`.
  py::classh<Neighbours>(module, "Neighbours")
      .def(py::init(&make_neighbours), "nodes"_a, "edges"_a, "weights"_a)
      .def("shared_by", shared_by, "pairs"_a)
      .def("widest_paths", widest_paths, "source"_a)
      .def("local_order", [](const Neighbours& graph) { return to_indices(graph.local_order()); })
      .def("leaders", [](const Neighbours& graph) { return to_indices(graph.leaders()); });
}

}  // namespace samelight::bindings
