// Two images of one view, as a grid of cells with a few samples of each.
// Within a cell each channel is sorted, and samples pair up by rank and not by place. A rising
// curve keeps ranks, so the pairs lie on it even if the cell's detail has moved.
#pragma once

#include <Eigen/Core>
#include <array>

namespace samelight {

constexpr int kCellSide = 4, kCellSamples = kCellSide * kCellSide;

using PerCell = Eigen::ArrayXf;
using CellSamples = Eigen::Array<float, Eigen::Dynamic, kCellSamples>;  // a row for each cell
using CellColors = std::array<CellSamples, 3>;

struct Cells {
  // From two RGB lattices of (rows, columns) times kCellSide. A sample that is not finite in both
  // takes no part.
  Cells(const float* source_lattice, const float* reference_lattice, int rows, int columns);

  // For each cell, the mean over itself and those that touch it, as far as they are usable.
  PerCell around(const PerCell& values) const;

  // From 0 to 1: whether light and dark lie alike around each cell. This needs no curve.
  PerCell likeness() const;

  int rows, columns;
  CellColors source, reference;  // by place
  PerCell usable;                // the share of its samples; they are repeated to fill the cell
};

CellSamples luma_of(const CellColors& colors);

// With each row in rising order.
CellSamples ranked(CellSamples samples);

}  // namespace samelight
