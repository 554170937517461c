#include "samelight/color/gain_field.h"

#include <Eigen/Core>
#include <algorithm>

namespace samelight {
namespace {

struct GridPosition {
  int node;
  float fraction;  // of the way to the next node
};

GridPosition locate(double place, int nodes) {
  const double position = confine(place, 0.0, 1.0) * (nodes - 1);
  return {int(position), float(position - int(position))};
}

GridPosition locate_pixel(std::ptrdiff_t pixel, std::ptrdiff_t pixels, int nodes) {
  return locate((double(pixel) + 0.5) / double(pixels), nodes);
}

// Interpolates between two rows of nodes, which leaves x and luma to the kernel.
void fill_cell(const GainFieldStage& field, GridPosition y, int column, GainCell& cell) {
  using Gains = Eigen::Array4f;
  const int below = std::min(y.node + 1, field.rows - 1);
  const auto gains = [&](int x, int level) -> Gains {
    const auto node = [&](int row) {
      return Gains::Map(field.nodes[(row * field.columns + x) * field.levels + level].data());
    };
    return node(y.node) + y.fraction * (node(below) - node(y.node));
  };
  cell.levels = field.levels;
  Gains darker_left = Gains::Zero(), darker_right = Gains::Zero();
  for (int level = 0; level < field.levels; ++level) {
    const Gains left = gains(column, level);
    const Gains right = gains(std::min(column + 1, field.columns - 1), level);
    Gains::Map(cell.steps[level]) = left - darker_left;
    Gains::Map(cell.slopes[level]) = (right - darker_right) - (left - darker_left);
    darker_left = left, darker_right = right;
  }
}

}  // namespace

GainFieldRenderer::GainFieldRenderer(const GainFieldStage& field, const Placement& placement,
                                     std::ptrdiff_t width, const Kernels& kernels)
    : field_(field), placement_(placement), kernels_(kernels) {
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const auto position = locate_pixel(placement.left + x, placement.photo_width, field.columns);
    node_columns_.push_back(position.node);
    fractions_.push_back(position.fraction);
  }
}

void GainFieldRenderer::operator()(PixelRun& run, std::ptrdiff_t first, int count) const {
  GainCell cell;
  if (placement_.places) {
    for (int i = 0; i < count; ++i) {
      const double* place = placement_.places + 2 * (first + i);
      const GridPosition x = locate(place[0], field_.columns);
      fill_cell(field_, locate(place[1], field_.rows), x.node, cell);
      kernels_.apply_gains(cell, {&x.fraction, 1}, run, i);
    }
    return;
  }
  // The run is cut where it passes into another row of pixels or another cell of the grid.
  const std::ptrdiff_t width = std::ssize(fractions_);
  for (int done = 0, length; done < count; done += length) {
    const std::ptrdiff_t x = (first + done) % width, y = placement_.top + (first + done) / width;
    const int* column = &node_columns_[x];
    const int* last = column + std::min<std::ptrdiff_t>(count - done, width - x);
    length = int(std::upper_bound(column, last, *column) - column);
    fill_cell(field_, locate_pixel(y, placement_.photo_height, field_.rows), *column, cell);
    kernels_.apply_gains(cell, std::span(fractions_).subspan(x, length), run, done);
  }
}

}  // namespace samelight
