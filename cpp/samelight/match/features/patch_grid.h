// The source side of PatchMatch: 8 x 8 patches every 4 pixels of one level, each with what
// inverse-compositional Gauss-Newton (Baker and Matthews 2004) can know before seeing a target.
#pragma once

#include <iterator>

#include "samelight/match/features/patch_image.h"
#include "samelight/match/features/warp.h"

namespace samelight {

constexpr int kGridStep = 4;
// Patches start one pixel in, so that every pixel of theirs has a central difference.
constexpr int kGridMargin = 1;
constexpr int kFirstCentre = kGridMargin + kPatchSide / 2;

// A place on a grid.
struct Node {
  int x, y;
};

constexpr Node kNeighbours[4] = {{-1, 0}, {0, -1}, {1, 0}, {0, 1}};

// Every node of a grid, or pixel of a plane, row by row. Clang 14 cannot compile std::views.
struct NodeRange {
  Node node;
  int width, height;

  NodeRange begin() const { return *this; }
  std::default_sentinel_t end() const { return {}; }
  bool operator==(std::default_sentinel_t) const { return width == 0 || node.y >= height; }
  Node operator*() const { return node; }
  void operator++() { node = node.x + 1 < width ? Node{node.x + 1, node.y} : Node{0, node.y + 1}; }
};

NodeRange nodes_of(const auto& grid) { return {{0, 0}, grid.width(), grid.height()}; }

// Breadth first from the nodes in `queue`. `enter(from, to)` is asked about each neighbour inside
// the grid, and says whether to queue it; it must refuse those that it has seen.
void flood(const auto& grid, std::vector<Node>& queue, auto enter) {
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const auto& [dx, dy] : kNeighbours) {
      const Node from = queue[next], to{from.x + dx, from.y + dy};
      if (grid.contains(to.x, to.y) && enter(from, to)) queue.push_back(to);
    }
  }
}

constexpr Point grid_offset(int dx, int dy) {
  return {float(kGridStep * dx), float(kGridStep * dy)};
}

// The derivatives of a patch by the six parameters of a warp: centre, right, down.
// They are kept in integers; multiplying by kUnits gives the true values.
struct PatchJacobian {
  PatchJacobian(const PatchImage& image, int x, int y);  // of that node

  static constexpr int kParameters = 6;
  static constexpr float kUnits[kParameters] = {0.5f, 0.5f, 0.25f, 0.25f, 0.25f, 0.25f};
  Patch by[kParameters];
};

// Twice each pixel's offset from the patch's centre, along (x, y).
constexpr Patch ramp(int x, int y, int constant = 0) {
  Patch patch{};
  for (int i = 0; i < kPatchArea; ++i) {
    patch.values[i] = std::int16_t(x * (2 * (i % kPatchSide) + 1 - kPatchSide) +
                                   y * (2 * (i / kPatchSide) + 1 - kPatchSide) + constant);
  }
  return patch;
}

inline std::int32_t dot(const Patch& a, const Patch& b) {
  std::int32_t sum = 0;
  for (int i = 0; i < kPatchArea; ++i) sum += a.values[i] * b.values[i];
  return sum;
}

struct PatchStatistics {
  // Added to sums of squares, so that flat patches correlate with nothing: noise of 4 levels.
  static constexpr float kFlatness = kPatchArea * 4 * 4;

  float mean = 0;
  float inverse_norm = 0;  // zero for a patch too flat to match
  float cornerness = 0;    // 0 along an edge, 1 where the patch fixes both coordinates
  float jacobian_sums[6];
  float jacobian_by_patch[6];   // with the zero-mean, unit-length patch
  float inverse_hessian[6][6];  // damped; takes integer Jacobian products to a step
};

class PatchGrid {
 public:
  PatchGrid(const PatchImage& image, int level);

  int level() const { return level_; }
  int width() const { return statistics_.width(); }
  int height() const { return statistics_.height(); }
  const PatchStatistics& operator()(int x, int y) const { return statistics_(x, y); }

  static Point centre(int x, int y) {
    return {float(kGridStep * x + kFirstCentre), float(kGridStep * y + kFirstCentre)};
  }
  static int nearest(float coordinate) {
    return int(std::floor((coordinate - (kFirstCentre - kGridStep / 2)) / kGridStep));
  }
  static Patch patch(const PatchImage& image, int x, int y) {
    return image.patch(kGridStep * x + kGridMargin, kGridStep * y + kGridMargin);
  }

 private:
  int level_;
  Plane<PatchStatistics> statistics_;
};

inline PatchJacobian::PatchJacobian(const PatchImage& image, int x, int y) {
  static constexpr Patch kAcross = ramp(1, 0), kDown = ramp(0, 1);
  const int left = kGridStep * x + kGridMargin, top = kGridStep * y + kGridMargin;
  const Patch west = image.patch(left - 1, top), east = image.patch(left + 1, top);
  const Patch north = image.patch(left, top - 1), south = image.patch(left, top + 1);
  for (int i = 0; i < kPatchArea; ++i) {
    const auto dx = std::int16_t(east.values[i] - west.values[i]);
    const auto dy = std::int16_t(south.values[i] - north.values[i]);
    by[0].values[i] = dx;
    by[1].values[i] = dy;
    by[2].values[i] = std::int16_t(dx * kAcross.values[i]);
    by[3].values[i] = std::int16_t(dy * kAcross.values[i]);
    by[4].values[i] = std::int16_t(dx * kDown.values[i]);
    by[5].values[i] = std::int16_t(dy * kDown.values[i]);
  }
}

}  // namespace samelight
