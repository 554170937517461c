#include "samelight/color/pair_fit.h"

#include "samelight/image/plane.h"
#include "samelight/qp/dense_qp.h"

namespace samelight {
namespace {

constexpr int kRobustFits = 3;
constexpr double kOutlierScale = 0.04;

// Weighted means in narrow bins stand in for the samples: a spline is straight across one.
class BinnedFit {
 public:
  void add(double x, double y, double weight) {
    Bin& bin = bins_[int(confine(x * kBins, 0.0, kBins - 1.0))];
    bin = {bin.weight + weight, bin.x + weight * x, bin.y + weight * y};
    total_ += weight;
  }

  // Where there are no samples, a faint pull towards zero decides.
  CurveVector solve(double min_slope, double max_slope) const {
    static const CurveMatrix pull = roughness(1e-4, 1e-4, 1e-5);
    CurveMatrix normal = pull;
    CurveVector moment = CurveVector::Zero();
    for (const Bin& bin : bins_) {
      if (!(bin.weight > 0)) continue;
      const CurveVector basis = curve_basis(bin.x / bin.weight);
      normal.noalias() += bin.weight / total_ * basis * basis.transpose();
      moment += bin.y / total_ * basis;
    }
    constexpr int kSlopes = kCurveParameters - 1;
    Eigen::MatrixXd normals = Eigen::MatrixXd::Zero(kCurveParameters, 2 * kSlopes);
    normals.bottomLeftCorner(kSlopes, kSlopes).diagonal().setConstant(1);
    normals.bottomRightCorner(kSlopes, kSlopes).diagonal().setConstant(-1);
    Eigen::VectorXd limits(2 * kSlopes);
    limits << Eigen::VectorXd::Constant(kSlopes, min_slope),
        Eigen::VectorXd::Constant(kSlopes, -max_slope);
    return solve_dense_qp(normal, moment, normals, limits).x;
  }

 private:
  static constexpr int kBins = 64;
  struct Bin {
    double weight, x, y;
  };
  Bin bins_[kBins] = {};
  double total_ = 0;
};

}  // namespace

CurveVector fit_difference(std::span<const ChannelPair> samples) {
  CurveVector fit = CurveVector::Zero();
  for (int round = 0; round < kRobustFits; ++round) {
    const Spline previous(std::span(fit.data(), kCurveParameters));
    BinnedFit bins;
    for (const auto& [a, b] : samples) {
      const double middle = (a + b) / 2;
      const double error = round ? (b - a - previous(middle)) / kOutlierScale : 0;
      bins.add(middle, b - a, 1 / (1 + error * error));
    }
    fit = bins.solve(-4.0 / 3, 4.0 / 3);
  }
  return fit;
}

CurveVector fit_regression(std::span<const ChannelPair> samples) {
  BinnedFit bins;
  for (const auto& [a, b] : samples) bins.add(a, b - a, 1);
  CurveVector fit = bins.solve(0.2 - 1, 5 - 1);
  fit.tail<kCurveParameters - 1>().array() += 1;
  return fit;
}

}  // namespace samelight
