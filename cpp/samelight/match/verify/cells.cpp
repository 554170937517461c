#include "samelight/match/verify/cells.h"

namespace samelight {

std::optional<CellPair> cells_at(const PreparedPhoto& source, const PreparedPhoto& target,
                                 Node node, const NodeMatch& match) {
  const auto& here = source.cell(node);
  const auto there = sample_cell(target, match.warp);
  if (!here || !there) return std::nullopt;
  return CellPair{*here, *there, node, match};
}

std::vector<CellPair> matched_cells(const PreparedPhoto& source, const PreparedPhoto& target,
                                    const MatchField& matches) {
  std::vector<CellPair> pairs;
  pairs.reserve(matches.size());
  for (const auto [x, y] : nodes_of(matches)) {
    if (!matches(x, y).is_accepted()) continue;
    if (const auto pair = cells_at(source, target, {x, y}, matches(x, y))) pairs.push_back(*pair);
  }
  return pairs;
}

}  // namespace samelight
