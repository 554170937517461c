#include "samelight/match/dense_flow.h"

#include <algorithm>

namespace samelight {
namespace {

// Predictions further apart than this, in source pixels, belong to different surfaces.
constexpr float kSameSurface = 1.2f;
// An owner is in doubt unless the next best explains the colours this many times worse. Its
// confidence then falls below that of any texture.
constexpr float kClearLead = 2.5f, kDoubtful = 0.4f;
// In levels. A subject's colours fit by construction, so texture wins where it fits too.
constexpr float kSubjectHandicap = 8;
constexpr float kMaxSubjectError = 28;  // with the handicap; its shading may have changed
constexpr float kMaxTolerances = 2;     // for other matches: single pixels are noisier than cells

const Rgba8* usable_pixel(const PreparedPhoto& photo, Point at) {
  const Plane<Rgba8>& top = photo.colors(0);
  const Point pixel = level_scale(-kFineLevel) * at;
  const bool is_inside = pixel.x >= 0 && pixel.y >= 0 && top.contains(int(pixel.x), int(pixel.y));
  return is_inside && top(int(pixel.x), int(pixel.y))[3] > 0 ? &top(int(pixel.x), int(pixel.y))
                                                             : nullptr;
}

// The grid's warps as a function of position. An object's outline runs between the nodes, and
// patches reach across it, so near one each pixel follows the node that explains its colours best.
class FlowField {
 public:
  struct Estimate {
    Point place;
    float confidence;
  };

  FlowField(const PreparedPhoto& source, const PreparedPhoto& target, const Correspondence& found)
      : source_(source),
        target_(target),
        matches_(found.matches),
        map_(*found.colors),
        owners_(source.colors(0).width(), source.colors(0).height()) {
    for (int y = 0; y < owners_.height(); ++y) {
      for (int x = 0; x < owners_.width(); ++x)
        owners_(x, y) = owner_of(level_scale(kFineLevel) * Point{x + 0.5f, y + 0.5f});
    }
  }

  // The owner's prediction, blended with those of the four nodes around that agree with it.
  Estimate at(Point at) const {
    const Point pixel = level_scale(-kFineLevel) * at;
    const Owner& owner = owners_(std::min(int(pixel.x), owners_.width() - 1),
                                 std::min(int(pixel.y), owners_.height() - 1));
    if (owner.confidence <= 0) return {};
    const Point place = predict(owner.node, at), cell = grid_position(at);
    Point offset{};
    float total = 1e-3f;
    for (int y = int(cell.y); y <= int(cell.y) + 1; ++y) {
      for (int x = int(cell.x); x <= int(cell.x) + 1; ++x) {
        if (!is_matched({x, y}) || !agree(owner.node, {x, y}, at)) continue;
        const float weight = (1 - std::abs(cell.x - float(x))) * (1 - std::abs(cell.y - float(y)));
        offset = offset + weight * (predict({x, y}, at) - place);
        total += weight;
      }
    }
    const Point blended = place + 1 / total * offset;
    return {blended, usable_pixel(target_, blended) ? owner.confidence : 0};
  }

 private:
  struct Owner {
    Node node;
    float confidence;
  };

  bool is_matched(Node node) const {
    return matches_.contains(node.x, node.y) && matches_(node.x, node.y).is_accepted();
  }

  Point grid_position(Point at) const {
    const Point cell = 1.0f / kGridStep * (at - PatchGrid::centre(0, 0));
    return {confine(cell.x, 0.0f, float(matches_.width() - 1)),
            confine(cell.y, 0.0f, float(matches_.height() - 1))};
  }

  Point predict(Node node, Point at) const {
    return matches_(node.x, node.y).warp.at(at - PatchGrid::centre(node.x, node.y));
  }

  bool agree(Node a, Node b, Point at) const {
    return squared_length(predict(a, at) - predict(b, at)) <
           kSameSurface * kSameSurface * matches_(a.x, a.y).warp.determinant();
  }

