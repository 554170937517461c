#include "samelight/color/pair_fit.h"

#include "samelight/color/curve_points.h"
#include "samelight/qp/dense_qp.h"
#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

constexpr double kWidestScale = 0.04, kNarrowestScale = 0.012;
constexpr double kTypicalNoise = 0.015;
constexpr double kLeastSlope = 0.2, kMostSlope = 5;  // of b against a, as in the paper
constexpr double kMostDifferenceSlope = 4.0 / 3;     // the same, for b - a against their midpoint

// Weighted means in narrow bins stand in for the samples: a spline is straight across one.
class BinnedFit {
 public:
  BinnedFit(const Eigen::ArrayXd& x, const Eigen::ArrayXd& y)
      : x_(x), y_(y), bins_((x * kBins).unaryExpr([](double position) {
          return int(confine(position, 0.0, kBins - 1.0));
        })) {}

  // Where there are no samples, a faint pull towards zero decides.
  CurveVector solve(const Eigen::ArrayXd& weights, double min_slope, double max_slope,
                    double caution = 1) const {
    static const CurveMatrix pull = roughness(1e-4, 1e-4, 2e-5);
    CurveMatrix normal;
    CurveVector moment;
    vectorised(best_kernels(), [&]() SAMELIGHT_INLINED { add_up(weights, normal, moment); });
    normal += caution * pull;
    thread_local DenseQp qp;  // keeps its memory
    if (!qp.set_up(normal, RowMajorMatrix(0, kCurveParameters))) return moment;
    CurveVector::Map(qp.linear().data()) = -moment;
    std::ranges::fill(qp.lower().subspan(1), min_slope);
    std::ranges::fill(qp.upper().subspan(1), max_slope);
    qp.solve();
    return CurveVector::Map(qp.x().data());
  }

 private:
  static constexpr int kBins = 64;

  SAMELIGHT_INLINE void add_up(const Eigen::ArrayXd& weights, CurveMatrix& normal,
                               CurveVector& moment) const {
    AtPoints<kBins> shares{}, x{}, y{};
    const auto add = [&](std::ptrdiff_t i) SAMELIGHT_INLINED {
      const int bin = bins_[i];
      const double weight = weights[i], weighted_x = weight * x_[i], weighted_y = weight * y_[i];
      shares[bin] += weight;
      x[bin] += weighted_x;
      y[bin] += weighted_y;
    };
    // Samples come sorted by tone, so each would wait for the one before it to leave their bin.
    const std::ptrdiff_t part = bins_.size() / 4;
    for (std::ptrdiff_t i = 0; i < part; ++i) {
      for (int k = 0; k < 4; ++k) add(i + k * part);
    }
    for (std::ptrdiff_t i = 4 * part; i < bins_.size(); ++i) add(i);
    for (int bin = 0; bin < kBins; ++bin) x[bin] /= shares[bin] > 0 ? shares[bin] : 1;
    const CurvePoints<kBins> points(x);
    normal = points.products(shares, points);
    const double scale = normal(0, 0) > 0 ? 1 / normal(0, 0) : 0;  // over the total weight
    normal *= scale;
    moment = scale * points.moments(y);
  }

  const Eigen::ArrayXd &x_, &y_;
  Eigen::ArrayXi bins_;
};

// Gives the samples their Cauchy weights, and returns about their mean error.
double reweigh(const ChannelPairs& samples, const CurveVector& fit, double scale,
               Eigen::ArrayXd& weights) {
  Eigen::ArrayXd errors = errors_of(fit, samples.middles, samples.differences);
  vectorised(best_kernels(),
             [count = samples.size(), square = scale * scale, sizes = errors.data(),
              bounds = samples.bounds.data(), out = weights.data()]() SAMELIGHT_INLINED {
               for (int i = 0; i < count; ++i) {
                 const double error = sizes[i], size = std::abs(error);
                 // A bound counts only while the fit breaks it.
                 const double counts = ((bounds[i] == 0) | (bounds[i] * error > 0)) ? 1 : 0;
                 out[i] = counts * square / (square + error * error);
                 sizes[i] = counts * (size < kWidestScale ? size : kWidestScale);
               }
             });
  return errors.sum() / (samples.size() + 1);
}

}  // namespace

Eigen::ArrayXd errors_of(const CurveVector& fit, const Eigen::ArrayXd& x, const Eigen::ArrayXd& y) {
  Eigen::ArrayXd errors(x.size());
  vectorised(best_kernels(), [&]() SAMELIGHT_INLINED {
    const TruncatedPowers curve(fit);
    const double *from = x.data(), *to = y.data();
    double* out = errors.data();
    for (std::ptrdiff_t i = 0, count = x.size(); i < count; ++i) out[i] = to[i] - curve(from[i]);
  });
  return errors;
}

CurveVector fit_difference(const ChannelPairs& samples, int rounds) {
  const BinnedFit bins(samples.middles, samples.differences);
  Eigen::ArrayXd weights = (samples.bounds == 0).cast<double>();
  CurveVector fit = CurveVector::Zero();
  double noise = kWidestScale;
  for (int round = 0; round < rounds; ++round) {
    // The less noise there is, the more a bend in the samples is to be believed.
    const double relative = noise / kTypicalNoise;
    const double caution = std::clamp(relative * relative * relative, 0.02, 1.0);
    if (round) noise = reweigh(samples, fit, std::max(kNarrowestScale, noise), weights);
    fit = bins.solve(weights, -kMostDifferenceSlope, kMostDifferenceSlope, caution);
  }
  return fit;
}

CurveVector fit_plain(const Eigen::ArrayXd& x, const Eigen::ArrayXd& y) {
  return BinnedFit(x, y).solve(Eigen::ArrayXd::Ones(x.size()), -5, 5);
}

CurveVector fit_regression(const ChannelPairs& samples, bool b_from_a) {
  const Eigen::ArrayXd change = (b_from_a ? 1 : -1) * samples.differences;
  const Eigen::ArrayXd from = samples.middles - change / 2;
  CurveVector fit =
      BinnedFit(from, change)
          .solve((samples.bounds == 0).cast<double>(), kLeastSlope - 1, kMostSlope - 1);
  fit.tail<kCurveParameters - 1>().array() += 1;
  return fit;
}

}  // namespace samelight
