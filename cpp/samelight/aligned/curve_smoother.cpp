#include "samelight/aligned/curve_smoother.h"

namespace samelight {
namespace {

// A slope is trusted for about this far beyond the samples that show it.
constexpr double kReach = 0.3;
// With no samples at all, this much weight on each knot keeps the prior.
constexpr double kRidge = 1e-9;

using Bands =
    Eigen::Array<double, Eigen::Dynamic, 3, Eigen::RowMajor>;  // (i, d) is entry (i, i + d)
using Sides = Eigen::Array<double, Eigen::Dynamic, 2, Eigen::RowMajor>;

// Gaussian elimination, for a positive definite matrix with five diagonals.
Sides solve_banded(Bands bands, Sides sides) {
  const int size = int(bands.rows());
  for (int i = 0; i < size; ++i) {
    const double inverse = 1 / bands(i, 0);
    for (int d = 1; d <= 2 && i + d < size; ++d) {
      const double factor = bands(i, d) * inverse;
      for (int e = d; e <= 2; ++e) bands(i + d, e - d) -= factor * bands(i, e);
      sides.row(i + d) -= factor * sides.row(i);
    }
    bands.row(i) *= inverse;
    sides.row(i) *= inverse;
  }
  for (int i = size - 1; i >= 0; --i) {
    for (int d = 1; d <= 2 && i + d < size; ++d) sides.row(i) -= bands(i, d) * sides.row(i + d);
  }
  return sides;
}

// Adds weight times the square of each difference of neighbouring knots.
template <std::size_t kTaps>
void penalise(Bands& bands, double weight, const std::array<double, kTaps>& difference) {
  for (Eigen::Index i = 0; i + Eigen::Index(kTaps) <= bands.rows(); ++i) {
    for (std::size_t a = 0; a < kTaps; ++a) {
      for (std::size_t b = a; b < kTaps; ++b)
        bands(i + a, b - a) += weight * difference[a] * difference[b];
    }
  }
}

}  // namespace

CurveSmoother::CurveSmoother(ToneTable prior)
    : prior_(std::move(prior)),
      scale_(float(prior_.segments()) / (prior_.last - prior_.first)),
      moments_(prior_.segments()) {}

void CurveSmoother::add(const Values& x, const Values& y, const Values& z, const Values& weights) {
  const int count = int(x.size());
  const float end = float(moments_.size());
  const Eigen::ArrayXf positions = ((x - prior_.first) * scale_).max(0.0f).min(end);
  const Eigen::ArrayXi left = positions.min(end - 1).cast<int>();
  Eigen::ArrayXf rest(count);
  prior_.evaluate(x.data(), rest.data(), count);
  rest = y - rest;
  with_covariate_ += Eigen::Array2d((weights * z * rest).sum(), (weights * z * z).sum());
  Moments* const moments = moments_.data();
  const float *at = positions.data(), *ys = rest.data(), *zs = z.data(), *ws = weights.data();
  const int* segments = left.data();
  for (int i = 0; i < count; ++i) {
    Moments& segment = moments[segments[i]];
    const float t = at[i] - float(segments[i]);
    const Eigen::Array4f terms = ws[i] * Eigen::Array4f(1 - t, t, ys[i], zs[i]), right = t * terms;
    segment.left += terms - right;
    segment.right += right;
  }
}

SmoothedCurve CurveSmoother::solve(double width) const {
  const int knots = prior_.segments() + 1;
  Bands bands = Bands::Zero(knots, 3);
  Sides sides = Sides::Zero(knots, 2);
  for (int i = 0; i + 1 < knots; ++i) {
    const auto& [left, right] = moments_[i];
    bands(i, 0) += left[0];
    bands(i, 1) += left[1];
    bands(i + 1, 0) += right[1];
    sides.row(i) += left.tail<2>().cast<double>().transpose();
    sides.row(i + 1) += right.tail<2>().cast<double>().transpose();
  }
  const double stiffness = width * width * width * width * scale_;
  penalise<3>(bands, stiffness * scale_ * scale_, {1, -2, 1});
  penalise<2>(bands, stiffness / (kReach * kReach), {1, -1});
  bands.col(0) += kRidge;

  const Sides solved = solve_banded(std::move(bands), sides);
  SmoothedCurve result{prior_, std::vector<float>(knots), with_covariate_[0], with_covariate_[1]};
  for (int i = 0; i < knots; ++i) {
    result.curve.values[i] += float(solved(i, 0));
    result.absorbed[i] = float(solved(i, 1));
    result.covariance -= sides(i, 1) * solved(i, 0);
    result.variance -= sides(i, 1) * solved(i, 1);
  }
  return result;
}

}  // namespace samelight
