#include "samelight/qp/block_cholesky.h"

#include <cmath>

#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

// c -= a b' for column-major 8 x 8 blocks.
SAMELIGHT_INLINE void subtract_product(double* __restrict c, const double* __restrict a,
                                       const double* __restrict b) {
  for (int column = 0; column < 8; ++column, ++b, c += 8) {
    for (int row = 0; row < 8; ++row) {
      const auto term = [&](int k) { return a[8 * k + row] * b[8 * k]; };
      c[row] -=
          ((term(0) + term(1)) + (term(2) + term(3))) + ((term(4) + term(5)) + (term(6) + term(7)));
    }
  }
}

// x = x L^-T, for the columns of x and a lower triangular L.
void divide_by_transposed(Block& x, const Block& lower, const BlockVector& inverse_diagonal) {
  for (int c = 0; c < kBlockSize; ++c) {
    BlockVector column = x.col(c);
    for (int k = 0; k < c; ++k) column -= lower(c, k) * x.col(k);
    x.col(c) = inverse_diagonal[c] * column;
  }
}

void factorise_block(Block& block) {
  for (int c = 0; c < kBlockSize; ++c) {
    for (int k = 0; k < c; ++k) block.col(c) -= block(c, k) * block.col(k);
    if (!(block(c, c) > 0)) throw NotPositiveDefinite();
    block.col(c) /= std::sqrt(block(c, c));
    for (int row = 0; row < c; ++row) block(row, c) = 0;
  }
}

// Forward substitution through the first `count` columns of a diagonal block. The unknowns are
// returned; `x` keeps what is left of the rows below them.
BlockVector substitute(const Block& lower, BlockVector& x, int count) {
  BlockVector solved = BlockVector::Zero();
  for (int c = 0; c < count; ++c) {
    solved[c] = x[c] / lower(c, c);
    x -= solved[c] * lower.col(c);
  }
  return solved;
}

}  // namespace

BlockCholesky::BlockCholesky(const BlockMatrix& matrix, std::shared_ptr<const Elimination> plan,
                             const Kernels& kernels)
    : matrix_(matrix),
      plan_(std::move(plan)),
      kernels_(kernels),
      edges_at_(matrix.nodes()),
      factor_(plan_->row_of_slot.size()) {
  for (int i = 0; i < int(matrix.edges.size()); ++i) {
    for (int node : matrix.edges[i]) edges_at_[node].push_back(i);
  }
}

Vector BlockCholesky::solve(const Mask& held, const Vector& b, const Vector&) {
  if (!update_to(held)) factorise(held);
  const Elimination& plan = *plan_;
  const int nodes = matrix_.nodes();
  Vector y(b.size()), x(b.size());
  for (int k = 0; k < nodes; ++k) block_of(y, k) = block_of(b, plan.node_at[k]);
  for (int k = 0; k < nodes; ++k) eliminate(k, y);
  for (int k = nodes - 1; k >= 0; --k) {
    BlockVector rest = block_of(y, k), solved = BlockVector::Zero();
    for (int slot = plan.column_start[k] + 1; slot < plan.column_start[k + 1]; ++slot) {
      rest -= factor_[slot].transpose().lazyProduct(block_of(y, plan.row_of_slot[slot]));
    }
    const Block& lower = factor_[plan.column_start[k]];
    for (int c = kBlockSize - 1; c >= 0; --c) {
      solved[c] = (rest[c] - lower.col(c).dot(solved)) / lower(c, c);
    }
    block_of(x, plan.node_at[k]) = block_of(y, k) = solved;
  }
  return x;
}

void BlockCholesky::eliminate(int column, Vector& x) const {
  BlockVector rest = block_of(x, column);
  const BlockVector solved = substitute(factor_[plan_->column_start[column]], rest, kBlockSize);
  block_of(x, column) = solved;
  push_down(column, solved, x);
}

void BlockCholesky::push_down(int column, const BlockVector& solved, Vector& x) const {
  const Elimination& plan = *plan_;
  for (int slot = plan.column_start[column] + 1; slot < plan.column_start[column + 1]; ++slot) {
    block_of(x, plan.row_of_slot[slot]) -= factor_[slot].lazyProduct(solved);
  }
}

// False if factorising is cheaper, or if rounding has spoilt a downdate.
bool BlockCholesky::update_to(const Mask& held) {
  if (held_.size() == 0) return false;
  std::vector<int> changed;
  double update_cost = 0;
  for (int i = 0; i < held.size(); ++i) {
    if (held[i] == held_[i]) continue;
    changed.push_back(i);
    update_cost += plan_->path_blocks[plan_->position[i / kBlockSize]];
  }
  if (update_cost > plan_->block_products + 4 * double(factor_.size())) return false;
  for (int i : changed) {
    if (held[i]) hold(i);
  }
  for (int i : changed) {
    if (!held[i] && !free(i)) return false;
  }
  return true;
}

