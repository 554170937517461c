#include "samelight/match/prepared_photo.h"

#include <algorithm>
#include <numbers>

#include "samelight/image/filters.h"
#include "samelight/image/resample.h"
#include "samelight/match/frame.h"
#include "samelight/match/keypoints.h"

namespace samelight {
namespace {

// 1,500 in all, each level getting 0.62 of the share of the one before.
constexpr int kKeypointsOnLevel[kLevels] = {604, 375, 232, 144, 89, 56, 0};
constexpr float kOpaque = 0.5f;

float gray_of(const Rgba& pixel) { return 255 * luma(pixel[0], pixel[1], pixel[2]); }

// Dark and hazy photos are stretched, so that the fixed noise floors suit them too.
float contrast_gain(const Plane<Rgba>& image) {
  double count = 1e-9, sum = 0, squares = 0;
  for (const Rgba& pixel : image.pixels()) {
    const double gray = gray_of(pixel), weight = pixel[3];
    count += weight;
    sum += weight * gray;
    squares += weight * gray * gray;
  }
  const double variance = squares / count - (sum / count) * (sum / count);
  return float(45 / std::sqrt(confine(variance, 15.0 * 15.0, 45.0 * 45.0)));
}

// Ones, except near ignored pixels: the outline of a mask is not a feature of the photo.
Plane<std::uint8_t> usable_pixels(const Plane<Rgba>& image) {
  Plane<std::uint8_t> usable(image.width(), image.height(), 1);
  const auto is_ignored = [](const Rgba& pixel) { return pixel[3] < kOpaque; };
  if (std::ranges::none_of(image.pixels(), is_ignored)) return usable;
  Plane<float> ignored(image.width(), image.height());
  std::ranges::transform(image.pixels(), ignored.row(0), is_ignored);
  ignored = box_blur(ignored, 3);
  for (int i = 0; i < image.size(); ++i) usable[i] = ignored[i] == 0;
  return usable;
}

Plane<Rgba8> to_bytes(const Plane<Rgba>& image) {
  Plane<Rgba8> bytes(image.width(), image.height());
  std::ranges::transform(image.pixels(), bytes.row(0), [](const Rgba& pixel) {
    const auto byte = [&](int c) { return std::uint8_t(255 * pixel[c] + 0.5f); };
    return Rgba8{byte(0), byte(1), byte(2), std::uint8_t(pixel[3] < kOpaque ? 0 : 255)};
  });
  return bytes;
}

}  // namespace

std::array<int, 2> working_size(std::ptrdiff_t width, std::ptrdiff_t height) {
  const double w = double(width), h = double(height);
  const double scale =
      std::min(std::sqrt(kWorkingArea / (w * h)), kMaxThumbnailSide / std::max(w, h));
  return {std::max(1, int(w * scale + 0.5)), std::max(1, int(h * scale + 0.5))};
}

PreparedPhoto::PreparedPhoto(const Plane<Rgba>& thumbnail) {
  Plane<Rgba> image = thumbnail;
  for (Rgba& pixel : image.pixels()) {
    for (float& value : pixel) value = confine(value, 0.0f, 1.0f);
  }
  ignore_frame(image);
  const float gain = contrast_gain(image);
  for (int level = 0; level < kLevels; ++level) {
    if (level > 0) image = shrink(image, std::numbers::sqrt2);
    Plane<float> gray(image.width(), image.height());
    for (int i = 0; i < image.size(); ++i) gray[i] = gain * gray_of(image[i]);
    // Deeper levels are blurred enough by the shrinking that made them.
    if (level < 2) gray = gaussian_blur(gray, level == 0 ? 0.5f : 0.4f);
    const Plane<std::uint8_t> usable = usable_pixels(image);
    colors_.push_back(to_bytes(image));
    patches_.emplace_back(gray, usable);
    descriptors_.describe(gray, level, find_keypoints(gray, usable, kKeypointsOnLevel[level]));
  }
  for (int level = kFineLevel; level <= kCoarseLevel; ++level) {
    grids_.emplace_back(patches_[level], level);
  }
}

}  // namespace samelight
