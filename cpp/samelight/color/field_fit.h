// The gain fields of a group of photos, after their curves (the future work of HaCohen et al.
// 2013).
//
//   Σ_links Σ_samples ω (log(a / b) + g_a - g_b)² + Σ_photos s mean(α g² + β |∇g|² + γ (∂g/∂luma)²)
//
// g is trilinear on a bilateral grid. Its luma, red - luma and blue - luma are three problems with
// one sparsity, solved side by side by conjugate gradients. ω is a Cauchy weight, found in rounds,
// between which the nodes that have reached a bound are held there. Beside its fixed bounds, a
// node's luma is bounded by the levels next to it, so that tones neither merge nor tear apart.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "samelight/qp/block_matrix.h"

namespace samelight {

// A value for each of the three problems, and one for padding.
using Lanes = Eigen::Array4f;

struct FieldSample {
  float colors[2][3];  // in the link's two photos, plus the offset of a gain field
  float places[2][2];  // (x, y), from 0 to 1
  float weight;
};

// Factors on α (in luma alone) and on β, at one row and column of a grid.
struct PlacePrior {
  float value, gradient;
};

struct FieldFit {
  int side, levels;                       // of the grid
  Lanes value, gradient, level_gradient;  // α, β and γ
  Lanes outlier_scale;
  float max_steepening;  // of g against the logarithm of luma
  float offset;
  int rounds, iterations;

  std::vector<Edge> edges;
  std::span<const FieldSample> samples;  // the same number for each edge
  std::span<const double> stiffness;     // s, for each photo
  std::span<const PlacePrior> places;    // for each photo, row and column
  std::vector<Lanes> lower, upper;       // for each photo and level
  std::span<const double> least_slopes;  // for each photo, from each level to the next
};

// g, by photo, row, column and level.
std::vector<Lanes> fit_fields(const FieldFit& fit);

}  // namespace samelight