// Left-looking: each column collects the products of the columns that have a block in its row.
void BlockCholesky::factorise(const Mask& held) {
  const Elimination& plan = *plan_;
  held_.resize(0);
  work_.setZero(matrix_.size());
  std::vector<int> slot_of_row(matrix_.nodes());
  for (int column = 0; column < matrix_.nodes(); ++column) {
    const int first = plan.column_start[column], end = plan.column_start[column + 1];
    const int node = plan.node_at[column];
    for (int slot = first; slot < end; ++slot) {
      slot_of_row[plan.row_of_slot[slot]] = slot;
      factor_[slot].setZero();
    }
    factor_[first] = mask_block(matrix_.diagonal[node], held, node, node);
    for (int edge : edges_at_[node]) {
      const auto [a, b] = matrix_.edges[edge];
      const int row = plan.position[a == node ? b : a];
      if (row < column) continue;
      const Block block = mask_block(matrix_.off_diagonal[edge], held, a, b);
      factor_[slot_of_row[row]] += a == node ? Block(block.transpose()) : block;
    }
    for (const auto& [earlier, top] : plan.left_of_diagonal[column]) {
      for (int slot = top; slot < plan.column_start[earlier + 1]; ++slot) {
        double* target = factor_[slot_of_row[plan.row_of_slot[slot]]].data();
        const double *a = factor_[slot].data(), *b = factor_[top].data();
        fully_vectorised(kernels_, [=]() SAMELIGHT_INLINED { subtract_product(target, a, b); });
      }
    }
    factorise_block(factor_[first]);
    const BlockVector inverse_diagonal = factor_[first].diagonal().cwiseInverse();
    for (int slot = first + 1; slot < end; ++slot) {
      divide_by_transposed(factor_[slot], factor_[first], inverse_diagonal);
    }
  }
  held_ = held;
}

// Clears the variable's row and column, and gives what the column held to the later ones.
void BlockCholesky::hold(int variable) {
  const Elimination& plan = *plan_;
  const int column = plan.position[variable / kBlockSize], i = variable % kBlockSize;
  const int first = plan.column_start[column];
  for (const auto& entry : plan.left_of_diagonal[column]) factor_[entry.slot].row(i).setZero();
  factor_[first].row(i).setZero();
  for (int slot = first; slot < plan.column_start[column + 1]; ++slot) {
    block_of(work_, plan.row_of_slot[slot]) = factor_[slot].col(i);
    factor_[slot].col(i).setZero();
  }
  factor_[first](i, i) = 1;
  held_[variable] = true;
  add_rank_one(column, 1);
}

// Rebuilds the variable's row and column by forward substitution, and takes the column from the
// later ones.
bool BlockCholesky::free(int variable) {
  const Elimination& plan = *plan_;
  const int node = variable / kBlockSize, i = variable % kBlockSize;
  const int column = plan.position[node], first = plan.column_start[column];
  held_[variable] = false;
  block_of(work_, column) = mask_block(matrix_.diagonal[node], held_, node, node).col(i);
  for (int edge : edges_at_[node]) {
    const auto [a, b] = matrix_.edges[edge];
    const Block block = mask_block(matrix_.off_diagonal[edge], held_, a, b);
    block_of(work_, plan.position[a == node ? b : a]) +=
        a == node ? BlockVector(block.row(i)) : BlockVector(block.col(i));
  }
  double row_squares = 0;
  for (const auto& [earlier, slot] : plan.left_of_diagonal[column]) {
    eliminate(earlier, work_);
    factor_[slot].row(i) = block_of(work_, earlier);
    row_squares += block_of(work_, earlier).squaredNorm();
    block_of(work_, earlier).setZero();
  }
  BlockVector rest = block_of(work_, column);
  const BlockVector solved = substitute(factor_[first], rest, i);
  push_down(column, solved, work_);
  const double pivot = rest[i] - row_squares - solved.squaredNorm();
  if (!(pivot > 0)) return false;
  rest.head(i + 1).setZero();
  block_of(work_, column) = rest;
  factor_[first].row(i) = solved;
  const double root = std::sqrt(pivot);
  for (int slot = first; slot < plan.column_start[column + 1]; ++slot) {
    factor_[slot].col(i) = block_of(work_, plan.row_of_slot[slot]) /= root;
  }
  factor_[first](i, i) = root;
  return add_rank_one(column, -1);
}

// LL' += sign ww', for w in work_, which is non-zero only where `column` of the factor may be.
bool BlockCholesky::add_rank_one(int column, double sign) {
  const Elimination& plan = *plan_;
  for (; column >= 0; column = plan.parent(column)) {
    const int first = plan.column_start[column];
    BlockVector stretch, shear, shrink;
    const auto rotate = [&](Block& block, BlockVector& w, int c) {
      block.col(c) = (block.col(c) + sign * shear[c] * w) * shrink[c];
      w = stretch[c] * w - shear[c] * block.col(c);
    };
    BlockVector w = block_of(work_, column);
    block_of(work_, column).setZero();
    for (int c = 0; c < kBlockSize; ++c) {
      shear[c] = w[c] / factor_[first](c, c);
      const double squared = 1 + sign * shear[c] * shear[c];
      if (!(squared > 0)) return false;
      stretch[c] = std::sqrt(squared);
      shrink[c] = 1 / stretch[c];
      rotate(factor_[first], w, c);
      w[c] = 0;
    }
    for (int slot = first + 1; slot < plan.column_start[column + 1]; ++slot) {
      w = block_of(work_, plan.row_of_slot[slot]);
      for (int c = 0; c < kBlockSize; ++c) rotate(factor_[slot], w, c);
      block_of(work_, plan.row_of_slot[slot]) = w;
    }
  }
  return true;
}

}  // namespace samelight
