// The shift that is left between two images after a stitcher has placed them. Their edges are
// correlated, which neither exposure nor uneven light changes.
#pragma once

#include <Eigen/Core>

#include "samelight/image/plane.h"

namespace samelight {

using Place = Eigen::Array2i;  // x and y

struct Box {
  Place start, end;

  Place size() const { return (end - start).max(0); }
  double area() const { return size().cast<double>().prod(); }
};

// The part of `box` that lies in `image` when it is moved by `offset`.
template <class Pixel>
Box inside(const Box& box, const Plane<Pixel>& image, const Place& offset = Place::Zero()) {
  return {box.start.max(-offset), box.end.min(Place(image.width(), image.height()) - offset)};
}

// Gradients of about unit length, in cells of 2, 4, 8... pixels a side.
class EdgePyramid {
 public:
  using Edge = std::array<std::int16_t, 2>;

  // Only pixels with an alpha of 255 count.
  explicit EdgePyramid(const Plane<Rgba8>& image);

  int levels() const { return int(levels_.size()); }
  const Plane<Edge>& operator[](int level) const { return levels_[level]; }

 private:
  std::vector<Plane<Edge>> levels_;
};

struct ShiftSearch {
  // The search starts and ends on the finest levels at which the window has at most so many cells.
  int coarse_cells, fine_cells;
  int reach;  // in coarse cells, and at most half the window
};

// The offset at which b(p + offset) shows a(p) for p in `window`, or `guess` if none stands out.
Place best_offset(const EdgePyramid& a, const EdgePyramid& b, const Box& window, const Place& guess,
                  const ShiftSearch& search);

}  // namespace samelight
