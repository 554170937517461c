// The cells that a match pairs: that of a node, and that of what its warp maps it to.
#pragma once

#include <optional>

#include "samelight/match/features/prepared_photo.h"
#include "samelight/match/field/node_match.h"

namespace samelight {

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
