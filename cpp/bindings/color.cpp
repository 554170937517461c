#include "bindings/images.h"
#include "samelight/color/correction.h"
#include "samelight/color/fixed_point.h"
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
  const auto a = as_matrix(pairs).col(0).array().eval(), b = as_matrix(pairs).col(1).array().eval();
  ChannelPairs samples(a.size());
  samples.middles = (a + b) / 2;
  samples.differences = b - a;
  samples.bounds = 0;
  return Array<double>(kCurveParameters,
                       without_gil([&] { return fit_difference(samples); }).data());
}

// The colours of a grid, padded to four floats.
std::vector<Rgba> nodes_of(const Array<double>& values) {
  std::vector<Rgba> nodes(values.size() / 3);
  const double* value = values.data();
  for (Rgba& node : nodes) node = {float(*value++), float(*value++), float(*value++), 0};
  return nodes;
}

Stage stage_of(const std::string& kind, const Array<double>& values) {
  if (kind == "saturation") {
    require_finite(values, "a saturation", {});
    return SaturationStage{float(*values.data())};
  }
  if (kind == "curves") {
    require_finite(values, "curves", {3, kAny});
    require(values.shape(1) >= 3 && values.shape(1) <= SplinePieces::kMaxSegments + 2,
            "curves must have 3 to 34 parameters each");
    const auto pieces = [&](int channel) { return spline_in_row(values, channel).pieces(); };
    return CurvesStage{{pieces(0), pieces(1), pieces(2)}};
  }
  if (kind == "tone_tables") {
    require_finite(values, "tone tables", {4, kAny});
    const auto rows = as_matrix(values).cast<float>().eval();
    require(rows.cols() >= 2 && rows.cols() <= 1 << 16 && rows(0, 0) < rows(0, rows.cols() - 1),
            "tone tables must have 2 to 65536 knots, at rising inputs");
    const auto table = [&](int row) {
      return ToneTable{
          rows(0, 0), rows(0, rows.cols() - 1), {rows.row(row).begin(), rows.row(row).end()}};
    };
    return ToneTablesStage{{table(1), table(2), table(3)}};
  }
  if (kind == "table") {
    const py::ssize_t size = values.ndim() ? values.shape(0) : 0;
    require_finite(values, "a table", {size, size, size, 3});
    require(size >= 2 && size <= 256, "a table must have 2 to 256 nodes a side");
    return TableStage{int(size), nodes_of(values)};
  }
  if (kind == "transfer") {
    require_finite(values, "a transfer curve", {3, kAny});
    require(values.shape(1) >= 2 && values.shape(1) <= 1 << 16,
            "a transfer curve must have 2 to 65,536 knots");
    const auto knots = [&](int c) {
      return std::vector<float>(values.data(c), values.data(c) + values.shape(1));
    };
    return TransferStage{{knots(0), knots(1), knots(2)}};
  }
  if (kind == "matrix") {
    require_finite(values, "a matrix", {3, 3});
    const auto row = [m = as_matrix(values)](int c) {
      return Rgb{float(m(c, 0)), float(m.row(c).sum()), float(m(c, 2))};
    };
    return MatrixStage{{row(0), row(1), row(2)}};
  }
  if (kind == "hue_table") {
    require_finite(values, "a hue table", {kAny, kAny, kAny, 3});
    require(std::min({values.shape(0), values.shape(1), values.shape(2)}) >= 2 &&
                values.size() < 1 << 24,
            "a hue table must have two nodes or more on each axis, and under five million");
    return HueTableStage{int(values.shape(0)), int(values.shape(1)), int(values.shape(2)),
                         nodes_of(values)};
  }
  require(kind == "gain_field", "there is no stage of the kind " + kind);
  require_finite(values, "a gain field", {kAny, kAny, kAny, 3});
  require(values.size() > 0 && values.size() < 1 << 24 && values.shape(2) <= GainRow::kMaxLevels,
          "a gain field must have 1 to 32 levels, and under five million nodes");
  return GainFieldStage{int(values.shape(0)), int(values.shape(1)), int(values.shape(2)),
                        nodes_of(values)};
}

// Left, top, and the photo's width and height.
using Window = std::array<int, 4>;

Placement placement_of(py::ssize_t width, py::ssize_t height, const std::optional<Window>& window,
                       const std::optional<Array<double>>& places) {
  if (places) require_finite(*places, "the places", {width * height, 2});
  if (!window) return {0, 0, width, height, places ? places->data() : nullptr};
  const auto [left, top, photo_width, photo_height] = *window;
  require(left >= 0 && top >= 0 && left + width <= photo_width && top + height <= photo_height,
          "the window must lie inside the photo");
  return {left, top, photo_width, photo_height};
}

py::array apply(const std::vector<std::pair<std::string, Array<double>>>& tagged_stages,
                py::array image, const std::optional<Window>& window,
                const std::optional<Array<double>>& places, const std::optional<py::array>& out,
                bool fixed_point, const std::optional<std::string>& kernel_name) {
  std::vector<Stage> stages;
  for (const auto& [kind, values] : tagged_stages) stages.push_back(stage_of(kind, values));
  const Kernels& kernels = kernels_named(kernel_name);
  return with_view(image, [&]<class Sample>(StridedView<const Sample> view) {
    const Placement placement = placement_of(view.width, view.height, window, places);
    const std::vector shape(image.shape(), image.shape() + image.ndim());
    const py::array result = out ? *out : py::array(image.dtype(), shape);
    require(result.writeable() && is_native(result) && result.dtype().equal(image.dtype()) &&
                std::ranges::equal(shape, std::span(result.shape(), result.ndim())),
            "out must be writable and aligned, with the image's shape and dtype");
    const auto target = strided_view<Sample>(result);
    without_gil([&] {
      if constexpr (std::is_same_v<Sample, std::uint8_t>) {
        if (fixed_point && apply_in_fixed_point(stages, view, target, kernels, placement)) return;
      }
      apply_correction(stages, view, target, kernels, placement);
    });
    return result;
  });
}

}  // namespace

void bind_color(py::module_& module) {
  module.def("evaluate_splines", map_rows<&Spline::evaluate>, "splines"_a, "x"_a);
  module.def("invert_splines", map_rows<&Spline::invert>, "splines"_a, "y"_a);
  module.def("roughness", roughness_matrix, "value"_a, "slope"_a, "bend"_a);
  module.def("fit_difference", fit_pair, "pairs"_a);
  module.def("apply_correction", apply, "stages"_a, "image"_a, py::kw_only(),
             "window"_a = py::none(), "places"_a = py::none(), "out"_a = py::none(),
             "fixed_point"_a = false, "kernels"_a = py::none());
}

}  // namespace samelight::bindings
