#include "samelight/aligned/cells.h"

#include <algorithm>
#include <cmath>

#include "samelight/image/plane.h"

namespace samelight {
namespace {

// No colour is this many times white, and the square of a sum of such values is still a float.
constexpr float kLargestValue = 1e6f;
// The variance of an area that counts as flat: half an 8-bit level, squared.
constexpr float kFlatVariance = 4e-6f;

bool is_color(const float* rgb) {
  return std::abs(rgb[0]) + std::abs(rgb[1]) + std::abs(rgb[2]) < kLargestValue;
}

PerCell sums_of_3x3(const PerCell& values, int rows, int columns) {
  Eigen::ArrayXXf padded = Eigen::ArrayXXf::Zero(columns + 2, rows + 2);
  padded.block(1, 1, columns, rows) = Eigen::ArrayXXf::Map(values.data(), columns, rows);
  const Eigen::ArrayXXf across =
      padded.topRows(columns) + padded.middleRows(1, columns) + padded.bottomRows(columns);
  PerCell sums(values.size());
  Eigen::ArrayXXf::Map(sums.data(), columns, rows) =
      across.leftCols(rows) + across.middleCols(1, rows) + across.rightCols(rows);
  return sums;
}

}  // namespace

Cells::Cells(const float* source_lattice, const float* reference_lattice, int rows, int columns)
    : rows(rows), columns(columns), usable(rows * columns) {
  for (int c = 0; c < 3; ++c)
    source[c] = reference[c] = CellSamples::Zero(rows * columns, kCellSamples);
  const int width = columns * kCellSide;
  for (int cell = 0; cell < rows * columns; ++cell) {
    const int corner = (cell / columns * width + cell % columns) * kCellSide;
    int offsets[kCellSamples], count = 0;
    for (int k = 0; k < kCellSamples; ++k) {
      const int offset = offsets[count] = 3 * (corner + k / kCellSide * width + k % kCellSide);
      count += is_color(source_lattice + offset) && is_color(reference_lattice + offset);
    }
    usable[cell] = float(count) / kCellSamples;
    if (count == 0) continue;
    for (int k = count; k < kCellSamples; ++k) offsets[k] = offsets[k - count];
    for (int k = 0; k < kCellSamples; ++k) {
      for (int c = 0; c < 3; ++c) {
        source[c](cell, k) = source_lattice[offsets[k] + c];
        reference[c](cell, k) = reference_lattice[offsets[k] + c];
      }
    }
  }
}

PerCell Cells::around(const PerCell& values) const {
  return sums_of_3x3(values * usable, rows, columns) /
         sums_of_3x3(usable, rows, columns).max(1.0f / kCellSamples);
}

PerCell Cells::likeness() const {
  const PerCell x = luma_of(source).rowwise().mean(), y = luma_of(reference).rowwise().mean();
  const PerCell mean_x = around(x), mean_y = around(y);
  const auto variance = [&](const PerCell& values, const PerCell& mean) -> PerCell {
    return (around(values.square()) - mean.square()).max(0.0f) + kFlatVariance;
  };
  const PerCell correlation = (around(x * y) - mean_x * mean_y + kFlatVariance) /
                              variance(x, mean_x).sqrt() / variance(y, mean_y).sqrt();
  // Nine cells often correlate by chance, but seldom all round.
  return around(correlation.max(0.0f).min(1.0f).square()).square();
}

CellSamples luma_of(const CellColors& colors) {
  return luma(1, 0, 0) * colors[0] + luma(0, 1, 0) * colors[1] + luma(0, 0, 1) * colors[2];
}

// Batcher's odd-even merge sort. It compares the same columns for every row, so it vectorises.
CellSamples ranked(CellSamples samples) {
  const auto order = [count = samples.rows()](float* __restrict low, float* __restrict high) {
    for (Eigen::Index i = 0; i < count; ++i) {
      const float a = low[i], b = high[i];
      low[i] = a < b ? a : b;
      high[i] = a > b ? a : b;
    }
  };
  for (int run = 1; run < kCellSamples; run *= 2) {
    for (int gap = run; gap > 0; gap /= 2) {
      for (int start = gap % run; start + gap < kCellSamples; start += 2 * gap) {
        for (int k = start; k < std::min(start + gap, kCellSamples - gap); ++k) {
          if (k / (2 * run) == (k + gap) / (2 * run)) order(&samples(0, k), &samples(0, k + gap));
        }
      }
    }
  }
  return samples;
}

}  // namespace samelight
