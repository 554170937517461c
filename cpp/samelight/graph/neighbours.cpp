#include "samelight/graph/neighbours.h"

#include <algorithm>
#include <limits>
#include <queue>
#include <tuple>

namespace samelight {

Neighbours::Neighbours(int nodes, std::span<const Edge> edges, std::span<const double> weights)
    : lists_(nodes) {
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const auto [a, b] = edges[i];
    lists_[a].push_back({b, weights[i]});
    lists_[b].push_back({a, weights[i]});
  }
  for (auto& list : lists_) std::ranges::sort(list, {}, &Neighbour::node);
}

double Neighbours::shared_by(const Edge& pair) const {
  const auto& others = lists_[pair[1]];
  auto other = others.begin();
  double total = 0;
  for (const auto& [node, weight] : lists_[pair[0]]) {
    while (other != others.end() && other->node < node) ++other;
    if (other != others.end() && other->node == node) total += std::min(weight, other->weight);
  }
  return total;
}

std::vector<double> Neighbours::widest_paths(int source) const {
  std::vector<double> widths(lists_.size());
  std::priority_queue<std::pair<double, int>> open;
  open.emplace(widths[source] = std::numeric_limits<double>::max(), source);
  while (!open.empty()) {
    const auto [width, from] = open.top();
    open.pop();
    if (width < widths[from]) continue;
    for (const auto& [node, weight] : lists_[from]) {
      if (std::min(width, weight) > widths[node])
        open.emplace(widths[node] = std::min(width, weight), node);
    }
  }
  return widths;
}

std::vector<int> Neighbours::local_order() const {
  std::vector<int> order;
  std::vector<bool> is_placed(lists_.size());
  std::vector<int> placed_neighbours(lists_.size());
  // The share, and when it was reached: of two equal ones, the later goes first.
  std::priority_queue<std::tuple<double, std::size_t, int>> open;
  for (int start = 0; start < nodes(); ++start) {
    for (open.emplace(0, 0, start); !open.empty();) {
      const int from = std::get<int>(open.top());
      open.pop();
      if (is_placed[from]) continue;
      is_placed[from] = true;
      order.push_back(from);
      for (const auto& [node, weight] : lists_[from]) {
        if (is_placed[node]) continue;
        open.emplace(++placed_neighbours[node] / double(lists_[node].size()), order.size(), node);
      }
    }
  }
  return order;
}

std::vector<int> Neighbours::leaders() const {
  std::vector<int> leader(lists_.size(), -1);
  for (int first = 0; first < nodes(); ++first) {
    if (leader[first] >= 0) continue;
    leader[first] = first;
    for (const Neighbour& next : lists_[first]) {
      if (leader[next.node] < 0) leader[next.node] = first;
    }
  }
  return leader;
}

}  // namespace samelight
