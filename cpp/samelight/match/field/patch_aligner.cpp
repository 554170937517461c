#include "samelight/match/field/patch_aligner.h"

#include <algorithm>

#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

constexpr float kMaxAreaRatio = 12;   // a zoom of 3.5: the pyramid reaches little further
constexpr float kMaxAnisotropy = 2;   // a surface that has turned by 60°
constexpr float kEdgeMargin = 2;      // a patch may hang over the target's edge by a quarter
constexpr float kUsefulGain = 0.01f;  // of correlation: after a smaller step, it has converged

bool is_plausible(const Warp& warp) {
  // For singular values s and t, (s² + t²) / st = s/t + t/s.
  const float area = warp.determinant();
  return area > 1 / kMaxAreaRatio && area < kMaxAreaRatio &&
         squared_length(warp.right) + squared_length(warp.down) <
             (kMaxAnisotropy + 1 / kMaxAnisotropy) * area;
}

}  // namespace

PatchAligner::PatchAligner(const PatchImage& source, const PatchGrid& grid, int x, int y,
                           const PreparedPhoto& target, const Kernels& kernels)
    : source_(source),
      statistics_(grid(x, y)),
      target_(target),
      kernels_(kernels),
      level_(grid.level()),
      x_(x),
      y_(y),
      patch_(PatchGrid::patch(source, x, y)) {}

float PatchAligner::score(const Warp& warp) {
  if (!is_plausible(warp)) return kWorstCorrelation;
  const int level = std::clamp(level_ + warp.level_shift(), 0, kLevels - 1);
  const PatchImage& image = target_.patches(level);
  const float scale = level_scale(level - level_);
  const Point centre = scale * warp.centre;
  if (!(centre.x > kEdgeMargin && centre.x < float(image.width()) - kEdgeMargin &&
        centre.y > kEdgeMargin && centre.y < float(image.height()) - kEdgeMargin)) {
    return kWorstCorrelation;
  }
  // Half a pixel back to pixel indices, and half a weight step on so that the kernel rounds.
  constexpr float kOne = 1 << 16, kOrigin = kOne * (0.5f / 64 - 0.5f);
  constexpr float kReach = 0.5f * (kPatchSide - 1);
  const Point first = kOne * scale * warp.at({-kReach, -kReach}) + Point{kOrigin, kOrigin};
  const Point right = kOne * scale * warp.right, down = kOne * scale * warp.down;
  const PatchSums sums = kernels_.warp_patch(
      image.paired(),
      {int(first.x), int(first.y), int(right.x), int(right.y), int(down.x), int(down.y)}, patch_,
      warped_);

  constexpr float kFlatness = PatchStatistics::kFlatness * kWarpedGain * kWarpedGain;
  const float sum = float(sums.sum);
  warped_mean_ = sum / kPatchArea;
  warped_inverse_norm_ = 1 / std::sqrt(float(sums.squares) - sum * warped_mean_ + kFlatness);
  return (float(sums.products) - statistics_.mean * sum) * statistics_.inverse_norm *
         warped_inverse_norm_;
}

NodeMatch PatchAligner::refine(const Warp& start, float worth_refining, int steps) {
  return vectorised(kernels_, [&]() SAMELIGHT_INLINED {
    NodeMatch best{start, score(start), State::kCandidate};
    if (best.correlation <= std::max(worth_refining, kWorstCorrelation)) return best;
    while (steps-- > 0) {
      const Warp warp = gauss_newton_step(best);
      const float correlation = score(warp), gain = correlation - best.correlation;
      if (gain > 0) best = {warp, correlation, State::kCandidate};
      if (gain < kUsefulGain) break;
    }
    return best;
  });
}

// With unit patches s and t, d = (J'J + damping)^-1 J'(t - (s.t) s) moves s onto t, so the warp
// is composed with the inverse of d, to first order.
Warp PatchAligner::gauss_newton_step(const NodeMatch& from) {
  if (!jacobian_) jacobian_.emplace(source_, x_, y_);
  constexpr int kParameters = PatchJacobian::kParameters;
  float gradient[kParameters], d[kParameters] = {};
  for (int k = 0; k < kParameters; ++k) {
    const float centred =
        float(dot(jacobian_->by[k], warped_)) - statistics_.jacobian_sums[k] * warped_mean_;
    gradient[k] =
        centred * warped_inverse_norm_ - from.correlation * statistics_.jacobian_by_patch[k];
  }
  for (int i = 0; i < kParameters; ++i) {
    for (int k = 0; k < kParameters; ++k) d[i] += statistics_.inverse_hessian[i][k] * gradient[k];
  }
  const Warp& warp = from.warp;
  return {warp.at({-d[0], -d[1]}), warp.step({1 - d[2], -d[3]}), warp.step({-d[4], 1 - d[5]})};
}

}  // namespace samelight
