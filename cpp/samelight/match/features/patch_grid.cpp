#include "samelight/match/features/patch_grid.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

constexpr int kParameters = PatchJacobian::kParameters;
constexpr float kMinDeviation = 2;   // levels: a flatter patch cannot correlate, so it is skipped
constexpr float kFullCorner = 0.6f;  // the ratio of eigenvalues that fixes a patch well enough
// A patch says much about its shift and little about its shape, so the shape is held back.
constexpr float kDamping[kParameters] = {0.03f, 0.03f, 3, 3, 3, 3};

// Nodes are inverted side by side, since each step of one inversion waits for the last.
constexpr int kBatch = 32;
using Matrices = float[kParameters][kParameters][kBatch];

// Gauss-Jordan without pivoting, which positive definite matrices do not need.
void invert(Matrices& matrices) {
  for (int k = 0; k < kParameters; ++k) {
    float pivots[kParameters][kBatch];
    for (int n = 0; n < kBatch; ++n) {
      const float inverse = 1 / matrices[k][k][n];
      for (int j = 0; j < kParameters; ++j) pivots[j][n] = matrices[k][j][n] * inverse;
      pivots[k][n] = inverse;
    }
    for (int i = 0; i < kParameters; ++i) {
      for (int n = 0; n < kBatch; ++n) {
        const float factor = std::exchange(matrices[i][k][n], 0.0f);
        for (int j = 0; j < kParameters; ++j) matrices[i][j][n] -= factor * pivots[j][n];
      }
    }
    std::memcpy(matrices[k], pivots, sizeof pivots);
  }
}

float cornerness(float xx, float xy, float yy) {
  const float mean = 0.5f * (xx + yy), gap = std::sqrt(0.25f * (xx - yy) * (xx - yy) + xy * xy);
  return confine((mean - gap) / (mean + gap) / kFullCorner, 0.0f, 1.0f);
}

// Leaves the Hessian, undamped, in the place of its inverse.
void measure(const Patch& patch, const PatchJacobian& jacobian, PatchStatistics& result) {
  static constexpr Patch kOnes = ramp(0, 0, 1);
  result.mean = float(dot(patch, kOnes)) / kPatchArea;
  const float squares = float(dot(patch, patch)) - kPatchArea * result.mean * result.mean;
  if (squares < kPatchArea * kMinDeviation * kMinDeviation) return;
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
}

void invert_hessians(std::span<PatchStatistics> nodes) {
  Matrices matrices = {};
  for (int n = 0; n < std::ssize(nodes); ++n) {
    for (int i = 0; i < kParameters; ++i) {
      for (int j = 0; j < kParameters; ++j) matrices[i][j][n] = nodes[n].inverse_hessian[i][j];
    }
  }
  for (int i = 0; i < kParameters; ++i) {
    for (float& value : matrices[i][i]) value += kDamping[i];
  }
  invert(matrices);
  for (int n = 0; n < std::ssize(nodes); ++n) {
    for (int j = 0; j < kParameters; ++j) {
      const float unit = PatchJacobian::kUnits[j] * nodes[n].inverse_norm;
      for (int i = 0; i < kParameters; ++i)
        nodes[n].inverse_hessian[i][j] = matrices[i][j][n] * unit;
    }
  }
}

int nodes_along(int pixels) {
  return std::max(0, (pixels - kPatchSide - 2 * kGridMargin + kGridStep) / kGridStep);
}

}  // namespace

PatchGrid::PatchGrid(const PatchImage& image, int level)
    : level_(level), statistics_(nodes_along(image.width()), nodes_along(image.height())) {
  vectorised(best_kernels(), [&]() SAMELIGHT_INLINED {
    for (const auto [x, y] : nodes_of(statistics_))
      measure(patch(image, x, y), PatchJacobian(image, x, y), statistics_(x, y));
    const int size = statistics_.size();
    for (int first = 0; first < size; first += kBatch)
      invert_hessians(statistics_.pixels().subspan(first, std::min(kBatch, size - first)));
  });
}

}  // namespace samelight
