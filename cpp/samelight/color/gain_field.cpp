#include "samelight/color/gain_field.h"

#include <Eigen/Core>
#include <algorithm>
#include <utility>

namespace samelight {
namespace {

GridPosition locate(double place, int nodes) {
  const double position = confine(place, 0.0, 1.0) * (nodes - 1);
  return {int(position), float(position - int(position))};
}

GridPosition locate_tone(float tone, int levels) {
  const float position = confine(tone, 0.0f, 1.0f) * float(levels - 1);
  const int level = std::min(int(position), std::max(levels - 2, 0));
  return {level, position - float(level)};
}

}  // namespace

GridPosition locate_pixel(std::ptrdiff_t pixel, std::ptrdiff_t pixels, int nodes) {
  return locate((double(pixel) + 0.5) / double(pixels), nodes);
}

PixelColumns::PixelColumns(const GainFieldStage& field, const Placement& placement,
                           std::ptrdiff_t width)
    : lefts(width), fractions(width + 2 * GainRow::kMargin), ends(field.columns) {
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const auto position = locate_pixel(placement.left + x, placement.photo_width, field.columns);
    lefts[x] = position.node;
    ends[position.node] = x + 1;
    fractions[GainRow::kMargin + x] = position.fraction;
  }
}

GainFieldRenderer::GainFieldRenderer(const GainFieldStage& field, const Placement& placement,
                                     std::ptrdiff_t width, const ColorKernels& kernels)
    : field_(field), placement_(placement), width_(width), kernels_(kernels) {
  if (placement.places) return;
  if (field.is_gray()) channels_ = 1;
  planar_.reserve(field.nodes.size() * channels_);
  for (auto node = field.nodes.begin(); node != field.nodes.end(); node += field.levels) {
    for (int c = 0; c < channels_; ++c) {
      for (int level = 0; level < field.levels; ++level) planar_.push_back(node[level][c]);
    }
  }
  gains_.resize((field.columns + 1) * channels_ * field.levels + GainRow::kMaxLevels + 1);
  columns_ = {field, placement, width};
}

void GainFieldRenderer::operator()(PixelRun& run, std::ptrdiff_t first, int count) {
  if (placement_.places) return apply_at_places(run, placement_.places + 2 * first, count);
  const GainRow row{gains_.data(),
                    channels_,
                    field_.levels,
                    columns_.lefts.data(),
                    &columns_.fractions[GainRow::kMargin],
                    columns_.ends.data()};
  for_each_row_part(first, count, width_, [&](auto x, auto y, int done, int length) {
    move_to_row(placement_.top + y);
    kernels_.apply_gains(row, x, run, done, length);
  });
}

// Interpolates between two rows of nodes, which leaves luma and x to the kernel.
void GainFieldRenderer::move_to_row(std::ptrdiff_t y) {
  if (std::exchange(y_, y) == y) return;
  const auto [node, fraction] = locate_pixel(y, placement_.photo_height, field_.rows);
  const int size = field_.columns * channels_ * field_.levels;
  const auto above = Eigen::ArrayXf::Map(&planar_[node * size], size);
  const auto below =
      Eigen::ArrayXf::Map(&planar_[std::min(node + 1, field_.rows - 1) * size], size);
  Eigen::ArrayXf::Map(gains_.data(), size) = above + fraction * (below - above);
}

void GainFieldRenderer::apply_at_places(PixelRun& run, const double* places, int count) const {
  using Gains = Eigen::Array4f;
  auto& [red, green, blue] = run.channels;
  for (int i = 0; i < count; ++i, places += 2) {
    const auto [column, across] = locate(places[0], field_.columns);
    const GridPosition row = locate(places[1], field_.rows);
    const auto [level, up] = locate_tone(luma(red[i], green[i], blue[i]), field_.levels);
    const auto at = [&](int x, int z) -> Gains {
      const auto node = [&](int y) { return Gains::Map(field_.node(y, x, z).data()); };
      return node(row.node) + row.fraction * (node(row.node + 1) - node(row.node));
    };
    // The operations of the kernel, so that a sample gets the bits of its pixel.
    const Gains left = at(column, level), right = at(column + 1, level);
    const Gains per_up = at(column, level + 1) - left;
    const Gains per_both = (at(column + 1, level + 1) - right) - per_up;
    const Gains excess = ((left - 1) + up * per_up) + across * ((right - left) + up * per_both);
    for (int c = 0; c < 3; ++c)
      run.channels[c][i] += (run.channels[c][i] + kGainOffset) * excess[c];
  }
}

}  // namespace samelight
