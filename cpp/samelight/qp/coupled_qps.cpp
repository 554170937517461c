#include "samelight/qp/coupled_qps.h"

namespace samelight {

RowMajorMatrix solve_coupled_qps(const CoupledQps& problem) {
  constexpr int kSize = CoupledQps::kSize, kPart = kCurveParameters;
  const int nodes = int(problem.offsets.rows()), count = int(problem.offsets.cols());
  std::vector<std::vector<int>> edges_at(nodes);
  for (int edge = 0; edge < int(problem.edges.size()); ++edge) {
    for (int node : problem.edges[edge]) edges_at[node].push_back(edge);
  }
  RowMajorMatrix x = RowMajorMatrix::Zero(nodes, kSize), pulls = x;  // pulls = -(H - D)x
  std::vector<bool> is_due(nodes);
  for (int node = 0; node < nodes; ++node) is_due[node] = problem.offsets.row(node).maxCoeff() > 0;

  DenseQp qp;
  RowMajorMatrix normals;
  for (int sweep = 0; sweep < problem.max_sweeps; ++sweep) {
    for (int node = 0; node < nodes; ++node) {
      if (!is_due[node] || problem.is_held[node]) continue;
      is_due[node] = false;
      const auto hessian = problem.diagonal.middleRows(node * kSize, kSize);
      normals = problem.normals(Eigen::seqN(node, count, nodes), Eigen::placeholders::all);
      if (!qp.set_up(hessian, normals)) continue;
      Vector::Map(qp.linear().data(), kSize) = -pulls.row(node);
      Vector::Map(qp.lower().data() + kSize, count) = problem.offsets.row(node);
      if (qp.solve() != QpStatus::kSolved) continue;
      const auto solution = Vector::Map(qp.x().data(), kSize);
      const Vector step = solution - x.row(node).transpose();
      x.row(node) = solution;
      // H(0, 0) is the node's total weight, since the first basis function is 1 everywhere.
      const bool has_moved =
          step.dot(hessian * step) > problem.tolerance * problem.tolerance * hessian(0, 0);
      for (int edge : edges_at[node]) {
        const bool is_first = problem.edges[edge][0] == node;
        const int other = problem.edges[edge][is_first];
        for (int c = 0; c < CoupledQps::kChannels; ++c) {
          const CurveMatrix& block = problem.off_diagonal[edge][c];
          const CurveVector part = step.segment<kPart>(c * kPart);
          pulls.row(other).segment<kPart>(c * kPart) -=
              is_first ? CurveVector(block.transpose() * part) : CurveVector(block * part);
        }
        if (has_moved) is_due[other] = true;
      }
    }
  }
  return x;
}

}  // namespace samelight
