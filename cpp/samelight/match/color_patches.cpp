#include "samelight/match/color_patches.h"

#include <algorithm>
#include <cstring>

#include "samelight/match/subjects.h"

namespace samelight {
namespace {

constexpr int kSweeps = 3;
constexpr float kLikely = 0.35f;
constexpr float kSubjectRadius = 8;  // nodes

// Costs are in 8-bit levels of mean difference.
constexpr float kMaxCost = 24;
constexpr float kUnlikelyCost = 8;
constexpr float kStrayCost = 0.1f;  // for each pixel away from the common shift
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

// The pixels of a node's cell start here, to within half a pixel.
Node corner_of(Node node) { return {2 * node.x + 1, 2 * node.y + 1}; }

class ColorField {
 public:
  ColorField(const PreparedPhoto& source, const PreparedPhoto& target, const ColorMap& map,
             const SubjectMaps& subjects, const WarpField& warps)
      : target_(target.colors(kSubjectLevel)),
        likelihood_(target_.width() - 1, target_.height() - 1),
        patches_(likelihood_.width(), likelihood_.height()),
        best_(warps.width(), warps.height()) {
    for (int y = 0; y < likelihood_.height(); ++y) {
      for (int x = 0; x < likelihood_.width(); ++x) {
        patches_(x, y) = patch_at(target_, {x, y});
        likelihood_(x, y) = mean_at(subjects.target, {x, y});
        if (likelihood_(x, y) > kLikely) likely_corners_.push_back({x, y});
      }
    }
    for (int y = 0; y < warps.height(); ++y) {
      for (int x = 0; x < warps.width(); ++x) {
        const Node corner = corner_of({x, y});
        if (warps(x, y).score != ScoredWarp::kNone || mean_at(subjects.source, corner) <= kLikely)
          continue;
        ColorPatch patch = patch_at(source.colors(kSubjectLevel), corner);
        for (int i = 0; i < 16; ++i) patch[i] = i % 4 < 3 ? map(i % 4, patch[i]) : patch[i];
        pending_.push_back({{x, y}, patch});
      }
    }
  }

  void search() {
    if (likely_corners_.empty()) return;
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      if (sweep > 0) find_common_shift();
      for (const auto& [node, patch] : pending_) visit(node, patch);
      std::ranges::reverse(pending_);
    }
  }

  void add_matches(WarpField& warps) const {
    for (const auto& [node, patch] : pending_) {
      const Best& best = best_(node.x, node.y);
      if (best.cost > kMaxCost) continue;
      const Point centre = PatchGrid::centre(node.x, node.y) + 2 * shift_to(node, best.corner);
      warps(node.x, node.y) = {{centre, {1, 0}, {0, 1}}, kColorPatchConfidence};
    }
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
    constexpr int kVoters = 48;
    std::vector<std::pair<Node, Point>> voters;
    for (std::size_t i = 0; i < pending_.size(); i += 1 + pending_.size() / kVoters) {
      const Node node = pending_[i].first;
      voters.push_back({node, shift_to(node, best_(node.x, node.y).corner)});
    }
    const auto nearness = [](Node a, Node b) {
      return 1 / (1 + squared_length({float(a.x - b.x), float(a.y - b.y)}) /
                          (kSubjectRadius * kSubjectRadius));
    };
    std::vector<float> support;
    for (const auto& [node, shift] : voters) {
      float& total = support.emplace_back();
      for (const auto& [other, other_shift] : voters) {
        total += nearness(node, other) / (1 + squared_length(shift - other_shift) / 36);
      }
    }
    common_shift_ = Plane<Point>(best_.width(), best_.height());
    for (const auto& [node, patch] : pending_) {
      float most = 0;
      for (std::size_t i = 0; i < voters.size(); ++i) {
        const float claim = support[i] * nearness(node, voters[i].first);
        if (claim > most) common_shift_(node.x, node.y) = voters[i].second;
        most = std::max(most, claim);
      }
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
      float cost = float(difference) / 12 + kUnlikelyCost * (1 - likelihood_(corner.x, corner.y));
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
    for (int trial = 0; trial < 8; ++trial) {
      offer(likely_corners_[random_.next() % std::uint32_t(likely_corners_.size())]);
      if (common_shift_.size()) offer_near(corner_of(node), common_shift_(node.x, node.y), 8);
    }
    for (const auto& [dx, dy] : kNeighbours) {
      if (!best_.contains(node.x - dx, node.y - dy)) continue;
      const Node corner = best_(node.x - dx, node.y - dy).corner;
      offer({corner.x + 2 * dx, corner.y + 2 * dy});
      offer(corner);
    }
    for (float radius : {8.0f, 4.0f, 3.0f, 2.0f, 2.0f}) offer_near(best.corner, {}, radius);
  }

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
                         const ColorMap& map, const WarpField& opposite, WarpField& warps) {
  ColorField field(source, target, map, find_subjects(source, target, map, warps, opposite), warps);
  field.search();
  field.add_matches(warps);
}

}  // namespace samelight
