#include "samelight/match/features/descriptors.h"

#include <algorithm>
#include <numbers>

namespace samelight {
namespace {

constexpr int kSide = 16;  // samples across a descriptor
constexpr int kCells = 4;
constexpr int kDirections = 8;
constexpr float kSampleSpacing = 1.25f;  // pixels: a descriptor then spans 20, or 2.5 patches
constexpr float kTurn = 2 * std::numbers::pi_v<float>;

// A gradient's length, and its direction in turns (0..1).
struct Gradient {
  float length, turns;
};

// atan2 in turns, to about a quarter of a degree, in a form that compilers vectorise.
float turns_of(float x, float y) {
  const float run = std::abs(x), rise = std::abs(y);
  const float slope = std::min(run, rise) / (std::max(run, rise) + 1e-12f);
  const float octant = slope * (0.125f + 0.04345f * (1 - slope));
  const float quadrant = 0.125f + std::copysign(0.125f - octant, rise - run);
  const float half = 0.25f - std::copysign(0.25f - quadrant, x);
  return 0.5f - std::copysign(0.5f - half, y);
}

// Gradients at every half pixel, so that the nearest one is as good as an interpolated one.
class GradientMap {
 public:
  explicit GradientMap(const Plane<float>& gray) : map_(2 * gray.width(), 2 * gray.height()) {
    const int width = gray.width(), height = gray.height();
    Plane<Point> whole(width + 1, height + 1);
    for (int y = 1; y < height - 1; ++y) {
      for (int x = 1; x < width - 1; ++x) {
        whole(x, y) = {gray(x + 1, y) - gray(x - 1, y), gray(x, y + 1) - gray(x, y - 1)};
      }
    }
    std::vector<Point> line(2 * width);
    for (int y = 0; y < 2 * height; ++y) {
      const Point *upper = whole.row(y / 2), *lower = whole.row((y + 1) / 2);
      for (int x = 0; x < width; ++x) {
        line[2 * x] = 2 * (upper[x] + lower[x]);
        line[2 * x + 1] = upper[x] + lower[x] + upper[x + 1] + lower[x + 1];
      }
      Gradient* out = map_.row(y);
      for (int x = 0; x < 2 * width; ++x) {
        out[x] = {std::sqrt(squared_length(line[x])), turns_of(line[x].x, line[x].y)};
      }
    }
  }

  using Samples = std::array<Gradient, kSide * kSide>;

  // A square of gradients around `centre`, with its rows along `direction`. Zero outside the image.
  Samples sample(Point centre, Point direction) const {
    const Point along = 2 * kSampleSpacing * direction, across{-along.y, along.x};
    const Point corner = 2 * centre - Point{0.5f, 0.5f} - 0.5f * (kSide - 1) * (along + across);
    const float max_x = float(map_.width() - 1), max_y = float(map_.height() - 1);
    int indices[kSide * kSide];
    for (int i = 0; i < kSide * kSide; ++i) {
      const Point at = corner + float(i % kSide) * along + float(i / kSide) * across;
      indices[i] = int(confine(at.y, 0.0f, max_y)) * map_.width() + int(confine(at.x, 0.0f, max_x));
    }
    Samples samples;
    for (int i = 0; i < kSide * kSide; ++i) samples[i] = map_[indices[i]];
    return samples;
  }

