#include "samelight/graph/laplacian.h"

#include <Eigen/SparseCholesky>
#include <optional>
#include <utility>

#include "samelight/qp/elimination.h"

namespace samelight {
namespace {

// Whether a factor would cost more than conjugate gradients usually do. It grows with the cube of
// the nodes on a graph with many long edges, which is just where those converge soonest.
bool fills_in(int nodes, std::span<const Edge> edges, Eigen::Index columns) {
  constexpr double kProductsPerEntry = 1000;
  const double most = kProductsPerEntry * double(nodes + edges.size()) * double(columns + 1);
  return std::pow(nodes, 3) / 6 > most && !plan_elimination(nodes, edges, most);
}

// Scaled by the diagonal. Nothing, if they do not converge.
std::optional<Eigen::MatrixXd> by_conjugate_gradients(const Eigen::SparseMatrix<double>& lower,
                                                      const Eigen::MatrixXd& b) {
  constexpr double kTolerance = 1e-12;
  const Vector inverses = Vector(lower.diagonal()).cwiseInverse();
  if (!inverses.allFinite() || inverses.minCoeff() <= 0) return {};
  Eigen::MatrixXd x = Eigen::MatrixXd::Zero(b.rows(), b.cols());
  for (Eigen::Index column = 0; column < b.cols(); ++column) {
    Vector residual = b.col(column), direction = inverses.cwiseProduct(residual);
    double energy = residual.dot(direction);
    const double goal = kTolerance * kTolerance * energy;
    for (Eigen::Index iteration = 0; energy > goal; ++iteration) {
      const Vector response = lower.selfadjointView<Eigen::Lower>() * direction;
      const double curvature = direction.dot(response);
      if (!(curvature > 0) || iteration == b.rows()) return {};
      x.col(column) += energy / curvature * direction;
      residual -= energy / curvature * response;
      const double previous = std::exchange(energy, residual.dot(inverses.cwiseProduct(residual)));
      direction = inverses.cwiseProduct(residual) + energy / previous * direction;
    }
  }
  return x;
}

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
  if (fills_in(int(anchors.size()), edges, b.cols())) {
    if (auto x = by_conjugate_gradients(lower, b)) return std::move(*x);
  }
  const Eigen::SimplicialLLT<Eigen::SparseMatrix<double>> cholesky(lower);
  if (cholesky.info() != Eigen::Success) throw NotPositiveDefinite();
  return cholesky.solve(b);
}

}  // namespace samelight
