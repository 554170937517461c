// The colour of the 4 x 4 pixels around a node of the fine grid, and of what a warp maps them to.
// Both photos are sampled alike: a difference in blur would read as a difference in contrast.
#pragma once

#include <optional>

#include "samelight/match/patch_field.h"

namespace samelight {

struct Cell {
  Rgb mean;  // on 0..255
  float spread;
};

// Nothing outside the photo or on ignored pixels.
std::optional<Cell> sample_cell(const PreparedPhoto& photo, const Warp& warp);

inline Warp identity_at(int x, int y) { return {PatchGrid::centre(x, y), {1, 0}, {0, 1}}; }

struct CellPair {
  Cell source, target;
  Point source_centre, target_centre;
  float confidence;
  float cornerness;
};

std::vector<CellPair> matched_cells(const PreparedPhoto& source, const PreparedPhoto& target,
                                    const WarpField& warps);

}  // namespace samelight
