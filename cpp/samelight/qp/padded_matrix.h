// A column-major matrix, padded with zeros so that the vector kernels need no loops for remainders.
#pragma once

#include <Eigen/Core>
#include <cstdint>

#include "samelight/simd/kernels.h"

namespace samelight {

class PaddedMatrix {
 public:
  explicit PaddedMatrix(int rows, int columns = 1)
      : stride_(padded(rows)),
        storage_(Eigen::VectorXd::Zero(stride_ * columns + 3)),
        values(aligned(storage_.data()), rows, columns, Eigen::OuterStride<>(stride_)) {}
  PaddedMatrix(const PaddedMatrix&) = delete;

  static int padded(int rows) { return (rows + 3) & ~3; }

  double* column(int index = 0) { return values.data() + index * stride_; }
  double& operator[](int row) { return values.data()[row]; }
  auto vector() { return Eigen::VectorXd::Map(values.data(), values.rows()); }

  // `top` must be a multiple of four. Up to three rows below `bottom` are included.
  Columns columns(int first, int count, int top, int bottom) {
    return {column(first) + top, stride_, padded(bottom) - top, count};
  }
  Columns columns(int first, int count) { return columns(first, count, 0, int(values.rows())); }

 private:
  static double* aligned(double* address) {
    return address + (4 - reinterpret_cast<std::uintptr_t>(address) / sizeof(double) % 4) % 4;
  }

  std::ptrdiff_t stride_;
  Eigen::VectorXd storage_;

 public:
  Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>> values;
};

}  // namespace samelight
