// The colour of the 4 x 4 pixels around a node of the fine grid, and of what a warp maps them to.
// Both photos are sampled alike: a difference in blur would read as a difference in contrast.
#pragma once

#include <optional>

#include "samelight/match/features/prepared_photo.h"
#include "samelight/match/field/node_match.h"

namespace samelight {

struct Cell {
  Rgb mean;      // on 0..255
  float spread;  // the range of its pixels, averaged over the channels
};

// Nothing outside the photo or on ignored pixels.
std::optional<Cell> sample_cell(const PreparedPhoto& photo, const Warp& warp);

inline Warp identity_at(int x, int y) { return {PatchGrid::centre(x, y), {1, 0}, {0, 1}}; }

struct CellPair {
  Cell source, target;
  Node node;
  NodeMatch match;
};

std::optional<CellPair> cells_at(const PreparedPhoto& source, const PreparedPhoto& target,
                                 Node node, const NodeMatch& match);

// Those of the accepted nodes.
std::vector<CellPair> matched_cells(const PreparedPhoto& source, const PreparedPhoto& target,
                                    const MatchField& matches);

}  // namespace samelight