 private:
  Plane<Gradient> map_;
};

std::array<float, kSide> gaussian_window(float sigma) {
  std::array<float, kSide> window;
  for (int i = 0; i < kSide; ++i) {
    const float offset = (i - 0.5f * (kSide - 1)) / sigma;
    window[i] = std::exp(-0.5f * offset * offset);
  }
  return window;
}

// Each sample's share of each cell, along one axis.
std::array<std::array<float, kSide>, kCells> cell_weights() {
  const auto window = gaussian_window(kSide / 2);  // as in SIFT
  std::array<std::array<float, kSide>, kCells> weights;
  for (int cell = 0; cell < kCells; ++cell) {
    for (int i = 0; i < kSide; ++i) {
      const float distance = std::abs((i + 0.5f) * kCells / kSide - (cell + 0.5f));
      weights[cell][i] = window[i] * std::max(0.0f, 1 - distance);
    }
  }
  return weights;
}

float dominant_turns(const GradientMap::Samples& samples) {
  constexpr int kBins = 24;  // of 15°; a parabola through the peak gives the rest
  static const auto window = gaussian_window(kSide / 4);  // the middle stays in view at any turn
  std::array<float, kBins> votes{}, smooth;
  for (int i = 0; i < kSide * kSide; ++i) {
    votes[int(samples[i].turns * kBins + 0.5f) % kBins] +=
        samples[i].length * window[i % kSide] * window[i / kSide];
  }
  const auto around = [](const auto& bins, int bin) { return bins[(bin + kBins) % kBins]; };
  for (int bin = 0; bin < kBins; ++bin) {
    smooth[bin] = 6 * votes[bin] + 4 * (around(votes, bin - 1) + around(votes, bin + 1)) +
                  around(votes, bin - 2) + around(votes, bin + 2);
  }
  const int peak = int(std::ranges::max_element(smooth) - smooth.begin());
  const float before = around(smooth, peak - 1), after = around(smooth, peak + 1);
  const float curvature = std::max(2 * smooth[peak] - before - after, 1e-9f);
  return (float(peak) + 0.5f * (after - before) / curvature) / kBins;
}

DescriptorSet::Descriptor histogram_of(const GradientMap::Samples& samples, float turns) {
  static const auto weights = cell_weights();
  // Each sample is split between its two nearest directions, then pooled down and across.
  float split[kSide][kSide * kDirections] = {};
  for (int i = 0; i < kSide * kSide; ++i) {
    const float position = (samples[i].turns - turns + 2) * kDirections;
    const unsigned lower = unsigned(position);
    const float upper_share = samples[i].length * (position - float(lower));
    float* bins = split[i / kSide] + i % kSide * kDirections;
    bins[lower % kDirections] = samples[i].length - upper_share;
    bins[(lower + 1) % kDirections] = upper_share;
  }
  const auto first_sample = [](int cell) { return std::max(0, 4 * cell - 2); };
  const auto end_sample = [](int cell) { return std::min(kSide, 4 * cell + 6); };
  float cells[kDescriptorSize] = {};
  for (int row = 0; row < kCells; ++row) {
    float band[kSide * kDirections] = {};
    for (int y = first_sample(row); y < end_sample(row); ++y) {
      for (int k = 0; k < kSide * kDirections; ++k) band[k] += weights[row][y] * split[y][k];
    }
    for (int column = 0; column < kCells; ++column) {
      float* cell = cells + (row * kCells + column) * kDirections;
      for (int x = first_sample(column); x < end_sample(column); ++x) {
        for (int d = 0; d < kDirections; ++d) {
          cell[d] += weights[column][x] * band[x * kDirections + d];
        }
      }
    }
  }
  float total = 1e-9f;
  for (float value : cells) total += value;
  DescriptorSet::Descriptor descriptor;
  for (int k = 0; k < kDescriptorSize; ++k) {
    descriptor[k] = std::uint8_t(
        confine(kDescriptorLength * std::sqrt(cells[k] / total) + 0.5f, 0.0f, kMaxDescriptorValue));
  }
  return descriptor;
}

}  // namespace

void DescriptorSet::add(const Keypoint& keypoint, const Descriptor& descriptor) {
  const std::size_t lane = keypoints_.size() % DescriptorBlock::kCount;
  if (lane == 0) blocks_.emplace_back();
  for (int group = 0; group < DescriptorBlock::kGroups; ++group) {
    std::copy_n(&descriptor[4 * group], 4, blocks_.back().values[group][lane]);
  }
  keypoints_.push_back(keypoint);
}

DescriptorSet::Descriptor DescriptorSet::descriptor(int index) const {
  const DescriptorBlock& block = blocks_[index / DescriptorBlock::kCount];
  Descriptor result;
  for (int group = 0; group < DescriptorBlock::kGroups; ++group) {
    std::copy_n(block.values[group][index % DescriptorBlock::kCount], 4, &result[4 * group]);
  }
  return result;
}

void Descriptors::describe(const Plane<float>& gray, int level, std::span<const Point> positions) {
  if (positions.empty()) return;
  const GradientMap gradients(gray);
  for (Point position : positions) {
    const Point on_level_0 = level_scale(-level) * position;
    const auto samples = gradients.sample(position, {1, 0});
    upright.add({on_level_0, level, {1, 0}}, histogram_of(samples, 0));
    const float turns = dominant_turns(samples);
    const Point direction{std::cos(kTurn * turns), std::sin(kTurn * turns)};
    turned.add({on_level_0, level, direction},
               histogram_of(gradients.sample(position, direction), turns));
  }
}

}  // namespace samelight
