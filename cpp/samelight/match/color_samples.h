// What is kept of a match: a fixed number of colour pairs of equal weight.
#pragma once

#include "samelight/color/color_pair.h"
#include "samelight/match/matcher.h"

namespace samelight {

struct Sample {
  ColorPair colors;
  PlacePair places;  // of the cell's centre
  Origin origin;
};

// Draws cells of both directions, spread evenly over brightness. The better a cell matched, the
// more often it is drawn. Empty if there were no cells.
std::vector<Sample> draw_color_samples(const PreparedPhoto& a, const PreparedPhoto& b,
                                       const PairMatch& match, int count);

}  // namespace samelight
