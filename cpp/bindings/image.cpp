#include <cstring>

#include "bindings/images.h"
#include "samelight/image/resample.h"

namespace samelight::bindings {
namespace {

py::array thumbnail(py::array image, int width, int height,
                    const std::optional<Array<std::uint8_t>>& mask) {
  require(width > 0 && height > 0 && width <= 4096 && height <= 4096,
          "a thumbnail must have 1 to 4096 pixels a side");
  return with_view(image, [&](auto view) -> py::array {
    if (mask) require_shape(*mask, "the mask", {view.height, view.width});
    const Plane<Rgba> small = without_gil(
        [&] { return make_thumbnail(view, mask ? mask->data() : nullptr, width, height); });
    Array<float> result({height, width, 4});
    std::memcpy(result.mutable_data(), small.row(0), result.nbytes());
    return result;
  });
}

bool is_all_finite(py::array image) {
  return with_view(image, [](auto view) {
    return without_gil([&] { return all_finite(view, best_kernels()); });
  });
}

}  // namespace

void bind_image(py::module_& module) {
  module.def("all_finite", is_all_finite, "image"_a);
  module.def("thumbnail", thumbnail, "image"_a, "width"_a, "height"_a, "mask"_a = py::none());
}

}  // namespace samelight::bindings
