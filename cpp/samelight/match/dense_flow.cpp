#include "samelight/match/dense_flow.h"

#include <algorithm>

#include "samelight/match/color_patches.h"
#include "samelight/match/flat_areas.h"

namespace samelight {
namespace {

// Predictions further apart than this, in source pixels, belong to different surfaces.
constexpr float kSameSurface = 1.2f;
constexpr float kDoubtful = 0.4f;
constexpr float kMaxColorPatchError = 28;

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
        warps_(found.warps),
        map_(*found.colors),
        owners_(source.colors(0).width(), source.colors(0).height()) {
    for (int y = 0; y < owners_.height(); ++y) {
      for (int x = 0; x < owners_.width(); ++x) {
        owners_(x, y) = owner_of(level_scale(kFineLevel) * Point{x + 0.5f, y + 0.5f});
      }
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
    return warps_.contains(node.x, node.y) && warps_(node.x, node.y).score > 0;
  }

  Point grid_position(Point at) const {
    const Point cell = 1.0f / kGridStep * (at - PatchGrid::centre(0, 0));
    return {confine(cell.x, 0.0f, float(warps_.width() - 1)),
            confine(cell.y, 0.0f, float(warps_.height() - 1))};
  }

  Point predict(Node node, Point at) const {
    return warps_(node.x, node.y).warp.at(at - PatchGrid::centre(node.x, node.y));
  }

  bool agree(Node a, Node b, Point at) const {
    return squared_length(predict(a, at) - predict(b, at)) <
           kSameSurface * kSameSurface * warps_(a.x, a.y).warp.determinant();
  }

  float color_error(Node node, Point at) const {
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
    for (int i : {4, 1, 3, 5, 7, 0, 2, 6, 8}) {
      const Node node{nearest.x + i % 3 - 1, nearest.y + i / 3 - 1};
      is_interior &=
          !warps_.contains(node.x, node.y) || warps_(node.x, node.y).score > kFlatConfidence;
      const auto is_same = [&](Node known) { return agree(known, node, at); };
      if (is_matched(node) && std::none_of(surfaces, surfaces + count, is_same))
        surfaces[count++] = node;
    }
    if (count == 1 && is_interior) return {nearest, warps_(nearest.x, nearest.y).score};

    Owner best{};
    float least = 1e9f, rival = least;
    for (Node node : std::span(surfaces, count)) {
      const float confidence = warps_(node.x, node.y).score;
      // A colour patch fits by construction, so texture wins where it fits too.
      const float error = color_error(node, at) + (confidence > kColorPatchConfidence ? 0 : 8);
      rival = std::min(rival, std::max(least, error));
      if (error < least) best = {node, confidence};
      least = std::min(least, error);
    }
    if (least >
        (best.confidence > kColorPatchConfidence ? 2 * map_.tolerance() : kMaxColorPatchError))
      return {};
    if (rival < 2.5f * least || !is_matched(nearest) || least > map_.tolerance())
      best.confidence = std::min(best.confidence, kDoubtful);
    return best;
  }

  const PreparedPhoto &source_, &target_;
  const WarpField& warps_;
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
