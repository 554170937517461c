// A link's samples as the fit of gain fields takes them: after their photos' corrections, and with
// the weight that each deserves.
#pragma once

#include "samelight/color/color_pair.h"
#include "samelight/color/field_fit.h"
#include "samelight/color/spline.h"

namespace samelight {

// What a photo's colours go through before its field.
struct BeforeField {
  double first_saturation;
  std::array<Spline, 3> curves;
  double last_saturation;
  bool is_gray;  // then it takes its partner's colour, so that only their lumas differ
};

// Fills one of `samples` for each of the colours. They share the link's `weight`, but for those
// that are clipped or are mismatches.
void make_field_samples(std::span<const ColorPair> colors, const PlacePair* places,
                        const BeforeField& a, const BeforeField& b, double weight, double offset,
                        FieldSample* samples);

}  // namespace samelight
