// Solves (L + diag(anchors)) X = B, where L is the Laplacian of a weighted graph: the minimum of
// Σ w (x_a - x_b)² + Σ anchor x² - 2 b'x for each column. Every connected part needs an anchor.
#pragma once

#include <span>

#include "samelight/qp/free_system.h"

namespace samelight {

Eigen::MatrixXd solve_laplacian(std::span<const Edge> edges, const Vector& weights,
                                const Vector& anchors, const Eigen::MatrixXd& b);

}  // namespace samelight
