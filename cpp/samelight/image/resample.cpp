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

// Several rows in one pass give the same bits as one after the other.
template <class Sample, std::size_t kRows>
void add_scaled(std::array<const Sample*, kRows> rows, std::ptrdiff_t count,
                std::array<float, kRows> weights, float* sum) {
  fully_vectorised(best_kernels(), [=]() SAMELIGHT_INLINED {
    float* __restrict sums = sum;
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      float total = sums[i];
      for (std::size_t k = 0; k < kRows; ++k) total += weights[k] * to_float(rows[k][i]);
      sums[i] = total;
    }
  });
}

template <class Sample>
void add_scaled(const Sample* row, std::ptrdiff_t count, float weight, float* sum) {
  add_scaled(std::array{row}, count, std::array{weight}, sum);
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

auto row_by_row(auto add_row) {
  return [=](std::ptrdiff_t y, std::span<const float> weights, float* sum) {
    for (float weight : weights) add_row(y++, weight, sum);
  };
}

template <class Result>
void convert(std::span<const Rgba> pixels, std::array<Result, 4>* result) {
  const auto* values = reinterpret_cast<const float*>(pixels.data());
  auto* samples = reinterpret_cast<Result*>(result);
  fully_vectorised(best_kernels(), [=, count = 4 * pixels.size()]() SAMELIGHT_INLINED {
    for (std::size_t i = 0; i < count; ++i) samples[i] = to_sample<Result>(values[i]);
  });
}

// `add_rows(y, weights, sum)` adds the source's rows from `y` on, of `kChannels` floats a pixel, to
// `sum`. `finish(pixel)` may change each sum of pixels before it becomes a `Result`.
template <class Result, int kChannels>
auto resample(std::ptrdiff_t source_width, const Taps& across, const Taps& down, auto add_rows,
              auto finish) {
  Plane<std::array<Result, 4>> result(across.size(), down.size());
  // A sum across waits for each term in turn, so several rows are summed side by side.
  constexpr int kRows = 4;
  const std::ptrdiff_t length = source_width * kChannels + 1;  // a pixel is read as four floats
  std::vector<float> lines(kRows * length);
  Plane<Rgba> strip(result.width(), kRows);
  for (int top = 0; top < result.height(); top += kRows) {
    const int rows = std::min(kRows, result.height() - top);
    for (int row = 0; row < rows; ++row) {
      std::fill_n(&lines[row * length], length, 0.0f);
      add_rows(down.first(top + row), down.weights(top + row), &lines[row * length]);
    }
    for (int x = 0; x < result.width(); ++x) {
      Eigen::Array<float, 4, kRows> sums = decltype(sums)::Zero();
      const float* pixel = lines.data() + across.first(x) * kChannels;
      for (float weight : across.weights(x)) {
        for (int row = 0; row < kRows; ++row)
          sums.col(row) += weight * Eigen::Array4f::Map(pixel + row * length);
        pixel += kChannels;
      }
      for (int row = 0; row < kRows; ++row)
        Eigen::Array4f::Map(strip(x, row).data()) = sums.col(row);
    }
    const auto pixels = strip.pixels().first(rows * result.width());
    for (Rgba& pixel : pixels) finish(pixel);
    convert(pixels, result.row(top));
  }
  return result;
}

}  // namespace

template <class Result, class Sample>
Plane<std::array<Result, 4>> make_thumbnail(StridedView<const Sample> image,
                                            const std::uint8_t* mask, int width, int height) {
  const Taps across(image.width, width, double(image.width) / width);
  const Taps down(image.height, height, double(image.height) / height);
  constexpr float kUnit = 1 / kWhite<Sample>;
  const std::ptrdiff_t length = image.width * image.channels;
  std::vector<Sample> spare(2 * length);
  const auto row_at = [&](std::ptrdiff_t y) {
    return image.read(y * image.width, image.width, &spare[y % 2 * length], best_kernels());
  };
  if (image.channels == 3 && !mask) {
    const auto add_rows = [&](std::ptrdiff_t y, std::span<const float> weights, float* sum) {
      for (; weights.size() >= 2; weights = weights.subspan(2), y += 2) {
        add_scaled(std::array{row_at(y), row_at(y + 1)}, length,
                   std::array{weights[0] * kUnit, weights[1] * kUnit}, sum);
      }
      if (!weights.empty()) add_scaled(row_at(y), length, weights[0] * kUnit, sum);
    };
    return resample<Result, 3>(image.width, across, down, add_rows, [](Rgba& sum) { sum[3] = 1; });
  }
  const int color_step = image.channels / 3;
  const bool has_alpha = image.channels % 2 == 0;
  const auto add_row = [&](std::ptrdiff_t y, float weight, float* sum) {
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
  };
  return resample<Result, 4>(image.width, across, down, row_by_row(add_row), [](Rgba& sum) {
    for (int c = 0; c < 3; ++c) sum[c] = sum[3] > 0 ? sum[c] / sum[3] : 0.5f;
  });
}

#define SAMELIGHT_INSTANTIATE(Sample)                                                             \
  template Plane<Rgba> make_thumbnail<float>(StridedView<const Sample>, const std::uint8_t*, int, \
                                             int);                                                \
  template Plane<Rgba8> make_thumbnail<std::uint8_t>(StridedView<const Sample>,                   \
                                                     const std::uint8_t*, int, int)
SAMELIGHT_FOR_EACH_SAMPLE(SAMELIGHT_INSTANTIATE);

Plane<Rgba> shrink(const Plane<Rgba>& image, double step) {
  const int width = image.width();
  const auto taps = [step](int from) { return Taps(from, std::max(1, int(from / step)), step); };
  const auto add_row = [&](std::ptrdiff_t y, float weight, float* sum) {
    add_scaled(image.row(int(y))->data(), 4 * width, weight, sum);
  };
  return resample<float, 4>(width, taps(width), taps(image.height()), row_by_row(add_row),
                            [](Rgba&) {});
}

}  // namespace samelight
