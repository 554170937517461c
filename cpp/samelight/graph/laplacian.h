// Solves (L + diag(anchors)) X = B, where L is the Laplacian of a weighted graph: the minimum of
// Σ w (x_a - x_b)² + Σ anchor x² - 2 b'x for each column. Every connected part needs an anchor.
#pragma once

#include <span>

#include "samelight/qp/free_system.h"

namespace samelight {

Eigen::MatrixXd solve_laplacian(std::span<const Edge> edges, const Vector& weights,
                                const Vector& anchors, const Eigen::MatrixXd& b);

// Numbers the connected parts in the order of their first nodes.
std::vector<int> connected_parts(int nodes, std::span<const Edge> edges);

// Which edges, taken in order, join two parts that were still apart (Kruskal's rule).
Mask spanning_edges(int nodes, std::span<const Edge> edges);

}  // namespace samelight
