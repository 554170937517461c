// Checks that stand between Python and the core, which trusts its arguments.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "samelight/image/plane.h"
#include "samelight/qp/block_matrix.h"
#include "samelight/qp/dense_qp.h"
#include "samelight/simd/kernels.h"

namespace samelight::bindings {

namespace py = pybind11;
using namespace pybind11::literals;

// Contiguous and aligned. Anything else is copied, if it can be converted without loss.
template <class T>
using Array =
    py::array_t<T, int(py::array::c_style) | int(py::detail::npy_api::NPY_ARRAY_ALIGNED_)>;

constexpr py::ssize_t kAny = -1;

inline void require(bool condition, std::string_view message) {
  if (!condition) throw py::value_error(std::string(message));
}

inline void require_shape(const py::array& array, const std::string& name,
                          std::initializer_list<py::ssize_t> shape) {
  const auto fits = [](py::ssize_t wanted, py::ssize_t size) {
    return wanted == kAny || wanted == size;
  };
  if (std::ranges::equal(shape, std::span(array.shape(), array.ndim()), fits)) return;
  std::string wanted;
  for (py::ssize_t size : shape) {
    wanted += (wanted.empty() ? "" : ", ") + (size == kAny ? "any" : std::to_string(size));
  }
  throw py::value_error(name + " must have the shape (" + wanted + "), not " +
                        std::string(py::str(array.attr("shape"))));
}

template <class T>
std::span<const T> elements(const Array<T>& array) {
  return {array.data(), std::size_t(array.size())};
}

// Anything finite times zero is zero, and a sum vectorises where a search does not.
inline bool is_finite(const Array<double>& array) {
  return (Vector::Map(array.data(), array.size()) * 0).sum() == 0;
}

inline void require_finite(const Array<double>& array, const std::string& name,
                           std::initializer_list<py::ssize_t> shape) {
  require_shape(array, name, shape);
  require(is_finite(array), name + " must be finite");
}

inline void require_image_shape(const py::array& image) {
  require(image.ndim() == 2 || (image.ndim() == 3 && image.shape(2) >= 1 && image.shape(2) <= 4),
          "an image must have the shape (H, W) or (H, W, 1 to 4)");
  require(image.size() > 0, "an image must not be empty");
}

template <class Sample>
ImageView<const Sample> view_of(const Array<Sample>& image) {
  require_image_shape(image);
  return {image.data(), image.shape(1), image.shape(0),
          image.ndim() == 2 ? 1 : int(image.shape(2))};
}

inline auto as_vector(const Array<double>& array) {
  return Vector::Map(array.data(), array.size());
}

inline auto as_matrix(const Array<double>& array) {
  return RowMajorMatrix::Map(array.data(), array.shape(0), array.shape(1));
}

inline Array<double> to_matrix_array(const RowMajorMatrix& matrix) {
  return Array<double>({matrix.rows(), matrix.cols()}, matrix.data());
}

inline Array<std::int64_t> to_indices(const std::vector<int>& indices) {
  return Array<int>(std::ssize(indices), indices.data());
}

inline std::vector<Edge> edges_of(const Array<std::int64_t>& pairs, py::ssize_t nodes) {
  require(nodes > 0 && nodes < 1 << 24, "the number of nodes is out of range");
  require_shape(pairs, "edges", {kAny, 2});
  std::vector<Edge> edges;
  for (py::ssize_t i = 0; i < pairs.shape(0); ++i) {
    const std::int64_t a = *pairs.data(i, 0), b = *pairs.data(i, 1);
    require(a >= 0 && b >= 0 && a < nodes && b < nodes && a != b,
            "an edge must join two different nodes");
    edges.push_back({int(a), int(b)});
  }
  return edges;
}

inline const Kernels& kernels_named(const std::optional<std::string>& name) {
  if (!name) return best_kernels();
  const auto found = std::ranges::find(available_kernels(), *name, &Kernels::name);
  require(found != available_kernels().end(), "this processor cannot run the kernels " + *name);
  return *found;
}

template <class Work>
auto without_gil(Work work) {
  py::gil_scoped_release released;
  return work();
}

void bind_image(py::module_& module);
void bind_canvas(py::module_& module);
void bind_match(py::module_& module);
void bind_color(py::module_& module);
void bind_aligned(py::module_& module);
void bind_links(py::module_& module);
void bind_album(py::module_& module);
void bind_qp(py::module_& module);
void bind_dense_qp(py::module_& module);
void bind_quadprog(py::module_& module);
void bind_graph(py::module_& module);
void bind_signatures(py::module_& module);

}  // namespace samelight::bindings
