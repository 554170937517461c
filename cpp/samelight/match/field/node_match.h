// What is known of each node of a photo's grid, from the first search to the last extension.
#pragma once

#include "samelight/match/features/patch_grid.h"

namespace samelight {

// The correlation above which a patch can join a region. Chance passes it too, but seldom in many
// neighbouring patches that agree.
constexpr float kMinCorrelation = 0.6f;
constexpr float kWorstCorrelation = -1;

// Confidences rank the origins: texture has 0.5 to 1, and what colour alone matched has less.
constexpr float kFlatConfidence = 0.3f, kSubjectConfidence = 0.15f;

enum class State : std::uint8_t {
  kEmpty,
  kCandidate,  // the best that the search has found, not yet verified
  kAccepted,
  kIgnored,  // on an overlay: no match may be looked for
};

enum class Origin : std::uint8_t {
  kTexture,  // the patches correlate
  kFlat,     // grown from texture into a plain area whose colours fit
  kSubject,  // found by colour alone, on something that moved
  kGiven,    // by the caller; the matcher never makes these
};

struct NodeMatch {
  Warp warp{};
  float correlation = kWorstCorrelation;  // measured only for texture
  State state = State::kEmpty;
  Origin origin = Origin::kTexture;

  static NodeMatch accepted(const Warp& warp, Origin origin) {
    return {.warp = warp, .state = State::kAccepted, .origin = origin};
  }

  bool is_empty() const { return state == State::kEmpty; }
  bool is_accepted() const { return state == State::kAccepted; }
  bool is_from(Origin wanted) const { return is_accepted() && origin == wanted; }
  bool correlates() const { return correlation > kMinCorrelation; }

  float confidence() const {
    if (is_from(Origin::kTexture)) return 1 - 0.5f * (1 - correlation) / (1 - kMinCorrelation);
    return is_from(Origin::kFlat) ? kFlatConfidence : is_accepted() ? kSubjectConfidence : 0;
  }
};

using MatchField = Plane<NodeMatch>;

inline std::vector<Node> accepted_nodes(const MatchField& matches) {
  std::vector<Node> nodes;
  for (const auto [x, y] : nodes_of(matches)) {
    if (matches(x, y).is_accepted()) nodes.push_back({x, y});
  }
  return nodes;
}

// The warp that node `to` would have if it moved with node `from`.
inline Warp extrapolated(const MatchField& matches, Node from, Node to) {
  return matches(from.x, from.y).warp.moved(grid_offset(to.x - from.x, to.y - from.y));
}

}  // namespace samelight
