// What is kept of a match: a fixed number of colour pairs of equal weight.
#pragma once

#include "samelight/color/color_pair.h"
#include "samelight/match/matcher.h"

namespace samelight {

// Draws cells of both directions, spread evenly over brightness. Flat cells are drawn more often:
// their colour does not depend on how well they were aligned. False if there were no cells.
bool draw_color_samples(const PreparedPhoto& a, const PreparedPhoto& b, const PairMatch& match,
                        std::span<ColorPair> samples);

}  // namespace samelight
