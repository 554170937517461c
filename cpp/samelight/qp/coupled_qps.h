// Minimises x'Hx/2 subject to A_i x_i >= b_i at each node i of a graph, where H has a block for
// each node, and one for each edge and colour channel.
// Block coordinate descent: each step is one node's dense QP with its neighbours held, and a node
// is solved again only after a neighbour has moved. Where x = 0 is feasible, nothing is solved.
#pragma once

#include <span>

#include "samelight/color/spline.h"
#include "samelight/qp/block_matrix.h"
#include "samelight/qp/dense_qp.h"

namespace samelight {

struct CoupledQps {
  static constexpr int kChannels = 3, kSize = kChannels * kCurveParameters;
  using Blocks = std::array<CurveMatrix, kChannels>;

  std::vector<Edge> edges;
  RowsRef diagonal;                      // the blocks, one below the other
  std::span<const Blocks> off_diagonal;  // rows of an edge's first node, columns of its second
  RowsRef normals;                       // the first row of each A_i, then the second of each...
  RowsRef offsets;                       // a row b_i for each node. -infinity never binds
  std::span<const bool> is_held;         // at zero
  double tolerance;                      // a step of less, in the norm of its block, wakes nobody
  int max_sweeps;
};

// A row for each node. One whose constraints cannot be met keeps its last values.
RowMajorMatrix solve_coupled_qps(const CoupledQps& problem);

}  // namespace samelight
