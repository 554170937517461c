// A caller's image of any sample type and strides, read where it lies.
#pragma once

#include "bindings/arrays.h"
#include "samelight/image/strided.h"

namespace samelight::bindings {

// Whether the processor can load its samples as they are.
inline bool is_native(const py::array& image) {
  return image.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_ &&
         image.dtype().attr("isnative").cast<bool>();
}

template <class Sample>
StridedView<Sample> strided_view(const py::array& image) {
  require_image_shape(image);
  const auto step = [&](int axis) { return image.strides(axis) / py::ssize_t(sizeof(Sample)); };
  const bool is_gray = image.ndim() == 2;
  auto* samples = static_cast<Sample*>(const_cast<void*>(image.data()));
  return {{samples, step(1), is_gray ? 1 : step(2)},
          step(0),
          image.shape(1),
          image.shape(0),
          is_gray ? 1 : int(image.shape(2))};
}

// Calls `action` with a StridedView. `image` is first replaced by a native copy, if need be.
template <class Action>
auto with_view(py::array& image, Action action) {
  if (!is_native(image)) image = image.attr("astype")(image.dtype().attr("newbyteorder")("="));
  const char kind = image.dtype().kind();
  const py::ssize_t size = image.itemsize();
  if (kind == 'u' && size == 1) return action(strided_view<const std::uint8_t>(image));
  if (kind == 'u' && size == 2) return action(strided_view<const std::uint16_t>(image));
  if (kind == 'f' && size == 2) return action(strided_view<const Half>(image));
  if (kind == 'f' && size == 4) return action(strided_view<const float>(image));
  if (kind == 'f' && size == 8) return action(strided_view<const double>(image));
  throw py::type_error("an image must be uint8, uint16 or float");
}

}  // namespace samelight::bindings
