#include "samelight/graph/laplacian.h"

#include <Eigen/SparseCholesky>
#include <numeric>

namespace samelight {
namespace {

// Union-find in which a part's root is its first node.
class Parts {
 public:
  explicit Parts(int nodes) : parent_(nodes) { std::iota(parent_.begin(), parent_.end(), 0); }

  int root(int node) {
    while (parent_[node] != node) node = parent_[node] = parent_[parent_[node]];
    return node;
  }

  bool join(const Edge& edge) {
    const int a = root(edge[0]), b = root(edge[1]);
    parent_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

 private:
  std::vector<int> parent_;
};

}  // namespace

Eigen::MatrixXd solve_laplacian(std::span<const Edge> edges, const Vector& weights,
                                const Vector& anchors, const Eigen::MatrixXd& b) {
  std::vector<Eigen::Triplet<double>> entries;
  for (int node = 0; node < anchors.size(); ++node) entries.emplace_back(node, node, anchors[node]);
  for (int i = 0; i < weights.size(); ++i) {
    const auto [column, row] = std::minmax(edges[i][0], edges[i][1]);
    entries.emplace_back(row, column, -weights[i]);
    for (int node : edges[i]) entries.emplace_back(node, node, weights[i]);
  }
  Eigen::SparseMatrix<double> lower(anchors.size(), anchors.size());
  lower.setFromTriplets(entries.begin(), entries.end());
  const Eigen::SimplicialLLT<Eigen::SparseMatrix<double>> cholesky(lower);
  if (cholesky.info() != Eigen::Success) throw NotPositiveDefinite();
  return cholesky.solve(b);
}

std::vector<int> connected_parts(int nodes, std::span<const Edge> edges) {
  Parts parts(nodes);
  for (const Edge& edge : edges) parts.join(edge);
  std::vector<int> labels(nodes);
  for (int node = 0, count = 0; node < nodes; ++node) {
    labels[node] = parts.root(node) == node ? count++ : labels[parts.root(node)];
  }
  return labels;
}

Mask spanning_edges(int nodes, std::span<const Edge> edges) {
  Parts parts(nodes);
  Mask joins(edges.size());
  for (int i = 0; i < joins.size(); ++i) joins[i] = parts.join(edges[i]);
  return joins;
}

}  // namespace samelight
