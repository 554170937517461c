#include <algorithm>

#include "bindings/images.h"
#include "samelight/image/jpeg_markers.h"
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

template <class Result>
py::array thumbnail(py::array image, int width, int height,
                    const std::optional<Array<bool>>& mask) {
  require(width > 0 && height > 0 && width <= 4096 && height <= 4096,
          "a thumbnail must have 1 to 4096 pixels a side");
  const auto* usable = mask ? reinterpret_cast<const std::uint8_t*>(mask->data()) : nullptr;
  return with_view(image, [&](auto view) -> py::array {
    if (mask) require_shape(*mask, "the mask", {view.height, view.width});
    return array_of(
        without_gil([&] { return make_thumbnail<Result>(view, usable, width, height); }));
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

py::ssize_t find_marker(const py::buffer& data, py::ssize_t start) {
  const py::buffer_info bytes = data.request();
  require(bytes.ndim == 1 && bytes.itemsize == 1 && bytes.strides[0] == 1 && start >= 0,
          "a marker is sought in contiguous bytes, from a place that is not negative");
  return find_jpeg_marker({static_cast<const char*>(bytes.ptr), std::size_t(bytes.size)}, start);
}

}  // namespace

void bind_image(py::module_& module) {
  module.def("all_finite", is_all_finite, "image"_a);
  module.def("pack_pixels", pack, "pixels"_a);
  module.def("unpack_pixels", unpack, "packed"_a);
  module.def("find_jpeg_marker", find_marker, "data"_a, "start"_a);
  module.def("thumbnail", thumbnail<float>, "image"_a, "width"_a, "height"_a,
             "mask"_a = py::none());
  module.def("thumbnail_bytes", thumbnail<std::uint8_t>, "image"_a, "width"_a, "height"_a,
             "mask"_a = py::none());
}

}  // namespace samelight::bindings
