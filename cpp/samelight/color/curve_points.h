// A five-segment spline at many points, in forms without branches or look-ups, which vectorise.
#pragma once

#include "samelight/color/spline.h"
#include "samelight/image/plane.h"
#include "samelight/simd/compiler.h"

namespace samelight {

// The line that the spline follows below zero, plus a parabola that starts at each knot.
class TruncatedPowers {
 public:
  explicit TruncatedPowers(const CurveVector& curve) : value_(curve[0]), slope_(curve[1]) {
    double before = 0;
    for (int k = 0; k <= kCurveSegments; ++k) {
      const double bend = k < kCurveSegments ? (curve[k + 2] - curve[k + 1]) * kCurveSegments : 0;
      squares_[k] = (bend - before) / 2;
      before = bend;
    }
  }

  SAMELIGHT_INLINE double operator()(double x) const {
    double sum = value_ + slope_ * x;
    for (int k = 0; k <= kCurveSegments; ++k) sum += squares_[k] * beyond(x, k) * beyond(x, k);
    return sum;
  }

  SAMELIGHT_INLINE double slope(double x) const {
    double sum = 0;
    for (int k = 0; k <= kCurveSegments; ++k) sum += squares_[k] * beyond(x, k);
    return slope_ + 2 * sum;
  }

 private:
  SAMELIGHT_INLINE static double beyond(double x, int knot) {
    const double distance = x - double(knot) / kCurveSegments;
    return distance > 0 ? distance : 0;
  }

  double value_, slope_, squares_[kCurveSegments + 1];
};

// A value at each of a fixed number of points, which is a multiple of four.
template <int kPoints>
struct alignas(32) AtPoints {
  double values[kPoints];

  SAMELIGHT_INLINE double& operator[](int point) { return values[point]; }
  SAMELIGHT_INLINE double operator[](int point) const { return values[point]; }
  SAMELIGHT_INLINE const Quad* quads() const { return reinterpret_cast<const Quad*>(values); }
};

// The spline's basis at each point: f(x) = basis(x) . parameters.
template <int kPoints>
class CurvePoints {
 public:
  using Values = AtPoints<kPoints>;

  SAMELIGHT_INLINE explicit CurvePoints(const Values& x) {
    constexpr double kStep = 1.0 / kCurveSegments;
    for (int i = 0; i < kPoints; ++i) {
      basis_[0][i] = 1;
      double carried = x[i] < 0 ? x[i] : 0;
      for (int k = 0; k < kCurveSegments; ++k) {
        const double t = confine(x[i] * kCurveSegments - k, 0.0, 1.0);
        const double rising = kStep / 2 * t * t;
        basis_[k + 1][i] = carried + (kStep * t - rising);
        carried = rising;
      }
      basis_[kCurveSegments + 1][i] = carried + (x[i] > 1 ? x[i] - 1 : 0);
    }
  }

  // Σ value basis.
  SAMELIGHT_INLINE CurveVector moments(const Values& values) const {
    Quad sums[kCurveParameters];
    for (int k = 0; k < kCurveParameters; ++k) sums[k] = values.quads()[0] * basis_[k].quads()[0];
    for (int i = 1; i < kPoints / 4; ++i) {
      for (int k = 0; k < kCurveParameters; ++k)
        sums[k] += values.quads()[i] * basis_[k].quads()[i];
    }
    CurveVector result;
    for (int k = 0; k < kCurveParameters; ++k)
      result[k] = (sums[k][0] + sums[k][1]) + (sums[k][2] + sums[k][3]);
    return result;
  }

  // Σ weight basis other', where `other` is the basis at other points.
  SAMELIGHT_INLINE CurveMatrix products(const Values& weights, const CurvePoints& other) const {
    CurveMatrix result;
    for (int k = 0; k < kCurveParameters; ++k) {
      Values weighted;
      for (int i = 0; i < kPoints; ++i) weighted[i] = weights[i] * basis_[k][i];
      result.row(k) = other.moments(weighted);
    }
    return result;
  }

 private:
  Values basis_[kCurveParameters];
};

}  // namespace samelight
