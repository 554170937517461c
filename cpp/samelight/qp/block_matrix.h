// A symmetric matrix of 8 x 8 blocks on a graph: one for each node and one for each edge.
#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

namespace samelight {

constexpr int kBlockSize = 8;
using Block = Eigen::Matrix<double, kBlockSize, kBlockSize>;
using BlockVector = Eigen::Matrix<double, kBlockSize, 1>;
using Vector = Eigen::VectorXd;

// Two different nodes. The same two may be joined more than once.
using Edge = std::array<int, 2>;

inline auto block_of(Vector& vector, int node) {
  return vector.segment<kBlockSize>(kBlockSize * node);
}
inline auto block_of(const Vector& vector, int node) {
  return vector.segment<kBlockSize>(kBlockSize * node);
}

struct BlockMatrix {
  std::vector<Edge> edges;
  std::vector<Block> diagonal;
  std::vector<Block> off_diagonal;  // rows of an edge's first node, columns of its second

  int nodes() const { return int(diagonal.size()); }
  int size() const { return kBlockSize * nodes(); }

  Vector operator*(const Vector& x) const {
    Vector product(size());
    for (int node = 0; node < nodes(); ++node) {
      block_of(product, node) = diagonal[node].lazyProduct(block_of(x, node));
    }
    for (std::size_t i = 0; i < edges.size(); ++i) {
      const auto [a, b] = edges[i];
      block_of(product, a) += off_diagonal[i].lazyProduct(block_of(x, b));
      block_of(product, b) += off_diagonal[i].transpose().lazyProduct(block_of(x, a));
    }
    return product;
  }
};

}  // namespace samelight
