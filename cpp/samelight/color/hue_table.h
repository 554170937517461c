// Changes of single hues. With chroma C = max - min of its channels, a colour c becomes
// c + C * shift(hue, sqrt(C), luma), so greys stay as they are. The hue is that of HSV.
#pragma once

#include <vector>

#include "samelight/color/kernels/kernels.h"
#include "samelight/image/plane.h"

namespace samelight {

// The hues go evenly round the circle from red. The other two axes span 0 to 1, and have two nodes
// or more. Interpolation is trilinear.
struct HueTableStage {
  int hues, chromas, levels;
  std::vector<Rgba> shifts;  // levels vary fastest, and the fourth value is padding
};

void apply_hue_table(const HueTableStage& table, PixelRun& run);

}  // namespace samelight
