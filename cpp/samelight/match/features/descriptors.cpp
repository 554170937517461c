#include "samelight/match/features/descriptors.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

constexpr int kCells = 4, kDirections = 8;
constexpr int kSamplesPerCell = 4, kSide = kCells * kSamplesPerCell;
constexpr float kSampleSpacing = 20.0f / kSide;  // a descriptor spans 20 pixels, or 2.5 patches
constexpr float kTurn = 2 * std::numbers::pi_v<float>;

// Keypoints are described side by side, so that every loop over them vectorises.
constexpr int kBatch = 32;
using Lanes = std::array<float, kBatch>;

struct Frames {
  Lanes x, y;
  Lanes cos, sin;  // of the direction of the rows
};

// The gradients at one sample of each keypoint, along its rows and across them.
struct Gradients {
  Lanes along, across;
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

// Gradients at every half pixel, so that the nearest one is as good as an interpolated one. Each is
// the integer x + 65536 y, which one load fetches and which adds as a vector does.
class GradientMap {
 public:
  explicit GradientMap(const Plane<float>& gray) : map_(2 * gray.width(), 2 * gray.height()) {
    constexpr float kUnit = 8;  // four differences of stretched greys then fit in 16 bits
    const int width = gray.width(), height = gray.height();
    std::vector<std::int32_t> upper(width + 1), lower(width + 1);
    for (int y = 0; y < height; ++y, std::swap(upper, lower)) {
      std::ranges::fill(lower, 0);
      if (y + 2 < height) {
        const float *above = gray.row(y), *row = gray.row(y + 1), *below = gray.row(y + 2);
        for (int x = 1; x < width - 1; ++x) {
          lower[x] =
              int(kUnit * (row[x + 1] - row[x - 1])) + 65536 * int(kUnit * (below[x] - above[x]));
        }
      }
      for (const int half : {0, 1}) {
        const std::int32_t *first = upper.data(), *second = half ? lower.data() : first;
        std::int32_t* out = map_.row(2 * y + half);
        for (int x = 0; x < width; ++x) {
          out[2 * x] = 2 * (first[x] + second[x]);
          out[2 * x + 1] = first[x] + second[x] + first[x + 1] + second[x + 1];
        }
      }
    }
  }

  // Zero outside the image.
  Gradients sample(const Frames& frames, int column, int row) const {
    const float u = 2 * kSampleSpacing * (float(column) - 0.5f * (kSide - 1));
    const float v = 2 * kSampleSpacing * (float(row) - 0.5f * (kSide - 1));
    const int width = map_.width();
    const float max_x = float(width - 1), max_y = float(map_.height() - 1);
    std::int32_t found[kBatch];
    for (int i = 0; i < kBatch; ++i) {
      const float x = 2 * frames.x[i] - 0.5f + (u * frames.cos[i] - v * frames.sin[i]);
      const float y = 2 * frames.y[i] - 0.5f + (u * frames.sin[i] + v * frames.cos[i]);
      found[i] = int(confine(y, 0.0f, max_y)) * width + int(confine(x, 0.0f, max_x));
    }
    for (std::int32_t& each : found) each = map_[each];
    Gradients gradients;
    for (int i = 0; i < kBatch; ++i) {
      const float x = float(found[i] << 16 >> 16), y = float((found[i] + 32768) >> 16);
      gradients.along[i] = x * frames.cos[i] + y * frames.sin[i];
      gradients.across[i] = y * frames.cos[i] - x * frames.sin[i];
    }
    return gradients;
  }

 private:
  Plane<std::int32_t> map_;
};

using Window = std::array<float, kSide>;

Window gaussian_window(float sigma) {
  Window window;
  for (int i = 0; i < kSide; ++i) {
    const float offset = (float(i) - 0.5f * (kSide - 1)) / sigma;
    window[i] = std::exp(-0.5f * offset * offset);
  }
  return window;
}

// Each sample's share of each cell, along one axis.
std::array<Window, kCells> cell_weights() {
  const Window window = gaussian_window(kSide / 2);  // as in SIFT
  std::array<Window, kCells> weights;
  for (int cell = 0; cell < kCells; ++cell) {
    for (int i = 0; i < kSide; ++i) {
      const float distance = std::abs((float(i) + 0.5f) / kSamplesPerCell - (float(cell) + 0.5f));
      weights[cell][i] = window[i] * std::max(0.0f, 1 - distance);
    }
  }
  return weights;
}

// Turns upright frames to the peak of a histogram of their gradients' directions.
void turn_to_dominant_gradient(const GradientMap& map, Frames& frames) {
  constexpr int kBins = 24;  // of 15°; a parabola through the peak gives the rest
  static const Window window = gaussian_window(kSide / 4);  // the middle stays in view at any turn
  Lanes votes[kBins + 1] = {};                              // the last is the first again
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      const float weight = window[row] * window[column];
      if (weight < window[0]) continue;  // the corners
      const auto [x, y] = map.sample(frames, column, row);
      Lanes vote;
      int bin[kBatch];
      for (int i = 0; i < kBatch; ++i) {
        vote[i] = weight * std::sqrt(x[i] * x[i] + y[i] * y[i]);
        bin[i] = int(turns_of(x[i], y[i]) * kBins + 0.5f);
      }
      for (int i = 0; i < kBatch; ++i) votes[bin[i]][i] += vote[i];
    }
  }
  for (int i = 0; i < kBatch; ++i) votes[0][i] += votes[kBins][i];
  const auto around = [](const Lanes* bins, int bin) { return bins[(bin + kBins) % kBins].data(); };
  Lanes smooth[kBins], most{};
  int peak[kBatch] = {};
  for (int bin = 0; bin < kBins; ++bin) {
    const float *left = around(votes, bin - 1), *far_left = around(votes, bin - 2);
    const float *right = around(votes, bin + 1), *far_right = around(votes, bin + 2);
    for (int i = 0; i < kBatch; ++i) {
      smooth[bin][i] = 6 * votes[bin][i] + 4 * (left[i] + right[i]) + far_left[i] + far_right[i];
      peak[i] = smooth[bin][i] > most[i] ? bin : peak[i];
      most[i] = std::max(most[i], smooth[bin][i]);
    }
  }
  for (int i = 0; i < kBatch; ++i) {
    const float before = around(smooth, peak[i] - 1)[i], after = around(smooth, peak[i] + 1)[i];
    const float curvature = std::max(2 * most[i] - before - after, 1e-9f);
    const float angle = kTurn * (float(peak[i]) + 0.5f * (after - before) / curvature) / kBins;
    frames.cos[i] = std::cos(angle), frames.sin[i] = std::sin(angle);
  }
}

