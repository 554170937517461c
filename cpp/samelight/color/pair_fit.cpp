#include "samelight/color/pair_fit.h"

#include "samelight/image/plane.h"
#include "samelight/qp/dense_qp.h"

namespace samelight {
namespace {

constexpr double kWidestScale = 0.04, kNarrowestScale = 0.012;
constexpr double kTypicalNoise = 0.015;

// Weighted means in narrow bins stand in for the samples: a spline is straight across one.
class BinnedFit {
 public:
  void add(double x, double y, double weight) {
    Bin& bin = bins_[int(confine(x * kBins, 0.0, kBins - 1.0))];
    bin = {bin.weight + weight, bin.x + weight * x, bin.y + weight * y};
    total_ += weight;
  }

  // Where there are no samples, a faint pull towards zero decides.
  CurveVector solve(double min_slope, double max_slope, double caution = 1) const {
    static const CurveMatrix pull = roughness(1e-4, 1e-4, 2e-5);
    CurveMatrix normal = caution * pull;
    CurveVector moment = CurveVector::Zero();
    for (const Bin& bin : bins_) {
      if (!(bin.weight > 0)) continue;
      const CurveVector basis = curve_basis(bin.x / bin.weight);
      normal.noalias() += bin.weight / total_ * basis * basis.transpose();
      moment += bin.y / total_ * basis;
    }
    using Hessian = Eigen::Matrix<double, kCurveParameters, kCurveParameters, Eigen::RowMajor>;
    thread_local DenseQp qp;  // keeps its memory
    if (!qp.set_up(Hessian(normal), RowMajorMatrix(0, kCurveParameters))) return moment;
    CurveVector::Map(qp.linear().data()) = -moment;
    std::ranges::fill(qp.lower().subspan(1), min_slope);
    std::ranges::fill(qp.upper().subspan(1), max_slope);
    qp.solve();
    return CurveVector::Map(qp.x().data());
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

CurveVector fit_difference(std::span<const ChannelPair> samples, int rounds) {
  CurveVector fit = CurveVector::Zero();
  double noise = kWidestScale;
  for (int round = 0; round < rounds; ++round) {
    const Spline previous(fit);
    const double scale = std::max(kNarrowestScale, noise);
    BinnedFit bins;
    double total_error = 0;
    for (const auto& [a, b, bound] : samples) {
      const double middle = (a + b) / 2, error = round ? b - a - previous(middle) : 0;
      // A bound counts only while the fit breaks it.
      if (bound && bound * error <= 0) continue;
      bins.add(middle, b - a, scale * scale / (scale * scale + error * error));
      total_error += std::min(std::abs(error), kWidestScale);
    }
    // The less noise there is, the more a bend in the samples is to be believed.
    fit = bins.solve(-4.0 / 3, 4.0 / 3, std::clamp(std::pow(noise / kTypicalNoise, 3), 0.02, 1.0));
    if (round) noise = total_error / double(samples.size() + 1);
  }
  return fit;
}

CurveVector fit_plain(std::span<const double> x, std::span<const double> y) {
  BinnedFit bins;
  for (std::size_t i = 0; i < x.size(); ++i) bins.add(x[i], y[i], 1);
  return bins.solve(-5, 5);
}

CurveVector fit_regression(std::span<const ChannelPair> samples) {
  BinnedFit bins;
  for (const auto& [a, b, bound] : samples) {
    if (!bound) bins.add(a, b - a, 1);
  }
  CurveVector fit = bins.solve(0.2 - 1, 5 - 1);
  fit.tail<kCurveParameters - 1>().array() += 1;
  return fit;
}

}  // namespace samelight
