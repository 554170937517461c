// The two kinds of image in the core: planes that it owns, and views of its callers' pixels.
// Continuous coordinates start at the top left corner, so the first pixel is centred on (½, ½).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

namespace samelight {

template <class Pixel>
class Plane {
 public:
  Plane() = default;
  Plane(int width, int height, Pixel fill = {})
      : width_(width), height_(height), pixels_(std::size_t(width) * height, fill) {}

  int width() const { return width_; }
  int height() const { return height_; }
  int size() const { return int(pixels_.size()); }
  bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width_ && y < height_; }

  Pixel* row(int y) { return pixels_.data() + std::size_t(y) * width_; }
  const Pixel* row(int y) const { return pixels_.data() + std::size_t(y) * width_; }
  Pixel& operator()(int x, int y) { return row(y)[x]; }
  const Pixel& operator()(int x, int y) const { return row(y)[x]; }
  Pixel& operator[](int index) { return pixels_[index]; }
  const Pixel& operator[](int index) const { return pixels_[index]; }
  std::span<Pixel> pixels() { return pixels_; }
  std::span<const Pixel> pixels() const { return pixels_; }

 private:
  int width_ = 0;
  int height_ = 0;
  std::vector<Pixel> pixels_;
};

// Contiguous interleaved pixels: grey, grey and alpha, RGB or RGBA.
template <class Sample>
struct ImageView {
  Sample* samples;
  std::ptrdiff_t width;
  std::ptrdiff_t height;
  int channels;

  Sample* row(std::ptrdiff_t y) const { return samples + y * width * channels; }
};

template <class Sample>
constexpr float kWhite =
    std::is_floating_point_v<Sample> ? 1.0f : float(std::numeric_limits<Sample>::max());

using Rgb = std::array<float, 3>;
using Rgba = std::array<float, 4>;
using Rgb8 = std::array<std::uint8_t, 3>;
using Rgba8 = std::array<std::uint8_t, 4>;

// Rec. 601 luma, as JPEG uses it. Of numbers or of Eigen's arrays, with weights of the type `Real`.
template <class Real>
constexpr auto luma_in(const auto& red, const auto& green, const auto& blue) {
  return Real(0.299) * red + Real(0.587) * green + Real(0.114) * blue;
}

constexpr float luma(float red, float green, float blue) {
  return luma_in<float>(red, green, blue);
}

// Like std::clamp, but NaN becomes `low`, so the result is always safe to turn into an index.
template <class Real>
constexpr Real confine(Real value, Real low, Real high) {
  value = value > low ? value : low;
  return value < high ? value : high;
}

}  // namespace samelight
