#include "samelight/qp/sparse_rows.h"

#include <cmath>
#include <cstring>

#include "samelight/simd/vectorised.h"

namespace samelight {

constexpr int kNarrow = 32;  // columns, in which to look for zeros costs more than it saves

bool SparseRows::assign(const RowsRef& matrix, const Kernels& kernels) {
  const int rows = int(matrix.rows()), columns = int(matrix.cols()), whole = columns & ~3;
  const std::size_t most = std::size_t(rows) * (padded(columns) / 4);
  values_.make_room(4 * most);
  if (offsets_.size() < most) offsets_.resize(most);
  starts_.resize(rows + 1);
  squared_norms_.resize(rows);
  return vectorised(kernels, [&]() SAMELIGHT_INLINED {
    double* const values = values_.data();
    int* const offsets = offsets_.data();
    std::size_t count = starts_[0] = 0;
    double all_squares = 0;
    for (int row = 0; row < rows; ++row) {
      const double* entries = matrix.data() + row * matrix.outerStride();
      Quad squares = kZeroQuad;
      const auto append = [&](const double* four, int offset) SAMELIGHT_INLINED {
        if (columns > kNarrow && is_zero_quad(four)) return;
        Quad quad;
        std::memcpy(static_cast<void*>(&quad), four, sizeof(quad));
        quad_at(values + 4 * count) = quad;
        squares += quad * quad;
        offsets[count++] = offset;
      };
      for (int i = 0; i < whole; i += 4) append(entries + i, i);
      if (whole < columns) {
        const auto entry = [&](int i) { return whole + i < columns ? entries[whole + i] : 0.0; };
        const Quad last = {entries[whole], entry(1), entry(2), 0.0};
        append(reinterpret_cast<const double*>(&last), whole);
      }
      starts_[row + 1] = count;
      all_squares += squared_norms_[row] = total(squares);
    }
    is_full_ = count == most;
    return std::isfinite(all_squares);
  });
}

}  // namespace samelight
