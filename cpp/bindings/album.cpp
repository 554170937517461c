// The two problems of an album that follow its curves' quadratic program.
#include "bindings/arrays.h"
#include "samelight/color/field_fit.h"
#include "samelight/qp/coupled_qps.h"

namespace samelight::bindings {
namespace {

using Pair = std::array<float, 2>;  // for luma, and for chroma

template <class Row, class Value>
std::span<const Row> rows_of(const Array<Value>& array) {
  return {reinterpret_cast<const Row*>(array.data()), array.nbytes() / sizeof(Row)};
}

Array<double> coupled_qps(const Array<std::int64_t>& pairs, const Array<double>& diagonal,
                          const Array<double>& off_diagonal, const Array<double>& normals,
                          const Array<double>& offsets, const Array<bool>& is_held,
                          double tolerance, int max_sweeps) {
  constexpr int kPart = kCurveParameters, kSize = CoupledQps::kSize;
  require_finite(diagonal, "the diagonal", {kAny, kSize, kSize});
  const py::ssize_t nodes = diagonal.shape(0);
  std::vector<Edge> edges = edges_of(pairs, nodes);
  require_finite(off_diagonal, "the off-diagonal", {std::ssize(edges), 3, kPart, kPart});
  require_finite(normals, "the normals", {kAny, nodes, kSize});
  require_shape(offsets, "the offsets", {nodes, normals.shape(0)});
  require(offsets.size() > 0 && (as_vector(offsets).array() < HUGE_VAL).all(),
          "there must be offsets, each finite or -inf");
  require_shape(is_held, "is_held", {nodes});
  require(max_sweeps <= 10'000, "there are too many sweeps");
  const CoupledQps problem{std::move(edges),
                           RowMajorMatrix::Map(diagonal.data(), nodes * kSize, kSize),
                           rows_of<CoupledQps::Blocks>(off_diagonal),
                           RowMajorMatrix::Map(normals.data(), offsets.size(), kSize),
                           as_matrix(offsets),
                           elements(is_held),
                           tolerance,
                           max_sweeps};
  return to_matrix_array(without_gil([&] { return solve_coupled_qps(problem); }));
}

Lanes lanes_of(const Pair& pair) { return {pair[0], pair[1], pair[1], pair[1]}; }

std::vector<Lanes> bounds_of(const Array<double>& bounds, py::ssize_t photos, py::ssize_t levels) {
  require_finite(bounds, "the bounds", {photos, levels, 3});
  std::vector<Lanes> lanes;
  for (const auto& [luma, red, blue] : rows_of<std::array<double, 3>>(bounds)) {
    lanes.emplace_back(float(luma), float(red), float(blue), 0.0f);
  }
  return lanes;
}

Array<float> fields(const Array<std::int64_t>& pairs, const Array<float>& samples,
                    const Array<double>& stiffness, const Array<float>& places,
                    const Array<double>& lower, const Array<double>& upper,
                    const Array<double>& least_slopes, Pair value, Pair gradient,
                    Pair level_gradient, Pair outlier_scale, float max_steepening, float offset,
                    int rounds, int iterations) {
  require_finite(stiffness, "the stiffness", {kAny});
  require_shape(lower, "the bounds", {kAny, kAny, 3});
  require_shape(places, "the priors of places", {kAny, kAny, kAny, 2});
  const py::ssize_t photos = stiffness.size(), side = places.shape(1), levels = lower.shape(1);
  require_finite(places, "the priors of places", {photos, side, side, 2});
  require(std::min(side, levels) >= 2 && std::max(side, levels) <= 32 &&
              photos * side * side * levels < 1 << 30,
          "a grid has 2 to 32 nodes along each axis");
  require_finite(least_slopes, "the slopes", {photos, levels - 1});
  require(rounds <= 100 && iterations <= 10'000, "there are too many iterations");
  std::vector<Edge> edges = edges_of(pairs, photos);
  require_shape(samples, "the samples", {std::ssize(edges), kAny, sizeof(FieldSample) / 4});
  require(samples.size() > 0, "there must be samples");
  const FieldFit fit{int(side),
                     int(levels),
                     lanes_of(value),
                     lanes_of(gradient),
                     lanes_of(level_gradient),
                     lanes_of(outlier_scale),
                     max_steepening,
                     offset,
                     rounds,
                     iterations,
                     std::move(edges),
                     rows_of<FieldSample>(samples),
                     elements(stiffness),
                     rows_of<PlacePrior>(places),
                     bounds_of(lower, photos, levels),
                     bounds_of(upper, photos, levels),
                     elements(least_slopes)};
  const std::vector<Lanes> logs = without_gil([&] { return fit_fields(fit); });
  return Array<float>(std::vector<py::ssize_t>{photos, side, side, levels, 4}, logs[0].data());
}

}  // namespace

void bind_album(py::module_& module) {
  module.def("solve_coupled_qps", coupled_qps, "pairs"_a, "diagonal"_a, "off_diagonal"_a,
             "normals"_a, "offsets"_a, "is_held"_a, "tolerance"_a, "max_sweeps"_a);
  module.def("fit_fields", fields, "pairs"_a, "samples"_a, "stiffness"_a, "places"_a, "lower"_a,
             "upper"_a, "least_slopes"_a, "value"_a, "gradient"_a, "level_gradient"_a,
             "outlier_scale"_a, "max_steepening"_a, "offset"_a, "rounds"_a, "iterations"_a);
}

}  // namespace samelight::bindings
