#include "samelight/image/resample.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

// The weights of the source's pixels in each of the result's, along one axis.
class Taps {
 public:
  Taps(std::ptrdiff_t from, int to, double step) : firsts_(to), starts_(to + 1) {
    const double radius = std::max(step, 1.0);
    for (int i = 0; i < to; ++i) {
      const double centre = std::clamp((i + 0.5) * step - 0.5, 0.0, double(from - 1));
      firsts_[i] = std::max<std::ptrdiff_t>(0, std::ptrdiff_t(std::floor(centre - radius)) + 1);
      double total = 0;
      for (std::ptrdiff_t k = firsts_[i]; k < from && double(k) < centre + radius; ++k) {
        total += weights_.emplace_back(float(radius - std::abs(double(k) - centre)));
      }
      starts_[i + 1] = weights_.size();
      for (float& weight : std::span(weights_).subspan(starts_[i])) weight = float(weight / total);
    }
  }

  int size() const { return int(firsts_.size()); }
  std::ptrdiff_t first(int i) const { return firsts_[i]; }
  std::span<const float> weights(int i) const {
    return {weights_.data() + starts_[i], weights_.data() + starts_[i + 1]};
  }

 private:
  std::vector<std::ptrdiff_t> firsts_;
  std::vector<std::size_t> starts_;
  std::vector<float> weights_;
};

template <class Sample>
void add_scaled(const Sample* row, std::ptrdiff_t count, float weight, float* sum) {
  vectorised(best_kernels(), [=]() SAMELIGHT_INLINED {
    for (std::ptrdiff_t i = 0; i < count; ++i) sum[i] += weight * to_float(row[i]);
  });
}

// Whether a row of 8-bit RGBA is, as nearly every row of a thumbnail is.
template <class Sample>
bool is_opaque(const Sample* row, std::ptrdiff_t width) {
  if constexpr (std::is_same_v<Sample, std::uint8_t>) {
    std::uint32_t all = ~0u;
    for (std::ptrdiff_t x = 0; x < width; ++x) {
      std::uint32_t pixel;
      std::memcpy(&pixel, row + 4 * x, sizeof pixel);
      all &= pixel;
    }
    return std::bit_cast<Rgba8>(all)[3] == 255;
  } else {
    return false;
  }
}

// `add_row(y, weight, sum)` adds one source row, of `kChannels` floats a pixel, to `sum`.
template <int kChannels, class AddRow>
Plane<Rgba> resample(std::ptrdiff_t source_width, const Taps& across, const Taps& down,
                     AddRow add_row) {
  Plane<Rgba> result(across.size(), down.size());
  std::vector<float> line(source_width * kChannels + 1);  // a pixel is read as four floats
  for (int y = 0; y < result.height(); ++y) {
    std::ranges::fill(line, 0.0f);
    std::ptrdiff_t source_y = down.first(y);
    for (float weight : down.weights(y)) add_row(source_y++, weight, line.data());
    for (int x = 0; x < result.width(); ++x) {
      Eigen::Array4f sum = Eigen::Array4f::Zero();
      const float* pixel = line.data() + across.first(x) * kChannels;
      for (float weight : across.weights(x)) {
        sum += weight * Eigen::Array4f::Map(pixel);
        pixel += kChannels;
      }
      Eigen::Array4f::Map(result(x, y).data()) = sum;
      if (kChannels == 3) result(x, y)[3] = 1;
    }
  }
  return result;
}

}  // namespace

template <class Sample>
Plane<Rgba> make_thumbnail(StridedView<const Sample> image, const std::uint8_t* mask, int width,
                           int height) {
  const Taps across(image.width, width, double(image.width) / width);
  const Taps down(image.height, height, double(image.height) / height);
  constexpr float kUnit = 1 / kWhite<Sample>;
  std::vector<Sample> spare(image.width * image.channels);
  const auto row_at = [&](std::ptrdiff_t y) {
    return image.read(y * image.width, image.width, spare.data(), best_kernels());
  };
  if (image.channels == 3 && !mask) {
    return resample<3>(image.width, across, down, [&](std::ptrdiff_t y, float weight, float* sum) {
      add_scaled(row_at(y), 3 * image.width, weight * kUnit, sum);
    });
  }
  const int color_step = image.channels / 3;
  const bool has_alpha = image.channels % 2 == 0;
  Plane<Rgba> result =
      resample<4>(image.width, across, down, [&](std::ptrdiff_t y, float weight, float* sum) {
        const Sample* pixel = row_at(y);
        if (image.channels == 4 && !mask && is_opaque(pixel, image.width))
          return add_scaled(pixel, 4 * image.width, weight * kUnit, sum);
        for (std::ptrdiff_t x = 0; x < image.width; ++x, pixel += image.channels, sum += 4) {
          if (mask && !mask[y * image.width + x]) continue;
          const float alpha = has_alpha ? from_sample(pixel[image.channels - 1]) : 1.0f;
          const float share = weight * confine(alpha, 0.0f, 1.0f);
          for (int c = 0; c < 3; ++c) sum[c] += share * kUnit * to_float(pixel[c * color_step]);
          sum[3] += share * kUnit * kWhite<Sample>;  // rounded as in an opaque row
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
  const auto taps = [step](int from) { return Taps(from, std::max(1, int(from / step)), step); };
  return resample<4>(width, taps(width), taps(image.height()),
                     [&](std::ptrdiff_t y, float weight, float* sum) {
                       add_scaled(image.row(int(y))->data(), 4 * width, weight, sum);
                     });
}

}  // namespace samelight
