// Solves Hx = b on the variables that are free, while the others are held at zero.
#pragma once

#include <stdexcept>

#include "samelight/qp/block_matrix.h"

namespace samelight {

using Mask = Eigen::Array<bool, Eigen::Dynamic, 1>;

struct NotPositiveDefinite : std::invalid_argument {
  NotPositiveDefinite() : std::invalid_argument("the matrix is not positive definite") {}
};

class FreeSystem {
 public:
  virtual ~FreeSystem() = default;

  // `b` is zero where `held` is set. `guess` is too, and may be ignored.
  virtual Vector solve(const Mask& held, const Vector& b, const Vector& guess) = 0;
};

// A held variable's row and column become the identity's, so the pattern never changes.
inline Block mask_block(Block block, const Mask& held, int row_node, int column_node) {
  for (int i = 0; i < kBlockSize; ++i) {
    if (held[kBlockSize * row_node + i]) block.row(i).setZero();
    if (!held[kBlockSize * column_node + i]) continue;
    block.col(i).setZero();
    if (row_node == column_node) block(i, i) = 1;
  }
  return block;
}

}  // namespace samelight
