#include "samelight/match/extend/color_patches.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "samelight/match/field/random.h"

namespace samelight {
namespace {

constexpr float kLikely = 0.35f;     // the likelihood of a subject below which nothing is searched
constexpr float kSubjectRadius = 8;  // nodes: about a body's width
constexpr float kSameShift = 6;      // pixels: how differently the parts of one subject may move
// A sample of the nodes, since every voter is compared with every other.
constexpr int kVoters = 48, kVoterRange = std::bit_ceil(unsigned{kVoters});
// A cell's colour is ambiguous, so each visit makes several wide guesses before it narrows down.
constexpr int kWideGuesses = 8;
constexpr float kSearchRadii[] = {8, 4, 3, 2, 2};  // pixels

// Costs are in 8-bit levels of mean difference.
constexpr float kMaxCost = 24;      // generous, as a subject's shading changes when it moves
constexpr float kUnlikelyCost = 8;  // so that a subject is preferred to background of its colour
constexpr float kStrayCost = 0.1f;  // for each pixel away from the common shift: it breaks ties
constexpr float kNoMatch = 1e9f;

// The 2 x 2 pixels of one cell. Limbs are thin, and a larger patch would hold their background.
using ColorPatch = std::array<std::uint8_t, 16>;

ColorPatch patch_at(const Plane<Rgba8>& image, Node corner) {
  ColorPatch patch;
  std::memcpy(&patch[0], &image(corner.x, corner.y), 8);
  std::memcpy(&patch[8], &image(corner.x, corner.y + 1), 8);
  return patch;
}

float mean_at(const Plane<float>& values, Node corner) {
  const float *upper = &values(corner.x, corner.y), *lower = upper + values.width();
  return (upper[0] + upper[1] + lower[0] + lower[1]) / 4;
}

Node corner_of(Node node) {
  return {kCellSide * node.x + kFirstCell, kCellSide * node.y + kFirstCell};
}

class ColorField {
 public:
  ColorField(const PreparedPhoto& source, const PreparedPhoto& target, const ColorMap& map,
             const SubjectMaps& subjects, const MatchField& matches, int step)
      : step_(step),
        target_(target.colors(kSubjectLevel)),
        likelihood_(target_.width() - 1, target_.height() - 1),
        patches_(likelihood_.width(), likelihood_.height()),
        best_(matches.width(), matches.height()) {
    for (const auto [x, y] : nodes_of(likelihood_)) {
      patches_(x, y) = patch_at(target_, {x, y});
      likelihood_(x, y) = mean_at(subjects.target, {x, y});
      if (likelihood_(x, y) > kLikely) likely_corners_.push_back({x, y});
    }
    for (const auto [x, y] : nodes_of(matches)) {
      if (x % step || y % step) continue;
      const Node corner = corner_of({x, y});
      if (!matches(x, y).is_empty() || mean_at(subjects.source, corner) <= kLikely) continue;
      ColorPatch patch = patch_at(source.colors(kSubjectLevel), corner);
      for (int i = 0; i < 16; ++i) patch[i] = i % 4 < 3 ? map(i % 4, patch[i]) : patch[i];
      pending_.push_back({{x, y}, patch});
    }
  }

  void search(int sweeps) {
    if (likely_corners_.empty()) return;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      if (sweep > 0) find_common_shift();
      for (const auto& [node, patch] : pending_) visit(node, patch);
      std::ranges::reverse(pending_);
    }
  }

  std::vector<std::pair<Node, NodeMatch>> matches() const {
    std::vector<std::pair<Node, NodeMatch>> found;
    for (const auto& [node, patch] : pending_) {
      const Best& best = best_(node.x, node.y);
      if (best.cost > kMaxCost) continue;
      const Point centre =
          PatchGrid::centre(node.x, node.y) + kSubjectShrink * shift_to(node, best.corner);
      found.push_back({node, NodeMatch::accepted({centre, {1, 0}, {0, 1}}, Origin::kSubject)});
    }
    return found;
  }

 private:
  struct Best {
    Node corner;
    float cost = kNoMatch;
  };

  static Point shift_to(Node node, Node corner) {
    const Node from = corner_of(node);
    return {float(corner.x - from.x), float(corner.y - from.y)};
  }

