// What is kept of a match: a fixed number of colour pairs of equal weight.
#pragma once

#include "samelight/color/color_pair.h"
#include "samelight/match/matcher.h"

namespace samelight {

enum class Origin : std::uint8_t { kTexture, kFlat, kSubject, kGiven };

// The (x, y) of a sample in each photo, with 65535 for the whole width or height.
struct PlacePair {
  std::array<std::uint16_t, 2> a, b;
};

// Three columns of one length.
struct Samples {
  std::span<ColorPair> colors;
  std::span<PlacePair> places;
  std::span<Origin> origins;
};

// Draws cells of both directions, spread evenly over brightness. The better a cell matched, the
// more often it is drawn. False if there were no cells.
bool draw_color_samples(const PreparedPhoto& a, const PreparedPhoto& b, const PairMatch& match,
                        const Samples& samples);

}  // namespace samelight
