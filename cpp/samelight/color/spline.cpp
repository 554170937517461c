#include "samelight/color/spline.h"

#include <algorithm>
#include <cmath>

#include "samelight/image/plane.h"

namespace samelight {
namespace {

struct Place {
  int segment;
  double t;  // within the segment, 0..1
};

Place locate(double x, int segments) {
  const double position = confine(x, 0.0, 1.0) * segments;
  const int segment = std::min(int(position), segments - 1);
  return {segment, position - segment};
}

// f(x) = curve_basis(x) . parameters, from 0 to 1.
CurveVector curve_basis(double x) {
  constexpr double kStep = 1.0 / kCurveSegments;
  const auto [segment, t] = locate(x, kCurveSegments);
  CurveVector basis = CurveVector::Unit(0);
  for (int k = 0; k < segment; ++k) {
    basis[k + 1] += kStep / 2;
    basis[k + 2] += kStep / 2;
  }
  basis[segment + 1] += kStep * t * (1 - t / 2);
  basis[segment + 2] += kStep * t * t / 2;
  return basis;
}

}  // namespace

CurveVector slope_basis(double x) {
  const auto [segment, t] = locate(x, kCurveSegments);
  CurveVector basis = CurveVector::Zero();
  basis[segment + 1] = 1 - t;
  basis[segment + 2] = t;
  return basis;
}

Spline::Spline(std::span<const double> parameters)
    : segments_(int(parameters.size()) - 2),
      slopes_(parameters.begin() + 1, parameters.end()),
      values_(slopes_.size(), parameters[0]) {
  for (int k = 0; k < segments_; ++k) {
    values_[k + 1] = values_[k] + (slopes_[k] + slopes_[k + 1]) / (2 * segments_);
  }
}

double Spline::inverse(double y) const {
  if (y <= values_.front()) return (y - values_.front()) / slopes_.front();
  if (y >= values_.back()) return 1 + (y - values_.back()) / slopes_.back();
  const auto k =
      std::count_if(values_.begin() + 1, values_.end() - 1, [y](double v) { return v <= y; });
  // The root of a quadratic, in the form that stays exact as the segment straightens.
  const double rise = y - values_[k], bend = (slopes_[k + 1] - slopes_[k]) * segments_;
  const double slope_at_y = std::sqrt(std::max(0.0, slopes_[k] * slopes_[k] + 2 * bend * rise));
  return double(k) / segments_ + 2 * rise / (slopes_[k] + slope_at_y);
}

// The lines outside 0..1 are two more quadratics, so that every point takes the same few steps.
void Spline::evaluate(std::span<const double> x, double* y) const {
  const double segments = segments_, step = 1 / segments;
  std::vector<std::array<double, 3>> pieces(segments_ + 2);
  pieces.front() = {values_.front() - slopes_.front() * step, slopes_.front() * step, 0};
  for (int k = 0; k < segments_; ++k) {
    pieces[k + 1] = {values_[k], slopes_[k] * step, (slopes_[k + 1] - slopes_[k]) * step / 2};
  }
  pieces.back() = {values_.back(), slopes_.back() * step, 0};

  // Finding the pieces vectorises only in a loop of its own.
  constexpr std::size_t kBatch = 128;
  for (std::size_t start = 0; start < x.size(); start += kBatch) {
    const int count = int(std::min(kBatch, x.size() - start));
    int piece[kBatch];
    double t[kBatch];
    for (int i = 0; i < count; ++i) {
      const double position = x[start + i] * segments + 1;
      piece[i] = int(confine(position, 0.0, segments + 1));
      t[i] = position - piece[i];
    }
    for (int i = 0; i < count; ++i) {
      const auto& [c0, c1, c2] = pieces[piece[i]];
      y[start + i] = c0 + t[i] * (c1 + t[i] * c2);
    }
    for (std::size_t i = start; i < start + count; ++i) y[i] = is_finite_sample(x[i]) ? y[i] : x[i];
  }
}

void Spline::invert(std::span<const double> y, double* x) const {
  for (double value : y) *x++ = inverse(value);
}

SplinePieces Spline::pieces() const {
  SplinePieces pieces{{}, {}, segments_, float(slopes_.front()), float(slopes_.back())};
  for (int k = 0; k < segments_; ++k) {
    const double powers[] = {values_[k], slopes_[k] / segments_,
                             (slopes_[k + 1] - slopes_[k]) / (2 * segments_)};
    for (int p = 0; p < 3; ++p) pieces.by_power[p][k] = pieces.pieces[k][p] = float(powers[p]);
  }
  return pieces;
}

CurveMatrix roughness(double value, double slope, double bend) {
  // Three Gauss-Legendre points integrate the quartic f² exactly.
  const double points[3][2] = {
      {0.5 - std::sqrt(0.15), 5.0 / 18}, {0.5, 8.0 / 18}, {0.5 + std::sqrt(0.15), 5.0 / 18}};
  CurveMatrix total = CurveMatrix::Zero();
  for (int k = 0; k < kCurveSegments; ++k) {
    const CurveVector second =
        kCurveSegments * (CurveVector::Unit(k + 2) - CurveVector::Unit(k + 1));
    total += bend * second * second.transpose();
    for (const auto& [t, weight] : points) {
      const double x = (k + t) / kCurveSegments;
      const CurveVector f = curve_basis(x), first = slope_basis(x);
      total += weight * (value * f * f.transpose() + slope * first * first.transpose());
    }
  }
  return total / kCurveSegments;
}

}  // namespace samelight
