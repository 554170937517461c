// A penalised least-squares curve (Whittaker 1923; Eilers and Marx 1996). With g = f - prior, and
// weights that add up to 1, it minimises
//   sum w (f(x) + a z - y)² + width⁴ ∫ (g''² + g'² / reach²).
// So it averages over about `width` of x, and where samples end it returns to the prior's slope.
// The coefficient a, of a covariate z, is left to the caller, who may share it between curves.
#pragma once

#include <Eigen/Core>

#include "samelight/color/tone_table.h"

namespace samelight {

struct SmoothedCurve {
  ToneTable curve;              // for a = 0
  std::vector<float> absorbed;  // the knots fall by a times this
  double covariance, variance;  // of z with y and with itself, in what no curve explains
};

class CurveSmoother {
 public:
  explicit CurveSmoother(ToneTable prior);

  using Values = Eigen::Ref<const Eigen::ArrayXf>;
  void add(const Values& x, const Values& y, const Values& z, const Values& weights);

  SmoothedCurve solve(double width) const;

 private:
  // Of a segment: the sums of (1 - t, t, y, z), as its left and its right knot share in them.
  struct Moments {
    Eigen::Array4f left = Eigen::Array4f::Zero(), right = Eigen::Array4f::Zero();
  };

  ToneTable prior_;
  float scale_;  // segments to a unit of x
  std::vector<Moments> moments_;
  Eigen::Array2d with_covariate_ = Eigen::Array2d::Zero();  // z y and z z
};

}  // namespace samelight
