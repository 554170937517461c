// Walls, skies and skin have no texture to correlate, yet they hold most of a photo's colour.
// Matched regions grow into them for as long as the colours fit. They are never evidence of a link.
#pragma once

#include "samelight/match/verify/color_map.h"

namespace samelight {

// Adds to `matches` and to their `cells`. `reach` is in nodes.
void grow_into_flat_areas(const PreparedPhoto& source, const PreparedPhoto& target,
                          const ColorMap& map, int reach, MatchField& matches,
                          std::vector<CellPair>& cells);

}  // namespace samelight
