// The symbolic half of a Cholesky factorisation: an order of the graph's nodes (approximate minimum
// degree) and the blocks that the factor has in that order. Matrices on one graph share it.
#pragma once

#include <memory>
#include <span>

#include "samelight/qp/block_matrix.h"

namespace samelight {

// All indices except those of `position` count in elimination order.
struct Elimination {
  struct RowEntry {
    int column, slot;
  };

  std::vector<int> position;  // of each node
  std::vector<int> node_at;
  // The factor's blocks, column by column: first the diagonal one, then by rising row.
  std::vector<int> column_start;
  std::vector<int> row_of_slot;
  std::vector<std::vector<RowEntry>> left_of_diagonal;
  std::vector<double> path_blocks;  // in a column and all its ancestors: the cost of an update
  double block_products = 0;        // the cost of a factorisation

  // -1 for a root of the elimination tree.
  int parent(int column) const {
    return column_start[column] + 1 < column_start[column + 1]
               ? row_of_slot[column_start[column] + 1]
               : -1;
  }
};

// Null if a factorisation would take more than `max_block_products`.
std::shared_ptr<const Elimination> plan_elimination(int nodes, std::span<const Edge> edges,
                                                    double max_block_products);

}  // namespace samelight
