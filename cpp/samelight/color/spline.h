// C1 quadratic splines on K equal segments of 0..1, continued in a straight line outside.
// The K + 2 parameters are f(0) and the slopes at the knots. The derivative interpolates those
// linearly, so bounds on them bound the slope everywhere: monotony is a box constraint.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "samelight/color/kernels/kernels.h"

namespace samelight {

// The curves that are solved for have the paper's five segments.
constexpr int kCurveSegments = 5;
constexpr int kCurveParameters = kCurveSegments + 2;
using CurveVector = Eigen::Matrix<double, kCurveParameters, 1>;
using CurveMatrix = Eigen::Matrix<double, kCurveParameters, kCurveParameters, Eigen::RowMajor>;

class Spline {
 public:
  // Three parameters or more.
  explicit Spline(std::span<const double> parameters);

  // The x with f(x) = y. All slopes must be positive.
  double inverse(double y) const;

  // NaN and infinity stay as they are.
  void evaluate(std::span<const double> x, double* y) const;
  void invert(std::span<const double> y, double* x) const;

  // For the vector kernels. There must be at most SplinePieces::kMaxSegments segments.
  SplinePieces pieces() const;

 private:
  int segments_;
  std::vector<double> slopes_;
  std::vector<double> values_;  // at the knots
};

// f'(x) = slope_basis(x) . parameters.
CurveVector slope_basis(double x);

// z' Q z = value ∫f² + slope ∫f'² + bend ∫f''², over 0..1.
CurveMatrix roughness(double value, double slope, double bend);

}  // namespace samelight
