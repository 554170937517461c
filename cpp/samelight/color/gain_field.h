// Gains that vary across a photo and with luma: a bilateral grid (Chen, Paris and Durand 2007).
//
//   out = (in + kGainOffset) G(x, y, luma) - kGainOffset, with G interpolated trilinearly.
//
// Along each axis the nodes span 0..1 evenly, and there may be just one.
#pragma once

#include <algorithm>
#include <vector>

#include "samelight/color/kernels/kernels.h"
#include "samelight/image/plane.h"

namespace samelight {

struct GainFieldStage {
  int rows, columns, levels;  // at most GainRow::kMaxLevels levels
  std::vector<Rgba> nodes;    // levels vary fastest, and the fourth value is padding

  // Beyond the last of an axis, that one.
  const Rgba& node(int row, int column, int level) const {
    const int cell = std::min(row, rows - 1) * columns + std::min(column, columns - 1);
    return nodes[cell * levels + std::min(level, levels - 1)];
  }

  // Whether all three channels have the same gains.
  bool is_gray() const {
    return std::ranges::all_of(nodes, [](const Rgba& g) { return g[0] == g[1] && g[1] == g[2]; });
  }
};

struct GridPosition {
  int node;
  float fraction;  // of the way to the next node
};

// Of a pixel's centre, along one axis.
GridPosition locate_pixel(std::ptrdiff_t pixel, std::ptrdiff_t pixels, int nodes);

// Where an image's pixels lie in their photo.
struct Placement {
  // The image is a window of the photo, with its first pixel at (left, top).
  std::ptrdiff_t left = 0, top = 0, photo_width = 1, photo_height = 1;
  // Or, if this is set, it is a list of samples with an x and a y from 0 to 1 for each.
  const double* places = nullptr;
};

// Where an image's columns of pixels lie among those of a field's nodes, as a GainRow takes it.
struct PixelColumns {
  PixelColumns() = default;
  PixelColumns(const GainFieldStage& field, const Placement& placement, std::ptrdiff_t width);

  std::vector<int> lefts;
  std::vector<float> fractions;  // with GainRow::kMargin more to either side
  std::vector<std::ptrdiff_t> ends;
};

// Calls `apply(x, y, done, length)` for each part of a run that lies in one row of the image. The
// run holds `count` pixels, from the image's pixel number `first` on.
void for_each_row_part(std::ptrdiff_t first, int count, std::ptrdiff_t width, auto apply) {
  std::ptrdiff_t x = first % width, y = first / width;
  for (int done = 0, length; done < count; done += length, x = 0, ++y) {
    length = int(std::min<std::ptrdiff_t>(count - done, width - x));
    apply(x, y, done, length);
  }
}

// Applies a field to the runs of one image. It refers to the field, which must outlive it.
class GainFieldRenderer {
 public:
  GainFieldRenderer(const GainFieldStage& field, const Placement& placement, std::ptrdiff_t width,
                    const ColorKernels& kernels);

  // The run holds `count` pixels, from the image's pixel number `first` on.
  void operator()(PixelRun& run, std::ptrdiff_t first, int count);

 private:
  void apply_at_places(PixelRun& run, const double* places, int count) const;
  void move_to_row(std::ptrdiff_t y);

  const GainFieldStage& field_;
  const Placement placement_;
  const std::ptrdiff_t width_;
  const ColorKernels& kernels_;
  int channels_ = 3;
  std::vector<float> planar_;  // the nodes by row, column, channel and level
  // The parts of a GainRow, for the row of pixels `y_`.
  std::ptrdiff_t y_ = -1;
  std::vector<float> gains_;
  PixelColumns columns_;
};

}  // namespace samelight
