#include "bindings/images.h"
#include "samelight/image/packing.h"
#include "samelight/image/resample.h"

namespace samelight::bindings {
namespace {

// The array takes over the plane's memory.
template <class Sample>
py::array array_of(Plane<std::array<Sample, 4>> plane) {
  using Owned = decltype(plane);
  auto* owned = new Owned(std::move(plane));
  const py::capsule owner(owned, [](void* each) { delete static_cast<Owned*>(each); });
  return Array<Sample>({owned->height(), owned->width(), 4}, owned->row(0)->data(), owner);
}

py::array thumbnail(py::array image, int width, int height,
                    const std::optional<Array<std::uint8_t>>& mask) {
  require(width > 0 && height > 0 && width <= 4096 && height <= 4096,
          "a thumbnail must have 1 to 4096 pixels a side");
  return with_view(image, [&](auto view) -> py::array {
    if (mask) require_shape(*mask, "the mask", {view.height, view.width});
    return array_of(without_gil(
        [&] { return make_thumbnail(view, mask ? mask->data() : nullptr, width, height); }));
  });
}

py::bytes pack(const Array<std::uint8_t>& pixels) {
  require_shape(pixels, "the pixels", {kAny, kAny, 4});
  const auto view = view_of(pixels);
  require(std::max(view.width, view.height) <= kMaxPackedSide, "the image is too large to pack");
  return without_gil([&] { return pack_pixels(view); });
}

py::array unpack(const py::bytes& packed) {
  const std::string_view data = packed;
  auto pixels = without_gil([&] { return unpack_pixels(data); });
  require(pixels.has_value(), "these are not packed pixels");
  return array_of(std::move(*pixels));
}

bool is_all_finite(py::array image) {
  return with_view(image, [](auto view) {
    return without_gil([&] { return all_finite(view, best_kernels()); });
  });
}

}  // namespace

void bind_image(py::module_& module) {
  module.def("all_finite", is_all_finite, "image"_a);
  module.def("pack_pixels", pack, "pixels"_a);
  module.def("unpack_pixels", unpack, "packed"_a);
  module.def("thumbnail", thumbnail, "image"_a, "width"_a, "height"_a, "mask"_a = py::none());
}

}  // namespace samelight::bindings
