#include "samelight/qp/conjugate_gradient.h"

#include <Eigen/Cholesky>
#include <utility>

namespace samelight {

Vector ConjugateGradient::solve(const Mask& held, const Vector& b, const Vector& guess) {
  constexpr double kTolerance = 1e-11;
  constexpr int kMaxIterations = 5000;

  std::vector<Block> inverses;
  for (int node = 0; node < matrix_.nodes(); ++node) {
    const Eigen::LLT<Block> cholesky(mask_block(matrix_.diagonal[node], held, node, node));
    if (cholesky.info() != Eigen::Success) throw NotPositiveDefinite();
    inverses.push_back(cholesky.solve(Block::Identity()));
  }
  const auto precondition = [&](Vector vector) {
    for (int node = 0; node < matrix_.nodes(); ++node) {
      block_of(vector, node) = inverses[node].lazyProduct(block_of(vector, node)).eval();
    }
    return vector;
  };
  const auto multiply = [&](const Vector& vector) -> Vector {
    return held.select(0, matrix_ * vector);
  };

  const double goal = kTolerance * kTolerance * b.dot(precondition(b));
  if (goal == 0) return Vector::Zero(b.size());
  Vector x = guess, residual = b - multiply(x), direction = precondition(residual);
  double energy = residual.dot(direction);
  for (int iteration = 0; iteration < kMaxIterations && energy > goal; ++iteration) {
    const Vector response = multiply(direction);
    const double curvature = direction.dot(response);
    if (!(curvature > 0)) throw NotPositiveDefinite();
    x += energy / curvature * direction;
    residual -= energy / curvature * response;
    const Vector preconditioned = precondition(residual);
    const double previous = std::exchange(energy, residual.dot(preconditioned));
    direction = preconditioned + energy / previous * direction;
  }
  return x;
}

}  // namespace samelight
