#include "samelight/match/features/prepared_photo.h"

#include <algorithm>
#include <numbers>

#include "samelight/image/filters.h"
#include "samelight/image/resample.h"
#include "samelight/match/features/frame.h"
#include "samelight/match/features/keypoints.h"

namespace samelight {
namespace {

constexpr int kKeypointLevels = kLevels - 1;  // the last is too small for a descriptor
constexpr float kOpaque = 0.5f;
constexpr int kMaskMargin = 3;  // pixels: as far as the filters smear a mask's outline
// Standard deviations of grey. Stretching by more than their ratio would turn noise into texture.
constexpr double kUsualContrast = 45, kLeastContrast = 15;
// Against aliasing and noise. Deeper levels are blurred enough by the shrinking that made them.
constexpr float kBlurOfLevel[] = {0.5f, 0.4f};

// How many keypoints the levels finer than `level` get in all: part of a geometric series.
int keypoints_before(int level, const PrepareOptions& options) {
  const auto series = [&](int terms) { return 1 - std::pow(options.keypoint_decay, terms); };
  return int(options.keypoints *
             (series(std::min(level, kKeypointLevels)) / series(kKeypointLevels)));
}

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
  return float(kUsualContrast / confine(std::sqrt(variance), kLeastContrast, kUsualContrast));
}

// Ones, except near ignored pixels: the outline of a mask is not a feature of the photo.
Plane<std::uint8_t> usable_pixels(const Plane<Rgba>& image) {
  Plane<std::uint8_t> usable(image.width(), image.height(), 1);
  const auto is_ignored = [](const Rgba& pixel) { return pixel[3] < kOpaque; };
  if (std::ranges::none_of(image.pixels(), is_ignored)) return usable;
  Plane<float> ignored(image.width(), image.height());
  std::ranges::transform(image.pixels(), ignored.row(0), is_ignored);
  ignored = box_blur(ignored, kMaskMargin);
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

std::array<int, 2> working_size(std::ptrdiff_t width, std::ptrdiff_t height,
                                const PrepareOptions& options) {
  const double w = double(width), h = double(height);
  const double scale =
      std::min(std::sqrt(options.working_area / (w * h)), kMaxThumbnailSide / std::max(w, h));
  return {std::max(1, int(w * scale + 0.5)), std::max(1, int(h * scale + 0.5))};
}

PreparedPhoto::PreparedPhoto(Plane<Rgba> image, const PrepareOptions& options) {
  for (Rgba& pixel : image.pixels()) {
    for (float& value : pixel) value = confine(value, 0.0f, 1.0f);
  }
  ignore_frame(image);
  const float gain = contrast_gain(image);
  for (int level = 0; level < kLevels; ++level) {
    if (level > 0) image = shrink(image, std::numbers::sqrt2);
    Plane<float> gray(image.width(), image.height());
    for (int i = 0; i < image.size(); ++i) gray[i] = gain * gray_of(image[i]);
    if (level < std::ssize(kBlurOfLevel)) gray = gaussian_blur(gray, kBlurOfLevel[level]);
    const Plane<std::uint8_t> usable = usable_pixels(image);
    colors_.push_back(to_bytes(image));
    patches_.emplace_back(gray, usable);
    const int keypoints = keypoints_before(level + 1, options) - keypoints_before(level, options);
    descriptors_.describe(gray, level, find_keypoints(gray, usable, keypoints));
  }
  for (int level = kFineLevel; level <= kCoarseLevel; ++level)
    grids_.emplace_back(patches_[level], level);
}

}  // namespace samelight
