// How much colour some pixels show beyond a toning, which is a function of their luma.
#pragma once

#include "samelight/color/color_pair.h"
#include "samelight/image/plane.h"

namespace samelight {

// The chroma that a polyline of luma with that many `knots` leaves, over the spread of luma.
double variety_of(std::span<const Rgb8> colors, int knots);

// Each photo's variety over the other's, once that has its histogram in each channel. So a
// difference of exposure or cast does not count, however great.
std::array<double, 2> variety_ratios(std::span<const ColorPair> colors, int knots);

}  // namespace samelight
