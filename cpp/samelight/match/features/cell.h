// The colour of the 4 x 4 pixels around a node of the fine grid, and of what a warp maps them to.
// Both photos are sampled alike: a difference in blur would read as a difference in contrast.
#pragma once

#include <optional>

#include "samelight/image/plane.h"
#include "samelight/match/features/warp.h"

namespace samelight {

class PreparedPhoto;

struct Cell {
  Rgb mean;      // on 0..255
  float spread;  // the range of its pixels, averaged over the channels
};

// Nothing outside the photo or on ignored pixels.
std::optional<Cell> sample_cell(const PreparedPhoto& photo, const Warp& warp);

}  // namespace samelight
