// What a link's samples say about the light in its two photos, before any curve is fitted.
#pragma once

#include "samelight/color/color_pair.h"

namespace samelight {

constexpr int kToneSteps = 16;

struct LinkLight {
  double stops;       // the median difference in exposure
  double unevenness;  // in stops: the RMS difference that no monotone curve can explain
  // For each of the two photos.
  double tones[2][3][kToneSteps + 1];  // each channel's histogram, as shares, less outliers
  double white_share[2];               // of the samples that are pure white in this photo
  double white_elsewhere[2][3];        // their mean colour in the other photo
};

LinkLight measure_light(std::span<const ColorPair> colors);

}  // namespace samelight
