#include "samelight/image/filters.h"

#include <algorithm>
#include <cmath>

#include "samelight/simd/vectorised.h"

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
  std::vector<std::array<const float*, 2>> sides(radius + 1);
  // Two taps to a pass over the sums, which halves their loads and stores.
  const auto filter = [&](float* __restrict sum) SAMELIGHT_INLINED {
    const float *centre = sides[0][0], middle = taps[0];
    for (int x = 0; x < width; ++x) sum[x] = middle * centre[x];
    for (int k = 1; k <= radius; k += 2) {
      const auto [a, b] = sides[k];
      const auto [c, d] = sides[std::min(k + 1, radius)];
      const float inner = taps[k], outer = k < radius ? taps[k + 1] : 0;
      for (int x = 0; x < width; ++x) sum[x] += inner * (a[x] + b[x]) + outer * (c[x] + d[x]);
    }
  };
  vectorised(best_kernels(), [&]() SAMELIGHT_INLINED {
    for (int y = 0; y < height; ++y) {
      for (int k = 0; k <= radius; ++k)
        sides[k] = {image.row(std::max(y - k, 0)), image.row(std::min(y + k, height - 1))};
      filter(line);
      std::fill_n(padded.data(), radius, line[0]);
      std::fill_n(line + width, radius, line[width - 1]);
      for (int k = 0; k <= radius; ++k) sides[k] = {line - k, line + k};
      filter(result.row(y));
    }
  });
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
