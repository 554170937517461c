#include "samelight/match/extend/flat_areas.h"

namespace samelight {

void grow_into_flat_areas(const PreparedPhoto& source, const PreparedPhoto& target,
                          const ColorMap& map, int reach, MatchField& matches,
                          std::vector<CellPair>& cells) {
  // From the nearest texture. Zero until a node is tried, which happens only once.
  Plane<int> distance(matches.width(), matches.height());
  std::vector<Node> queue = accepted_nodes(matches);
  flood(matches, queue, [&](Node from, Node to) {
    if (!matches(to.x, to.y).is_empty() || distance(to.x, to.y) > 0 ||
        distance(from.x, from.y) == reach)
      return false;
    distance(to.x, to.y) = distance(from.x, from.y) + 1;
    const auto match = NodeMatch::accepted(extrapolated(matches, from, to), Origin::kFlat);
    const auto pair = cells_at(source, target, to, match);
    if (!pair || map.error(pair->source.mean, pair->target.mean) > map.tolerance()) return false;
    matches(to.x, to.y) = match;
    cells.push_back(*pair);
    return true;
  });
}

}  // namespace samelight
