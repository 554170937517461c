#include "samelight/image/filters.h"

#include <algorithm>
#include <cmath>

namespace samelight {
namespace {

// `taps` runs from the centre of a symmetric kernel outwards.
Plane<float> convolve(const Plane<float>& image, std::vector<float> taps) {
  const int width = image.width(), height = image.height(), radius = int(taps.size()) - 1;
  float total = -taps[0];
  for (float tap : taps) total += 2 * tap;
  for (float& tap : taps) tap /= total;

  Plane<float> result(width, height);
  std::vector<float> padded(width + 2 * radius);
  float* line = padded.data() + radius;
  const auto start = [&](float* sum, const float* centre) {
    for (int x = 0; x < width; ++x) sum[x] = taps[0] * centre[x];
  };
  const auto add = [width](float* sum, float tap, const float* before, const float* after) {
    for (int x = 0; x < width; ++x) sum[x] += tap * (before[x] + after[x]);
  };
  for (int y = 0; y < height; ++y) {
    start(line, image.row(y));
    for (int k = 1; k <= radius; ++k) {
      add(line, taps[k], image.row(std::max(y - k, 0)), image.row(std::min(y + k, height - 1)));
    }
    std::fill_n(padded.data(), radius, line[0]);
    std::fill_n(line + width, radius, line[width - 1]);
    start(result.row(y), line);
    for (int k = 1; k <= radius; ++k) add(result.row(y), taps[k], line - k, line + k);
  }
  return result;
}

}  // namespace

Plane<float> gaussian_blur(const Plane<float>& image, float sigma) {
  std::vector<float> taps(int(std::ceil(2.6f * sigma)) + 1);
  for (int k = 0; k < int(taps.size()); ++k) taps[k] = std::exp(-0.5f * k * k / (sigma * sigma));
  return convolve(image, std::move(taps));
}

Plane<float> box_blur(const Plane<float>& image, int radius) {
  return convolve(image, std::vector<float>(radius + 1, 1.0f));
}

}  // namespace samelight