// A gradient as a sum of the two nearest of the eight directions.
void split(const Gradients& gradients, Lanes* __restrict bins) {
  for (int i = 0; i < kBatch; ++i) {
    float x = gradients.along[i], y = gradients.across[i];
    for (int quarter = 0; quarter < 4; ++quarter) {
      bins[2 * quarter][i] = std::max(0.0f, x - std::abs(y));
      bins[2 * quarter + 1][i] = std::numbers::sqrt2_v<float> * std::max(0.0f, std::min(x, y));
      y = -std::exchange(x, y);
    }
  }
}

std::array<Descriptor, kBatch> histograms_of(const GradientMap& map, const Frames& frames) {
  static const auto weights = cell_weights();
  constexpr int kReach = 2 * kSamplesPerCell;  // the samples under a cell
  Lanes cells[kCells][kCells][kDirections] = {};
  for (int row = 0; row < kSide; ++row) {
    Lanes bins[kSide][kDirections];
    for (int column = 0; column < kSide; ++column)
      split(map.sample(frames, column, row), bins[column]);
    // A row counts in two rows of cells at most.
    const int top = std::clamp((row - kSamplesPerCell / 2) / kSamplesPerCell, 0, kCells - 2);
    const float upper = weights[top][row], lower = weights[top + 1][row];
    for (int cell = 0; cell < kCells; ++cell) {
      const int first = std::clamp(kSamplesPerCell * cell - kSamplesPerCell / 2, 0, kSide - kReach);
      for (int d = 0; d < kDirections; ++d) {
        for (int i = 0; i < kBatch; ++i) {
          float sum = weights[cell][first] * bins[first][d][i];
          for (int k = 1; k < kReach; ++k) sum += weights[cell][first + k] * bins[first + k][d][i];
          cells[top][cell][d][i] += upper * sum;
          cells[top + 1][cell][d][i] += lower * sum;
        }
      }
    }
  }
  const auto entry = [&](int k) -> const Lanes& {
    return cells[k / (kCells * kDirections)][k / kDirections % kCells][k % kDirections];
  };
  Lanes scale{};
  for (int k = 0; k < kDescriptorSize; ++k) {
    for (int i = 0; i < kBatch; ++i) scale[i] += entry(k)[i];
  }
  for (float& each : scale) each = kDescriptorLength * kDescriptorLength / (each + 1e-9f);
  std::array<Descriptor, kBatch> descriptors;
  for (int k = 0; k < kDescriptorSize; ++k) {
    int values[kBatch];
    for (int i = 0; i < kBatch; ++i)
      values[i] = int(confine(std::sqrt(scale[i] * entry(k)[i]) + 0.5f, 0.0f, kMaxDescriptorValue));
    for (int i = 0; i < kBatch; ++i) descriptors[i][k] = std::uint8_t(values[i]);
  }
  return descriptors;
}

}  // namespace

void Descriptors::describe(const Plane<float>& gray, int level, std::span<const Blob> blobs) {
  if (blobs.empty()) return;
  for (const Blob& blob : blobs) kinds.push_back(blob.kind);
  vectorised(best_kernels(), [&]() SAMELIGHT_INLINED {
    const GradientMap map(gray);
    for (int first = 0; first < std::ssize(blobs); first += kBatch) {
      const int count = std::min(kBatch, int(blobs.size()) - first);
      Frames frames{};
      frames.cos.fill(1);
      for (int i = 0; i < count; ++i)
        frames.x[i] = blobs[first + i].position.x, frames.y[i] = blobs[first + i].position.y;
      for (DescriptorSet* set : {&upright, &turned}) {
        if (set == &turned) turn_to_dominant_gradient(map, frames);
        const auto found = histograms_of(map, frames);
        for (int i = 0; i < count; ++i) {
          set->keypoints.push_back({level_scale(-level) * blobs[first + i].position,
                                    level,
                                    {frames.cos[i], frames.sin[i]}});
          set->descriptors.push_back(found[i]);
        }
      }
    }
  });
}

void Descriptors::encode() {
  for (DescriptorSet* set : {&upright, &turned}) set->codes = Codes(set->descriptors, kinds);
}

}  // namespace samelight
