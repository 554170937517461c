#include "samelight/color/gain_field.h"

#include <Eigen/Core>
#include <algorithm>
#include <utility>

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

bool is_gray(const Rgba& gains) { return gains[0] == gains[1] && gains[1] == gains[2]; }

}  // namespace

GainFieldRenderer::GainFieldRenderer(const GainFieldStage& field, const Placement& placement,
                                     std::ptrdiff_t width, const Kernels& kernels)
    : field_(field), placement_(placement), width_(width), kernels_(kernels) {
  if (placement.places) return;
  if (std::ranges::all_of(field.nodes, is_gray)) channels_ = 1;
  planar_.reserve(field.nodes.size() * channels_);
  for (auto node = field.nodes.begin(); node != field.nodes.end(); node += field.levels) {
    for (int c = 0; c < channels_; ++c) {
      for (int level = 0; level < field.levels; ++level) planar_.push_back(node[level][c]);
    }
  }
  gains_.resize((field.columns + 1) * channels_ * field.levels + GainRow::kMaxLevels + 1);
  columns_.resize(width + 2 * GainRow::kMargin, -1);
  fractions_.resize(columns_.size());
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const auto position = locate_pixel(placement.left + x, placement.photo_width, field.columns);
    columns_[GainRow::kMargin + x] = position.node;
    fractions_[GainRow::kMargin + x] = position.fraction;
  }
}

void GainFieldRenderer::operator()(PixelRun& run, std::ptrdiff_t first, int count) {
  if (placement_.places) return apply_at_places(run, placement_.places + 2 * first, count);
  const GainRow row{gains_.data(), channels_, field_.levels, &columns_[GainRow::kMargin],
                    &fractions_[GainRow::kMargin]};
  for (int done = 0, length; done < count; done += length) {
    const std::ptrdiff_t x = (first + done) % width_;
    length = int(std::min<std::ptrdiff_t>(count - done, width_ - x));
    move_to_row(placement_.top + (first + done) / width_);
    kernels_.apply_gains(row, x, run, done, length);
  }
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
  const auto along = [](double place, int nodes, auto at) -> Gains {
    const auto [node, fraction] = locate(place, nodes);
    const Gains before = at(node);
    return before + fraction * (at(std::min(node + 1, nodes - 1)) - before);
  };
  auto& [red, green, blue] = run.channels;
  for (int i = 0; i < count; ++i, places += 2) {
    const float tone = luma(red[i], green[i], blue[i]);
    const Gains gains = along(places[0], field_.columns, [&](int column) {
      return along(tone, field_.levels, [&](int level) {
        return along(places[1], field_.rows, [&](int row) {
          return Gains::Map(
              field_.nodes[(row * field_.columns + column) * field_.levels + level].data());
        });
      });
    });
    for (int c = 0; c < 3; ++c) {
      run.channels[c][i] += (run.channels[c][i] + kGainOffset) * (gains[c] - 1);
    }
  }
}

}  // namespace samelight
