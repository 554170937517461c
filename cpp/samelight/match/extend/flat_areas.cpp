#include "samelight/match/extend/flat_areas.h"

namespace samelight {

void grow_into_flat_areas(const PreparedPhoto& source, const PreparedPhoto& target,
                          const ColorMap& map, int reach, MatchField& matches) {
  // From the nearest texture. Zero until a node is tried, which happens only once.
  Plane<int> distance(matches.width(), matches.height());
  std::vector<Node> queue = accepted_nodes(matches);
  flood(matches, queue, [&](Node from, Node to) {
    if (!matches(to.x, to.y).is_empty() || distance(to.x, to.y) > 0 ||
        distance(from.x, from.y) == reach)
      return false;
    distance(to.x, to.y) = distance(from.x, from.y) + 1;
    const Warp warp = extrapolated(matches, from, to);
    const auto here = sample_cell(source, identity_at(to.x, to.y)),
               there = sample_cell(target, warp);
    if (!here || !there || map.error(here->mean, there->mean) > map.tolerance()) return false;
    matches(to.x, to.y) = NodeMatch::accepted(warp, Origin::kFlat);
    return true;
  });
}

}  // namespace samelight
