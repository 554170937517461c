// What patches are compared on: the band-passed grey image divided by its local contrast.
// That cancels any change of exposure or tone, and stops one ramp or edge from matching every
// other.
#pragma once

#include "samelight/image/plane.h"
#include "samelight/simd/kernels.h"

namespace samelight {

class PatchImage {
 public:
  // `gray` is on 0..255. The result is flat where `usable` is zero.
  PatchImage(const Plane<float>& gray, const Plane<std::uint8_t>& usable);

  int width() const { return pairs_.width() - 1; }
  int height() const { return pairs_.height() - 1; }
  PairedPixels paired() const { return {pairs_.row(0), pairs_.width(), pairs_.height()}; }

  // The patch with this top left pixel, centred on zero.
  Patch patch(int left, int top) const {
    Patch result;
    for (int y = 0; y < kPatchSide; ++y) {
      const std::uint16_t* row = pairs_.row(top + y) + left;
      for (int x = 0; x < kPatchSide; ++x) {
        result.values[y * kPatchSide + x] = std::int16_t((row[x] & 255) - 128);
      }
    }
    return result;
  }

 private:
  Plane<std::uint16_t> pairs_;
};

}  // namespace samelight
