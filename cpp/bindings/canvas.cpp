#include "bindings/arrays.h"
#include "samelight/canvas/black_border.h"
#include "samelight/canvas/overlap.h"

namespace samelight::bindings {
namespace {

constexpr int kMaxSide = 1 << 24;

// The colours may have any strides, so that a view of BGR or grey needs no copy.
CanvasImage canvas_image(const py::array_t<std::uint8_t, 0>& colors, const Array<bool>& usable) {
  require_shape(usable, "the mask", {kAny, kAny});
  const py::ssize_t height = usable.shape(0), width = usable.shape(1);
  require_shape(colors, "the colours", {height, width, 3});
  require(usable.size() > 0 && usable.size() < 1 << 30 && std::max(width, height) < kMaxSide,
          "an image must have between one pixel and a billion");
  return without_gil([&] {
    // These are local, so that the compiler knows that a store of bytes cannot change them.
    const auto view = colors.unchecked<3>();
    const int columns = int(width), rows = int(height);
    const auto* flag = reinterpret_cast<const std::uint8_t*>(usable.data());
    Plane<Rgba8> pixels(columns, rows);
    Rgba8* pixel = pixels.row(0);
    for (int y = 0; y < rows; ++y) {
      for (int x = 0; x < columns; ++x) {
        *pixel++ = {view(y, x, 0), view(y, x, 1), view(y, x, 2), std::uint8_t(*flag++ ? 255 : 0)};
      }
    }
    return CanvasImage(std::move(pixels));
  });
}

Array<std::uint8_t> pixels_of(const py::object& owner) {
  const Plane<Rgba8>& pixels = owner.cast<const CanvasImage&>().pixels;
  return Array<std::uint8_t>({pixels.height(), pixels.width(), 4}, pixels[0].data(), owner);
}

py::tuple cells_of(const CanvasImage& a, const CanvasImage& b, int x, int y, int count) {
  require(-kMaxSide < std::min(x, y) && std::max(x, y) < kMaxSide && count > 0,
          "the offset or the number of cells is out of range");
  const SharedCells cells = without_gil([&] { return shared_cells(a, b, {x, y}, count); });
  const auto array = [](const auto& rows, std::vector<py::ssize_t> shape) {
    shape.insert(shape.begin(), std::ssize(rows));
    return Array<float>(shape, reinterpret_cast<const float*>(rows.data()));
  };
  return py::make_tuple(array(cells.colors, {2, 3}), array(cells.places, {2, 2}),
                        array(cells.roughness, {}), cells.area);
}

std::span<const std::uint8_t> bytes_of(const py::array& array) {
  require(array.flags() & py::array::c_style, "the image must be contiguous");
  return {static_cast<const std::uint8_t*>(array.data()), std::size_t(array.nbytes())};
}

// Keeps the image, so that it can be restored in no other.
struct ImageBorder {
  py::array image;
  BlackBorder border;
};

ImageBorder border_of(const py::array& image, const Array<bool>& usable) {
  require_shape(usable, "the mask", {kAny, kAny});
  require_shape(image, "the image", {usable.shape(0), usable.shape(1), kAny});
  require(image.nbytes() > 0 && image.dtype().kind() != 'O', "the image must hold numbers");
  const auto pixels = bytes_of(image), flags = bytes_of(usable);
  return {image, without_gil([&] { return BlackBorder(pixels, flags); })};
}

}  // namespace

void bind_canvas(py::module_& module) {
  py::class_<CanvasImage>(module, "CanvasImage", py::is_final())
      .def(py::init(&canvas_image), "colors"_a, "usable"_a)
      .def_property_readonly("pixels", pixels_of);
  module.def("shared_cells", cells_of, "a"_a, "b"_a, "x"_a, "y"_a, "count"_a);
  py::class_<ImageBorder>(module, "BlackBorder", py::is_final())
      .def(py::init(&border_of), "image"_a, "usable"_a)
      .def("restore", [](ImageBorder& self) {
        self.border.restore(static_cast<std::uint8_t*>(self.image.mutable_data()));
      });
}

}  // namespace samelight::bindings
