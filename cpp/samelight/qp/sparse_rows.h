// A copy of a matrix without the quads that are all zero.
#pragma once

#include <Eigen/Core>
#include <bit>
#include <cstdint>

#include "samelight/qp/quads.h"
#include "samelight/simd/kernels.h"

namespace samelight {

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowsRef = Eigen::Ref<const RowMajorMatrix>;

// NaN is not zero.
SAMELIGHT_INLINE bool is_zero_quad(const double* values) {
  const auto bits = [&](int lane) { return std::bit_cast<std::uint64_t>(values[lane]); };
  return ((bits(0) | bits(1)) | (bits(2) | bits(3))) << 1 == 0;
}

class SparseRows {
 public:
  // False if an entry is not finite, or so large that its square is not.
  bool assign(const RowsRef& matrix, const Kernels& kernels);

  int size() const { return int(squared_norms_.size()); }
  std::size_t quads() const { return starts_.back(); }
  const double* squared_norms() const { return squared_norms_.data(); }
  SparseQuads operator[](int row) const {
    const std::size_t start = starts_[row];
    return {values_.data() + 4 * start, offsets_.data() + start, int(starts_[row + 1] - start)};
  }

  // The products of x with the rows row_at(0) to row_at(count - 1), and garbage to a whole quad.
  template <class RowAt>
  SAMELIGHT_INLINE void multiply(const double* x, int count, RowAt row_at, double* products) const {
    if (!is_full_) {
      for (int i = 0; i < count; ++i) products[i] = dot((*this)[row_at(i)], x);
      return;
    }
    const SparseQuads dense_x{x, offsets_.data(), count ? int(starts_[1]) : 0};
    const double* const values = values_.data();
    for (int first = 0; first < count; first += 4) {
      const double* rows[4];
      for (int k = 0; k < 4; ++k) {
        rows[k] = values + std::size_t(row_at(std::min(first + k, count - 1))) * 4 * dense_x.count;
      }
      dot_four(dense_x, rows, products + first);
    }
  }

  // y += the same rows, each times its weight.
  template <class RowAt>
  SAMELIGHT_INLINE void add_rows(const double* weights, int count, RowAt row_at, double* y) const {
    int done = 0;
    for (; is_full_ && done + 4 <= count; done += 4) {
      const double* rows[4];
      for (int k = 0; k < 4; ++k) rows[k] = (*this)[row_at(done + k)].values;
      add_columns<4>(rows, weights + done, 0, 4 * int(starts_[1]), y);
    }
    for (; done < count; ++done) add_scaled((*this)[row_at(done)], weights[done], y);
  }

 private:
  bool is_full_ = false;  // no quad is left out
  QuadBuffer values_;
  std::vector<int> offsets_;
  std::vector<std::size_t> starts_;
  std::vector<double> squared_norms_;
};

}  // namespace samelight
