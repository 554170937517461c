// The usual stages in 16-bit fixed point, for 8-bit pixels. A vector holds twice as many of these
// as of floats, and one shuffle looks among 32.
#pragma once

#include <cstdint>

#include "samelight/image/plane.h"

namespace samelight {

// Colours run from -2 to 2, in steps of a 64th of an 8-bit level. Factors run from -1 to 1.
constexpr int kFixedWhite = 1 << 14, kFixedFactor = 1 << 15;

// Shifted, so that cutting off the fraction rounds. Unlike the library's rounding, that vectorises.
constexpr std::int16_t to_fixed(float value) {
  const float held = confine(value, -float(INT16_MAX), float(INT16_MAX));
  return std::int16_t(int(held + (kFixedFactor + 0.5f)) - kFixedFactor);
}

struct alignas(64) FixedRun {
  static constexpr int kLength = 1024;
  std::int16_t channels[3][kLength];
};

// c0 + t (c1 + t c2), where the factor t runs from -1 to 1 across a piece.
struct alignas(64) FixedPieces {
  static constexpr int kCount = 32;
  std::int16_t by_power[3][kCount];
};

struct FixedSpline {
  FixedPieces pieces;
  std::int16_t segments;
  std::int16_t first_slope, last_slope;  // the factors slope / 2 - 1
};

// A channel lies up to 3.55 from luma, and its change must stay under 2.
constexpr float kMostFixedExcess = 0.55f;

// The sRGB transfer curve, mirrored below zero.
struct FixedTransfer {
  // Linear light is x + x f(|x|), where the factor f has even pieces, centred on multiples of their
  // width.
  static constexpr int kWidth = 1024;
  FixedPieces to_linear;

  // The way back is steep in the dark, so its even pieces lie along a stretched scale:
  // x + kMiddleStretch min(x, kMiddle) + kDarkStretch min(x, kDark). With these numbers a piece
  // ends at each bend, at the end of the curve's straight toe, and at kMostLinear.
  static constexpr int kStretchedWidth = 2048, kDarkStretch = 16, kMiddleStretch = 3;
  static constexpr int kDark = 973, kMiddle = 7628, kMostLinear = 26059;
  FixedPieces from_linear;
};

// In linear light, each channel gains these factors times red - green and blue - green.
struct FixedMatrix {
  // The colours that the last matrix can take. Just beyond kMost, the factor f reaches 1. From
  // kLeast to kBright, differences in linear light stay in range, so a brighter pixel is mixed at
  // half its light.
  static constexpr int kLeast = -kFixedWhite * 27 / 32, kBright = kFixedWhite * 9 / 8,
                       kMost = kFixedWhite * 51 / 32 - 1;

  FixedTransfer transfer;
  std::int16_t factors[3][2];  // the sizes of a pair sum to less than 1
};

// A gain field between two columns of nodes, along one row of pixels. In each step of luma, gain -
// 1 is the factor (middle + up per_up) + across (per_across + up per_both), with `up` and `across`
// from -1 to 1.
struct FixedCell {
  static constexpr int kTerms = 4;
  static constexpr int kMargin = 32;  // so many more values follow `terms`, and flank `across`

  const std::int16_t* terms;  // by channel, term and step
  int channels;               // one, if all three have the same gains
  int steps;
  const std::int16_t* across;  // from the first pixel that it is applied to
};

struct FixedKernels {
  // A whole run, from and to RGB or RGBA. Alpha is copied from `in`, which may be `out`.
  void (*read)(const std::uint8_t* in, int channels, FixedRun& run);
  void (*write)(const FixedRun& run, const std::uint8_t* in, int channels, std::uint8_t* out);

  void (*apply_spline)(const FixedSpline& spline, std::int16_t* values);
  // The saturation - 1, as a factor of less than kMostFixedExcess in size.
  void (*saturate)(FixedRun& run, std::int16_t excess);

  // The first is for colours from black to white, and results within kMostLinear. The second
  // clips its results to black and white. It returns false, and does nothing, if the run has a
  // colour that it cannot take.
  void (*apply_first_matrix)(const FixedMatrix& matrix, FixedRun& run);
  bool (*apply_last_matrix)(const FixedMatrix& matrix, FixedRun& run);

  // start + fraction × rise, for `count` values.
  void (*interpolate)(const float* start, const float* rise, float fraction, int count,
                      std::int16_t* out);

  // On `count` pixels of the run from `first` on.
  void (*apply_gains)(const FixedCell& cell, FixedRun& run, int first, int count);
};

}  // namespace samelight
