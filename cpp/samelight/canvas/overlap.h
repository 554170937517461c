// The colours that two images share where they overlap on one canvas. No matching is needed.
#pragma once

#include <utility>

#include "samelight/canvas/registration.h"

namespace samelight {

struct CanvasImage {
  explicit CanvasImage(Plane<Rgba8> image) : pixels(std::move(image)), edges(pixels) {}

  Plane<Rgba8> pixels;  // alpha is 255 where a pixel may be used, and else 0
  EdgePyramid edges;
};

// The cells of an overlap that lie wholly inside both masks.
struct SharedCells {
  std::vector<std::array<Rgb, 2>> colors;    // their means in both images, with white at 1
  std::vector<std::array<float, 4>> places;  // x and y in both, from 0 to 1
  std::vector<float> roughness;              // how much each differs from its four neighbours
  double area = 0;                           // of them all, in pixels
};

// The stitcher has put a(p) on b(p + offset). That is refined for the whole overlap, and then tile
// by tile, for parallax. The overlap is divided into about `cells` cells.
SharedCells shared_cells(const CanvasImage& a, const CanvasImage& b, Place offset, int cells);

}  // namespace samelight
