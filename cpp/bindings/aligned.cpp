#include "bindings/arrays.h"
#include "samelight/aligned/aligned_fit.h"

namespace samelight::bindings {
namespace {

constexpr py::ssize_t kLongestSide = 4096;

std::optional<std::pair<float, Array<double>>> fit(const Array<float>& source,
                                                   const Array<float>& reference) {
  require_shape(source, "the source", {kAny, kAny, 3});
  const py::ssize_t height = source.shape(0), width = source.shape(1);
  require_shape(reference, "the reference", {height, width, 3});
  for (py::ssize_t side : {height, width}) {
    require(side > 0 && side <= kLongestSide && side % kCellSide == 0,
            "a lattice must have 1 to 1024 whole cells a side");
  }
  const auto found = without_gil([&]() -> std::optional<AlignedFit> {
    const Cells cells(source.data(), reference.data(), int(height / kCellSide),
                      int(width / kCellSide));
    if (cells.usable.sum() == 0) return std::nullopt;
    return fit_aligned(cells);
  });
  if (!found) return std::nullopt;
  const int knots = found->curves[0].segments() + 1;
  Array<double> tables({4, knots});
  double* out = tables.mutable_data();
  for (int knot = 0; knot < knots; ++knot) *out++ = found->curves[0].input(knot);
  for (const ToneTable& curve : found->curves) out = std::ranges::copy(curve.values, out).out;
  return std::pair(found->saturation, tables);
}

}  // namespace

void bind_aligned(py::module_& module) {
  module.def("cell_side", [] { return kCellSide; });
  module.def("fit_aligned", fit, "source"_a, "reference"_a);
}

}  // namespace samelight::bindings
