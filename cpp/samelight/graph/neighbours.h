// Questions about who is next to whom in the match graph.
#pragma once

#include <span>

#include "samelight/qp/block_matrix.h"

namespace samelight {

class Neighbours {
 public:
  struct Neighbour {
    int node;
    double weight;
  };

  Neighbours(int nodes, std::span<const Edge> edges, std::span<const double> weights);

  int nodes() const { return int(lists_.size()); }

  // Σ min(w_ak, w_kb) over the nodes k next to both. With weights of 1, the number of them.
  double shared_by(const Edge& pair) const;

  // For each node, the weakest edge on the strongest path from `source`. Zero if there is none.
  std::vector<double> widest_paths(int source) const;

  // Each next node is the one with the largest share of its neighbours placed already, so that a
  // cluster is finished before another is begun. Each connected part starts at its lowest node.
  std::vector<int> local_order() const;

  // Each node that has no leader yet becomes one, and takes its free neighbours. Unlike connected
  // parts, these groups do not chain.
  std::vector<int> leaders() const;

 private:
  std::vector<std::vector<Neighbour>> lists_;  // by rising node
};

}  // namespace samelight
