#include "samelight/canvas/overlap.h"

#include <algorithm>
#include <cmath>

namespace samelight {
namespace {

constexpr ShiftSearch kWholeSearch{.coarse_cells = 600, .fine_cells = 20'000, .reach = 8};
constexpr ShiftSearch kTileSearch{.coarse_cells = 150, .fine_cells = 600, .reach = 1};
constexpr int kLeastCellSide = 2;  // pixels, so that a cell averages some noise away
// A tile's side is at least so many cells and pixels. A smaller one has too few edges to go by.
constexpr int kTileCells = 8, kTilePixels = 32;

using Mean = Eigen::Array4f;  // of a cell's pixels, with white at 1
constexpr float kWhollyUsable = 0.9999f;

struct Cell {
  Mean means[2] = {Mean::Zero(), Mean::Zero()};
  Place offset;

  bool is_usable() const { return std::min(means[0][3], means[1][3]) > kWhollyUsable; }
};

// Cell (x, y) starts at origin + (x, y) side. Those of the tile that lie in the image get a mean.
void average(const Plane<Rgba8>& image, const Place& origin, const Place& side, const Box& tile,
             int which, Plane<Cell>& cells) {
  const Place room = (Place(image.width(), image.height()) - origin).max(0);
  const Box box{tile.start.max(((-origin).max(0) + side - 1) / side), tile.end.min(room / side)};
  const int count = 4 * side.x() * box.size().x();
  const float unit = 1 / (255.0f * float(side.prod()));
  std::vector<int> columns(count);
  for (int y = box.start.y(); count && y < box.end.y(); ++y) {
    const Place first = origin + side * Place(box.start.x(), y);
    std::ranges::fill(columns, 0);
    int* __restrict sums = columns.data();
    for (int down = 0; down < side.y(); ++down) {
      const auto* row = reinterpret_cast<const std::uint8_t*>(&image(first.x(), first.y() + down));
      for (int i = 0; i < count; ++i) sums[i] += row[i];
    }
    for (int x = box.start.x(); x < box.end.x(); ++x) {
      Eigen::Array4i sum = Eigen::Array4i::Zero();
      for (int k = 0; k < side.x(); ++k, sums += 4) sum += Eigen::Array4i::Map(sums);
      cells(x, y).means[which] = sum.cast<float>() * unit;
    }
  }
}

float roughness_at(const Plane<Cell>& cells, int x, int y) {
  Mean sum = Mean::Zero();
  int neighbours = 0;
  for (const auto& [u, v] : {std::pair{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
    if (!cells.contains(u, v) || !cells(u, v).is_usable()) continue;
    for (int k = 0; k < 2; ++k) sum += (cells(u, v).means[k] - cells(x, y).means[k]).abs();
    ++neighbours;
  }
  return neighbours ? sum.sum() / float(neighbours) : 1;
}

}  // namespace

SharedCells shared_cells(const CanvasImage& a, const CanvasImage& b, Place offset, int count) {
  const Place sizes[2] = {{a.pixels.width(), a.pixels.height()},
                          {b.pixels.width(), b.pixels.height()}};
  const Box whole{Place::Zero(), sizes[0]};
  offset = best_offset(a.edges, b.edges, inside(whole, b.pixels, offset), offset, kWholeSearch);
  const Box overlap = inside(whole, b.pixels, offset);
  if (overlap.area() == 0) return {};
  const int wanted = std::max(kLeastCellSide, int(std::lround(std::sqrt(overlap.area() / count))));
  const Place side = overlap.size().min(wanted), grid = overlap.size() / side;
  const Place tiles = (grid / std::max(kTileCells, kTilePixels / wanted)).max(1);

  Plane<Cell> cells(grid.x(), grid.y());
  for (int index = 0; index < tiles.prod(); ++index) {
    const Place at(index % tiles.x(), index / tiles.x());
    const Box tile{at * grid / tiles, (at + 1) * grid / tiles};
    const Box window{overlap.start + tile.start * side, overlap.start + tile.end * side};
    const Place own = best_offset(a.edges, b.edges, window, offset, kTileSearch);
    average(a.pixels, overlap.start, side, tile, 0, cells);
    average(b.pixels, overlap.start + own, side, tile, 1, cells);
    for (int y = tile.start.y(); y < tile.end.y(); ++y) {
      for (int x = tile.start.x(); x < tile.end.x(); ++x) cells(x, y).offset = own;
    }
  }

  SharedCells shared;
  for (int y = 0; y < grid.y(); ++y) {
    for (int x = 0; x < grid.x(); ++x) {
      const Cell& cell = cells(x, y);
      if (!cell.is_usable()) continue;
      const Place start = overlap.start + side * Place(x, y);
      const auto place = [&](const Place& corner, int which) -> Eigen::Array2f {
        return (corner.cast<float>() + side.cast<float>() / 2) / sizes[which].cast<float>();
      };
      const Eigen::Array2f in_a = place(start, 0), in_b = place(start + cell.offset, 1);
      const auto color = [](const Mean& mean) { return Rgb{mean[0], mean[1], mean[2]}; };
      shared.colors.push_back({color(cell.means[0]), color(cell.means[1])});
      shared.places.push_back({in_a.x(), in_a.y(), in_b.x(), in_b.y()});
      shared.roughness.push_back(roughness_at(cells, x, y));
    }
  }
  shared.area = double(shared.colors.size()) * side.prod();
  return shared;
}

}  // namespace samelight
