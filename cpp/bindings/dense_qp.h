// What the dense QP's two interfaces share.
#pragma once

#include <memory>

#include "bindings/arrays.h"
#include "samelight/qp/dense_qp.h"

namespace samelight::bindings {

// A solver for one call. Each thread keeps the memory of its last, unless that was large.
class BorrowedQp {
 public:
  BorrowedQp(py::ssize_t variables, py::ssize_t rows)
      : qp_(spare() ? std::move(spare()) : std::make_unique<DenseQp>()),
        is_small_(variables * (3 * variables + rows) < kMostEntriesKept) {}
  ~BorrowedQp() {
    if (is_small_) spare() = std::move(qp_);
  }
  DenseQp& operator*() { return *qp_; }
  DenseQp* operator->() { return qp_.get(); }

 private:
  static constexpr py::ssize_t kMostEntriesKept = 4'000'000;  // 32 MB

  static std::unique_ptr<DenseQp>& spare() {
    thread_local std::unique_ptr<DenseQp> qp;
    return qp;
  }

  std::unique_ptr<DenseQp> qp_;
  bool is_small_;
};

// Without the GIL, unless giving it up would take a good part of the time.
inline QpStatus solve(DenseQp& qp, const QpOptions& options) {
  constexpr int kLimitsWorthTheGil = 64;
  const auto work = [&] { return qp.solve(options); };
  return qp.constraints() < kLimitsWorthTheGil ? work() : without_gil(work);
}

// Without the vectors of shape and strides that pybind11 would allocate.
inline Array<double> new_vector(py::ssize_t size) {
  const auto& numpy = py::detail::npy_api::get();
  Py_intptr_t shape = size;
  PyObject* array =
      numpy.PyArray_NewFromDescr_(numpy.PyArray_Type_, py::dtype::of<double>().release().ptr(), 1,
                                  &shape, nullptr, nullptr, 0, nullptr);
  if (!array) throw py::error_already_set();
  return py::reinterpret_steal<Array<double>>(array);
}

inline Array<double> copy_of(std::span<const double> values) {
  Array<double> array = new_vector(std::ssize(values));
  std::ranges::copy(values, array.mutable_data());
  return array;
}

}  // namespace samelight::bindings
