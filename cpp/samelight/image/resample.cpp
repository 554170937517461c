#include "samelight/image/resample.h"

#include <algorithm>
#include <cmath>

namespace samelight {
namespace {

struct Taps {
  std::ptrdiff_t first;
  std::vector<float> weights;
};

std::vector<Taps> tent_taps(std::ptrdiff_t from, int to, double step) {
  const double radius = std::max(step, 1.0);
  std::vector<Taps> all(to);
  for (int i = 0; i < to; ++i) {
    const double centre = std::clamp((i + 0.5) * step - 0.5, 0.0, double(from - 1));
    auto& [first, weights] = all[i];
    first = std::max<std::ptrdiff_t>(0, std::ptrdiff_t(std::floor(centre - radius)) + 1);
    double total = 0;
    for (std::ptrdiff_t k = first; k < from && double(k) < centre + radius; ++k) {
      total += weights.emplace_back(float(radius - std::abs(double(k) - centre)));
    }
    for (float& weight : weights) weight = float(weight / total);
  }
  return all;
}

// `add_row(y, weight, sum)` adds one source row, of `kChannels` floats a pixel, to `sum`.
template <int kChannels, class AddRow>
Plane<Rgba> resample(std::ptrdiff_t source_width, const std::vector<Taps>& across,
                     const std::vector<Taps>& down, AddRow add_row) {
  Plane<Rgba> result(int(across.size()), int(down.size()));
  std::vector<float> line(source_width * kChannels);
  for (int y = 0; y < result.height(); ++y) {
    std::ranges::fill(line, 0.0f);
    std::ptrdiff_t source_y = down[y].first;
    for (float weight : down[y].weights) add_row(source_y++, weight, line.data());
    for (int x = 0; x < result.width(); ++x) {
      Rgba sum{0, 0, 0, kChannels == 3 ? 1.0f : 0.0f};
      const float* pixel = line.data() + across[x].first * kChannels;
      for (float weight : across[x].weights) {
        for (int c = 0; c < kChannels; ++c) sum[c] += weight * *pixel++;
      }
      result(x, y) = sum;
    }
  }
  return result;
}

}  // namespace

template <class Sample>
Plane<Rgba> make_thumbnail(StridedView<const Sample> image, const std::uint8_t* mask, int width,
                           int height) {
  const auto across = tent_taps(image.width, width, double(image.width) / width);
  const auto down = tent_taps(image.height, height, double(image.height) / height);
  constexpr float kUnit = 1 / kWhite<Sample>;
  std::vector<Sample> spare(image.width * image.channels);
  const auto row_at = [&](std::ptrdiff_t y) {
    return image.read(y * image.width, image.width, spare.data(), best_kernels());
  };
  if (image.channels == 3 && !mask) {
    return resample<3>(image.width, across, down, [&](std::ptrdiff_t y, float weight, float* sum) {
      const Sample* row = row_at(y);
      const std::ptrdiff_t count = 3 * image.width;
      for (std::ptrdiff_t i = 0; i < count; ++i) sum[i] += weight * kUnit * to_float(row[i]);
    });
  }
  const int color_step = image.channels / 3;
  const bool has_alpha = image.channels % 2 == 0;
  Plane<Rgba> result =
      resample<4>(image.width, across, down, [&](std::ptrdiff_t y, float weight, float* sum) {
        const Sample* pixel = row_at(y);
        for (std::ptrdiff_t x = 0; x < image.width; ++x, pixel += image.channels, sum += 4) {
          if (mask && !mask[y * image.width + x]) continue;
          const float alpha = has_alpha ? from_sample(pixel[image.channels - 1]) : 1.0f;
          const float share = weight * confine(alpha, 0.0f, 1.0f);
          for (int c = 0; c < 3; ++c) sum[c] += share * kUnit * to_float(pixel[c * color_step]);
          sum[3] += share;
        }
      });
  for (Rgba& pixel : result.pixels()) {
    for (int c = 0; c < 3; ++c) pixel[c] = pixel[3] > 0 ? pixel[c] / pixel[3] : 0.5f;
  }
  return result;
}

#define SAMELIGHT_INSTANTIATE(Sample) \
  template Plane<Rgba> make_thumbnail(StridedView<const Sample>, const std::uint8_t*, int, int)
SAMELIGHT_FOR_EACH_SAMPLE(SAMELIGHT_INSTANTIATE);

Plane<Rgba> shrink(const Plane<Rgba>& image, double step) {
  const int width = image.width();
  const auto taps = [step](int from) {
    return tent_taps(from, std::max(1, int(from / step)), step);
  };
  return resample<4>(width, taps(width), taps(image.height()),
                     [&](std::ptrdiff_t y, float weight, float* sum) {
                       const Rgba* row = image.row(int(y));
                       for (int x = 0; x < width; ++x) {
                         for (int c = 0; c < 4; ++c) sum[4 * x + c] += weight * row[x][c];
                       }
                     });
}

}  // namespace samelight