  // A subject moves roughly as one, so each node is drawn to the shift most common around it.
  void find_common_shift() {
    std::vector<std::pair<Node, Point>> voters;
    for (std::size_t i = 0; i < pending_.size(); i += 1 + pending_.size() / kVoters) {
      const Node node = pending_[i].first;
      voters.push_back({node, shift_to(node, best_(node.x, node.y).corner)});
    }
    const auto nearness = [](Node a, Node b) {
      return 1 / (kSubjectRadius * kSubjectRadius +
                  squared_length({float(a.x - b.x), float(a.y - b.y)}));
    };
    std::vector<float> support;
    for (const auto& [node, shift] : voters) {
      float& total = support.emplace_back();
      for (const auto& [other, other_shift] : voters) {
        total +=
            nearness(node, other) / (kSameShift * kSameShift + squared_length(shift - other_shift));
      }
    }
    common_shift_ = Plane<Point>(best_.width(), best_.height());
    for (const auto& [node, patch] : pending_) {
      // A claim's last bits give way to its voter's number, so that one maximum finds both.
      std::int32_t most = 0;
      for (int i = 0; i < std::ssize(voters); ++i) {
        const float claim = support[i] * nearness(node, voters[i].first);
        most = std::max(most, (std::bit_cast<std::int32_t>(claim) & -kVoterRange) | i);
      }
      common_shift_(node.x, node.y) = voters[most % kVoterRange].second;
    }
  }

  void visit(Node node, const ColorPatch& patch) {
    Best& best = best_(node.x, node.y);
    const auto offer = [&](Node corner) {
      if (!likelihood_.contains(corner.x, corner.y) || likelihood_(corner.x, corner.y) <= kLikely)
        return;
      const ColorPatch& other = patches_(corner.x, corner.y);
      int difference = 0;
      for (int i = 0; i < length_; ++i) difference += std::abs(patch[i] - other[i]);
      float cost = float(difference) * (1.0f / (3 * kCellSide * kCellSide)) +
                   kUnlikelyCost * (1 - likelihood_(corner.x, corner.y));
      if (cost >= best.cost) return;
      if (common_shift_.size()) {
        cost += kStrayCost *
                std::sqrt(squared_length(shift_to(node, corner) - common_shift_(node.x, node.y)));
      }
      if (cost < best.cost) best = {corner, cost};
    };
    const auto offer_near = [&](Node corner, Point shift, float radius) {
      const Point jump = shift + radius * Point{random_.symmetric(), random_.symmetric()};
      offer({corner.x + int(jump.x), corner.y + int(jump.y)});
    };
    best.cost = kNoMatch;  // the common shift has changed
    offer(best.corner);
    for (int trial = 0; trial < kWideGuesses; ++trial) {
      offer(likely_corners_[random_.next() % std::uint32_t(likely_corners_.size())]);
      if (common_shift_.size())
        offer_near(corner_of(node), common_shift_(node.x, node.y), kSearchRadii[0]);
    }
    for (const Node& neighbour : kNeighbours) {
      const int dx = step_ * neighbour.x, dy = step_ * neighbour.y;
      if (!best_.contains(node.x - dx, node.y - dy)) continue;
      const Node corner = best_(node.x - dx, node.y - dy).corner;
      offer({corner.x + kCellSide * dx, corner.y + kCellSide * dy});
      offer(corner);
    }
    for (float radius : kSearchRadii) offer_near(best.corner, {}, radius);
  }

  int step_;
  const Plane<Rgba8>& target_;
  Plane<float> likelihood_;  // of the target's patch with each corner
  Plane<ColorPatch> patches_;
  int length_ = sizeof(ColorPatch);  // as a variable, the loop over it becomes one instruction
  std::vector<Node> likely_corners_;
  std::vector<std::pair<Node, ColorPatch>> pending_;
  Plane<Best> best_;
  Plane<Point> common_shift_;  // empty during the first sweep
  Random random_;
};

}  // namespace

void match_color_patches(const PreparedPhoto& source, const PreparedPhoto& target,
                         const ColorMap& map, const SubjectMaps& subjects, SubjectSearch search,
                         MatchField& matches, std::vector<CellPair>& cells) {
  ColorField field(source, target, map, subjects, matches, search.step);
  field.search(search.sweeps);
  for (const auto& [node, match] : field.matches()) {
    matches(node.x, node.y) = match;
    if (const auto pair = cells_at(source, target, node, match)) cells.push_back(*pair);
  }
}

}  // namespace samelight
