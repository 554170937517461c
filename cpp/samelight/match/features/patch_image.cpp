#include "samelight/match/features/patch_image.h"

#include <algorithm>
#include <cmath>

#include "samelight/image/filters.h"
#include "samelight/simd/vectorised.h"

namespace samelight {

PatchImage::PatchImage(const Plane<float>& gray, const Plane<std::uint8_t>& usable)
    : pairs_(gray.width() + 1, gray.height() + 1) {
  constexpr float kNoise = 2.5f;  // contrast below this is not amplified
  // In pixels. The first keeps detail finer than a patch; the second spans about one patch.
  constexpr float kDetailSigma = 1.5f, kContrastSigma = 1.9f;
  constexpr float kGain = 40;  // a byte then holds three standard deviations either way
  const int width = gray.width(), height = gray.height(), size = gray.size();
  vectorised(best_kernels(), [&, width, height, size]() SAMELIGHT_INLINED {
    Plane<float> detail = gaussian_blur(gray, kDetailSigma), energy(width, height);
    for (int i = 0; i < size; ++i) {
      detail[i] = float(usable[i]) * (gray[i] - detail[i]);
      energy[i] = detail[i] * detail[i];
    }
    energy = gaussian_blur(energy, kContrastSigma);
    Plane<std::uint16_t> pixels(width, height);
    for (int i = 0; i < size; ++i) {
      const float value = 128.5f + kGain * detail[i] / std::sqrt(energy[i] + kNoise * kNoise);
      pixels[i] = std::uint16_t(confine(value, 0.0f, 255.0f));
    }
    for (int y = 0; y <= height; ++y) {
      const std::uint16_t* upper = pixels.row(std::min(y, height - 1));
      const std::uint16_t* lower = pixels.row(std::min(y + 1, height - 1));
      std::uint16_t* row = pairs_.row(y);
      for (int x = 0; x < width; ++x) row[x] = std::uint16_t(upper[x] | lower[x] << 8);
      row[width] = row[width - 1];
    }
  });
}

}  // namespace samelight
