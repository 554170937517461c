#include "samelight/match/features/prepared_photo.h"

#include <algorithm>
#include <numbers>

#include "samelight/image/filters.h"
#include "samelight/image/resample.h"
#include "samelight/match/features/frame.h"
#include "samelight/match/features/keypoints.h"
#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

constexpr int kKeypointLevels = kLevels - 1;  // the last is too small for a descriptor
constexpr float kOpaque = 0.5f;
constexpr int kMaskMargin = 3;  // pixels: as far as the filters smear a mask's outline
// Standard deviations of grey. Stretching by more than their ratio would turn noise into texture.
constexpr double kUsualContrast = 45, kLeastContrast = 15;
constexpr int kContrastStep = 7;  // pixels: a sample tells the contrast
// Against aliasing and noise. Deeper levels are blurred enough by the shrinking that made them.
constexpr float kBlurOfLevel[] = {0.5f, 0.4f};

// How many keypoints the levels finer than `level` get in all: part of a geometric series.
int keypoints_before(int level, const PrepareOptions& options) {
  const auto series = [&](int terms) { return 1 - std::pow(options.keypoint_decay, terms); };
  return int(options.keypoints *
             (series(std::min(level, kKeypointLevels)) / series(kKeypointLevels)));
}

// All the channels of all the pixels.
auto values_of(auto& image) { return std::span(image.row(0)->data(), 4 * image.pixels().size()); }

float gray_of(const Rgba& pixel) { return 255 * luma(pixel[0], pixel[1], pixel[2]); }

// Dark and hazy photos are stretched, so that the fixed noise floors suit them too.
float contrast_gain(const Plane<Rgba>& image) {
  double count = 1e-9, sum = 0, squares = 0;
  for (int i = 0; i < image.size(); i += kContrastStep) {
    const double gray = gray_of(image[i]), weight = image[i][3];
    count += weight;
    sum += weight * gray;
    squares += weight * gray * gray;
  }
  const double variance = squares / count - (sum / count) * (sum / count);
  return float(kUsualContrast / confine(std::sqrt(variance), kLeastContrast, kUsualContrast));
}

// Ones, except near ignored pixels: the outline of a mask is not a feature of the photo.
Plane<std::uint8_t> usable_pixels(const Plane<Rgba8>& image) {
  Plane<std::uint8_t> usable(image.width(), image.height(), 1);
  const auto is_ignored = [](const Rgba8& pixel) { return pixel[3] == 0; };
  if (std::ranges::none_of(image.pixels(), is_ignored)) return usable;
  Plane<float> ignored(image.width(), image.height());
  std::ranges::transform(image.pixels(), ignored.row(0), is_ignored);
  ignored = box_blur(ignored, kMaskMargin);
  for (int i = 0; i < image.size(); ++i) usable[i] = ignored[i] == 0;
  return usable;
}

Plane<Rgba8> to_bytes(const Plane<Rgba>& image) {
  Plane<Rgba8> bytes(image.width(), image.height());
  const std::span<const float> from = values_of(image);
  std::uint8_t* __restrict to = values_of(bytes).data();
  for (std::size_t i = 0; i < from.size(); ++i) {
    const float alpha = from[i] < kOpaque ? 0.0f : 1.0f;
    to[i] = std::uint8_t(255 * (int(i) % 4 == 3 ? alpha : from[i]) + 0.5f);
  }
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
  for (float& value : values_of(image)) value = confine(value, 0.0f, 1.0f);
  ignore_frame(image);
  const float gain = contrast_gain(image);
  for (int level = 0; level < kLevels; ++level) {
    if (level > 0) image = shrink(image, std::numbers::sqrt2);
    Plane<float> gray(image.width(), image.height());
    vectorised(best_kernels(), [&]() SAMELIGHT_INLINED {
      for (int i = 0, size = image.size(); i < size; ++i) gray[i] = gain * gray_of(image[i]);
      colors_.push_back(to_bytes(image));
    });
    if (level < std::ssize(kBlurOfLevel)) gray = gaussian_blur(gray, kBlurOfLevel[level]);
    const Plane<std::uint8_t> usable = usable_pixels(colors_.back());
    patches_.emplace_back(gray, usable);
    const int keypoints = keypoints_before(level + 1, options) - keypoints_before(level, options);
    descriptors_.describe(gray, level, find_keypoints(gray, usable, keypoints));
  }
  descriptors_.encode();
  for (int level = kFineLevel; level <= kCoarseLevel; ++level)
    grids_.emplace_back(patches_[level], level);
  cells_ = {grid(kFineLevel).width(), grid(kFineLevel).height()};
  for (const auto [x, y] : nodes_of(cells_))
    cells_(x, y) = sample_cell(*this, {PatchGrid::centre(x, y), {1, 0}, {0, 1}});
}

}  // namespace samelight
