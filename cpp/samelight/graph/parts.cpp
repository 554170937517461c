#include "samelight/graph/parts.h"

#include <algorithm>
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
