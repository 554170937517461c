#include "samelight/qp/elimination.h"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <algorithm>

namespace samelight {
namespace {

std::vector<int> minimum_degree_order(int nodes, std::span<const Edge> edges) {
  std::vector<Eigen::Triplet<double>> entries;
  for (int node = 0; node < nodes; ++node) entries.emplace_back(node, node, 1);
  for (const auto& [a, b] : edges) entries.emplace_back(a, b, 1);
  Eigen::SparseMatrix<double> pattern(nodes, nodes);
  pattern.setFromTriplets(entries.begin(), entries.end());
  Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, int> order;
  Eigen::AMDOrdering<int>()(pattern, order);
  return {order.indices().begin(), order.indices().end()};
}

}  // namespace

std::shared_ptr<const Elimination> plan_elimination(int nodes, std::span<const Edge> edges,
                                                    double max_block_products) {
  Elimination plan;
  plan.node_at = minimum_degree_order(nodes, edges);
  plan.position.resize(nodes);
  for (int k = 0; k < nodes; ++k) plan.position[plan.node_at[k]] = k;

  // A column has its own edges' rows, and those that its children in the tree hand up.
  std::vector<std::vector<int>> pending(nodes);
  for (const auto& [a, b] : edges) {
    const auto [column, row] = std::minmax(plan.position[a], plan.position[b]);
    pending[column].push_back(row);
  }
  plan.left_of_diagonal.resize(nodes);
  plan.column_start.push_back(0);
  for (int column = 0; column < nodes; ++column) {
    std::vector<int> rows = std::move(pending[column]);
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    plan.block_products += 0.5 * double(rows.size() + 1) * double(rows.size() + 2);
    if (plan.block_products > max_block_products) return nullptr;
    plan.row_of_slot.push_back(column);
    for (int row : rows) {
      plan.left_of_diagonal[row].push_back({column, int(plan.row_of_slot.size())});
      plan.row_of_slot.push_back(row);
    }
    plan.column_start.push_back(int(plan.row_of_slot.size()));
    if (rows.empty()) continue;
    pending[rows[0]].insert(pending[rows[0]].end(), rows.begin() + 1, rows.end());
  }
  plan.path_blocks.resize(nodes);
  for (int column = nodes - 1; column >= 0; --column) {
    const int parent = plan.parent(column);
    plan.path_blocks[column] = plan.column_start[column + 1] - plan.column_start[column] +
                               (parent < 0 ? 0 : plan.path_blocks[parent]);
  }
  return std::make_shared<const Elimination>(std::move(plan));
}

}  // namespace samelight
