// How much more saturated one photo is than another, beyond what curves explain.
//
// Scaling b's chroma by e^s and a's by e^-s adds about s (chroma_a + chroma_b) to b - a in each
// channel. Both that and b - a are fitted by splines of the midpoint, and s is the regression of
// what is left of the one on what is left of the other (Frisch, Waugh and Lovell).
#pragma once

#include "samelight/color/color_pair.h"

namespace samelight {

struct SaturationFit {
  double log_ratio = 0;  // of b's to a's
  double evidence = 0;   // the mean square of the chroma that no curve can change
};

// `saturations` are the factors that the two photos already have.
SaturationFit fit_saturation(std::span<const ColorPair> colors, std::array<double, 2> saturations);

}  // namespace samelight
