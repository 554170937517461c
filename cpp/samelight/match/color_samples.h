// What is kept of a match: a fixed number of colour pairs of equal weight.
#pragma once

#include "samelight/color/color_pair.h"
#include "samelight/match/matcher.h"

namespace samelight {

// Draws cells of both directions, spread evenly over brightness. The better a cell matched, the
// more often it is drawn. False if there were no cells.
bool draw_color_samples(const PreparedPhoto& a, const PreparedPhoto& b, const PairMatch& match,
                        std::span<ColorPair> samples);

}  // namespace samelight