  float color_error(Node node, Point at) const {
    // A pixel of level 0 and its four neighbours.
    constexpr Point kStencil[] = {{0, 0}, {-0.7f, 0}, {0.7f, 0}, {0, -0.7f}, {0, 0.7f}};
    float total = 0;
    for (Point offset : kStencil) {
      const Rgba8 *here = usable_pixel(source_, at + offset),
                  *there = usable_pixel(target_, predict(node, at + offset));
      for (int c = 0; c < 3; ++c) {
        total +=
            here && there ? float(std::abs(map_(c, (*here)[c]) - (*there)[c])) : map_.tolerance();
      }
    }
    return total / (3 * std::size(kStencil));
  }

  Owner owner_of(Point at) const {
    if (!usable_pixel(source_, at)) return {};
    const Point cell = grid_position(at);
    const Node nearest{int(cell.x + 0.5f), int(cell.y + 0.5f)};
    Node surfaces[9];
    int count = 0;
    bool is_interior = true;
    // The 3 x 3 nodes around, nearest first.
    for (int i : {4, 1, 3, 5, 7, 0, 2, 6, 8}) {
      const Node node{nearest.x + i % 3 - 1, nearest.y + i / 3 - 1};
      is_interior &=
          !matches_.contains(node.x, node.y) || matches_(node.x, node.y).is_from(Origin::kTexture);
      const auto is_same = [&](Node known) { return agree(known, node, at); };
      if (is_matched(node) && std::none_of(surfaces, surfaces + count, is_same))
        surfaces[count++] = node;
    }
    if (count == 1 && is_interior) return {nearest, matches_(nearest.x, nearest.y).confidence()};

    Owner best{};
    float least = 1e9f, rival = least, allowed = 0;
    for (Node node : std::span(surfaces, count)) {
      const NodeMatch& match = matches_(node.x, node.y);
      const bool is_subject = match.is_from(Origin::kSubject);
      const float error = color_error(node, at) + (is_subject ? kSubjectHandicap : 0);
      rival = std::min(rival, std::max(least, error));
      if (error >= least) continue;
      best = {node, match.confidence()};
      least = error;
      allowed = is_subject ? kMaxSubjectError : kMaxTolerances * map_.tolerance();
    }
    if (least > allowed) return {};
    if (rival < kClearLead * least || !is_matched(nearest) || least > map_.tolerance())
      best.confidence = std::min(best.confidence, kDoubtful);
    return best;
  }

  const PreparedPhoto &source_, &target_;
  const MatchField& matches_;
  const ColorMap& map_;
  Plane<Owner> owners_;  // of each pixel of level 0
};

// From a photo's own pixels to those of the fine level.
Point fine_scale(const PreparedPhoto& photo, std::ptrdiff_t width, std::ptrdiff_t height) {
  const Plane<Rgba8>& top = photo.colors(0);
  return level_scale(kFineLevel) *
         Point{float(top.width()) / float(width), float(top.height()) / float(height)};
}

}  // namespace

void render_flow(const PreparedPhoto& source, const PreparedPhoto& target,
                 const Correspondence& found, std::array<std::ptrdiff_t, 2> target_size,
                 ImageView<float> flow, ImageView<float> confidence) {
  std::fill(flow.row(0), flow.row(flow.height), std::numeric_limits<float>::quiet_NaN());
  std::fill(confidence.row(0), confidence.row(flow.height), 0.0f);
  if (!found.colors) return;
  const FlowField field(source, target, found);
  const Point from = fine_scale(source, flow.width, flow.height);
  const Point to = fine_scale(target, target_size[0], target_size[1]);
  for (std::ptrdiff_t y = 0; y < flow.height; ++y) {
    for (std::ptrdiff_t x = 0; x < flow.width; ++x) {
      const Point pixel{float(x) + 0.5f, float(y) + 0.5f};
      const auto [place, sureness] = field.at({pixel.x * from.x, pixel.y * from.y});
      if (sureness <= 0) continue;
      flow.row(y)[2 * x] = place.x / to.x - pixel.x;
      flow.row(y)[2 * x + 1] = place.y / to.y - pixel.y;
      confidence.row(y)[x] = sureness;
    }
  }
}

}  // namespace samelight
