#include "bindings/arrays.h"
#include "samelight/color/correction.h"
#include "samelight/color/pair_fit.h"

namespace samelight::bindings {
namespace {

Spline spline_in_row(const Array<double>& splines, py::ssize_t row) {
  return Spline(elements(splines).subspan(row * splines.shape(1), splines.shape(1)));
}

template <auto kMethod>
Array<double> map_rows(const Array<double>& splines, const Array<double>& values) {
  require_finite(splines, "the splines", {kAny, kAny});
  require(splines.shape(1) >= 3 && splines.shape(1) < 1 << 20,
          "a spline has three parameters or more");
  require_shape(values, "the values", {splines.shape(0), kAny});
  Array<double> result({values.shape(0), values.shape(1)});
  double* out = result.mutable_data();
  without_gil([&] {
    const double* in = values.data();
    const py::ssize_t count = values.shape(1);
    for (py::ssize_t row = 0; row < values.shape(0); ++row, in += count, out += count) {
      (spline_in_row(splines, row).*kMethod)(std::span(in, count), out);
    }
  });
  return result;
}

Array<double> roughness_matrix(double value, double slope, double bend) {
  return Array<double>({kCurveParameters, kCurveParameters}, roughness(value, slope, bend).data());
}

Array<double> fit_pair(const Array<double>& pairs) {
  require_finite(pairs, "the pairs", {kAny, 2});
  std::vector<ChannelPair> samples;
  for (py::ssize_t i = 0; i < pairs.shape(0); ++i)
    samples.push_back({pairs.at(i, 0), pairs.at(i, 1)});
  return Array<double>(kCurveParameters,
                       without_gil([&] { return fit_difference(samples); }).data());
}

// The kind of a stage shows in its shape: (3, parameters), () or (size, size, size, 3).
Stage stage_of(const Array<double>& values) {
  if (values.ndim() == 0) {
    require_finite(values, "a saturation", {});
    return SaturationStage{float(*values.data())};
  }
  if (values.ndim() == 2) {
    require_finite(values, "curves", {3, kAny});
    require(values.shape(1) >= 3 && values.shape(1) <= SplinePieces::kMaxSegments + 2,
            "curves must have 3 to 34 parameters each");
    const auto pieces = [&](int channel) { return spline_in_row(values, channel).pieces(); };
    return CurvesStage{{pieces(0), pieces(1), pieces(2)}};
  }
  const py::ssize_t size = values.shape(0);
  require_finite(values, "a table", {size, size, size, 3});
  require(size >= 2 && size <= 256, "a table must have 2 to 256 nodes a side");
  TableStage table{int(size), std::vector<Rgba>(size * size * size)};
  const double* value = values.data();
  for (Rgba& node : table.nodes) node = {float(*value++), float(*value++), float(*value++), 0};
  return table;
}

py::array apply(const std::vector<Array<double>>& stage_values, const py::array& image,
                bool in_place, const std::optional<std::string>& kernel_name) {
  std::vector<Stage> stages;
  for (const auto& values : stage_values) stages.push_back(stage_of(values));
  const Kernels& kernels = kernels_named(kernel_name);
  return with_samples(image, [&]<class Sample>(Array<Sample> samples) -> py::array {
    const auto view = view_of(samples);
    Array<Sample> result =
        in_place && samples.writeable()
            ? samples
            : Array<Sample>(std::vector(image.shape(), image.shape() + image.ndim()));
    Sample* out = result.mutable_data();
    without_gil([&] { apply_correction<Sample>(stages, view, out, kernels); });
    return result;
  });
}

}  // namespace

void bind_color(py::module_& module) {
  module.def("evaluate_splines", map_rows<&Spline::evaluate>, "splines"_a, "x"_a);
  module.def("invert_splines", map_rows<&Spline::invert>, "splines"_a, "y"_a);
  module.def("roughness", roughness_matrix, "value"_a, "slope"_a, "bend"_a);
  module.def("fit_difference", fit_pair, "pairs"_a);
  module.def("apply_correction", apply, "stages"_a, "image"_a, py::kw_only(), "in_place"_a = false,
             "kernels"_a = py::none());
}

}  // namespace samelight::bindings
