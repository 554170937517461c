// Which nodes of a graph are connected.
#pragma once

#include <span>

#include "samelight/qp/free_system.h"

namespace samelight {

// Numbers the connected parts in the order of their first nodes.
std::vector<int> connected_parts(int nodes, std::span<const Edge> edges);

// Which edges, taken in order, join two parts that were still apart (Kruskal's rule).
Mask spanning_edges(int nodes, std::span<const Edge> edges);

}  // namespace samelight
