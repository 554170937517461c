#include "samelight/match/features/patch_grid.h"

#include <algorithm>

#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

constexpr int kParameters = PatchJacobian::kParameters;
constexpr float kMinDeviation = 2;   // levels: a flatter patch cannot correlate, so it is skipped
constexpr float kFullCorner = 0.6f;  // the ratio of eigenvalues that fixes a patch well enough
// A patch says much about its shift and little about its shape, so the shape is held back.
constexpr float kDamping[kParameters] = {0.03f, 0.03f, 3, 3, 3, 3};

// Gauss-Jordan without pivoting, which positive definite matrices do not need.
void invert(float (&matrix)[kParameters][kParameters]) {
  for (int k = 0; k < kParameters; ++k) {
    const float inverse_pivot = 1 / matrix[k][k];
    matrix[k][k] = 1;
    for (float& value : matrix[k]) value *= inverse_pivot;
    for (int i = 0; i < kParameters; ++i) {
      if (i == k) continue;
      const float factor = matrix[i][k];
      matrix[i][k] = 0;
      for (int j = 0; j < kParameters; ++j) matrix[i][j] -= factor * matrix[k][j];
    }
  }
}

float cornerness(float xx, float xy, float yy) {
  const float mean = 0.5f * (xx + yy), gap = std::sqrt(0.25f * (xx - yy) * (xx - yy) + xy * xy);
  return confine((mean - gap) / (mean + gap) / kFullCorner, 0.0f, 1.0f);
}

PatchStatistics measure(const Patch& patch, const PatchJacobian& jacobian) {
  static constexpr Patch kOnes = ramp(0, 0, 1);
  PatchStatistics result{};
  result.mean = float(dot(patch, kOnes)) / kPatchArea;
  const float squares = float(dot(patch, patch)) - kPatchArea * result.mean * result.mean;
  if (squares < kPatchArea * kMinDeviation * kMinDeviation) return result;
  result.inverse_norm = 1 / std::sqrt(squares + PatchStatistics::kFlatness);

  float unit[kParameters];
  auto& hessian = result.inverse_hessian;
  for (int i = 0; i < kParameters; ++i) {
    unit[i] = PatchJacobian::kUnits[i] * result.inverse_norm;
    const float sum = result.jacobian_sums[i] = float(dot(jacobian.by[i], kOnes));
    result.jacobian_by_patch[i] =
        (float(dot(jacobian.by[i], patch)) - sum * result.mean) * result.inverse_norm;
    for (int j = 0; j <= i; ++j) {
      const float centred =
          float(dot(jacobian.by[i], jacobian.by[j])) - sum * result.jacobian_sums[j] / kPatchArea;
      hessian[i][j] = hessian[j][i] = centred * unit[i] * unit[j];
    }
  }
  result.cornerness = cornerness(hessian[0][0], hessian[0][1], hessian[1][1]);
  for (int i = 0; i < kParameters; ++i) hessian[i][i] += kDamping[i];
  invert(hessian);
  for (auto& row : hessian) {
    for (int j = 0; j < kParameters; ++j) row[j] *= unit[j];
  }
  return result;
}

int nodes_along(int pixels) {
  return std::max(0, (pixels - kPatchSide - 2 * kGridMargin + kGridStep) / kGridStep);
}

}  // namespace

PatchGrid::PatchGrid(const PatchImage& image, int level)
    : level_(level), statistics_(nodes_along(image.width()), nodes_along(image.height())) {
  vectorised(best_kernels(), [&]() SAMELIGHT_INLINED {
    for (const auto [x, y] : nodes_of(statistics_))
      statistics_(x, y) = measure(patch(image, x, y), jacobian(image, x, y));
  });
}

}  // namespace samelight
