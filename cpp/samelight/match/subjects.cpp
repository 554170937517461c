#include "samelight/match/subjects.h"

#include <algorithm>

#include "samelight/image/filters.h"

namespace samelight {
namespace {

constexpr float kMatchedNode = -1;
constexpr float kOutOfFrame = 0.2f;
constexpr float kBackgroundShare = 0.075f;  // matches cover far more than holes do
constexpr int kToneBins = 11, kChromaBins = 24;
constexpr int kBins = kToneBins * kChromaBins * kChromaBins;

// For each node: kMatchedNode, or how surely it is a hole and not merely out of the other's frame.
Plane<float> holes_of(WarpField warps, const PreparedPhoto& other) {
  const Plane<Rgba8>& frame = other.colors(kFineLevel);
  Plane<float> holes(warps.width(), warps.height());
  std::vector<Node> queue;
  for (int y = 0; y < warps.height(); ++y) {
    for (int x = 0; x < warps.width(); ++x) {
      if (warps(x, y).score <= 0) continue;
      holes(x, y) = kMatchedNode;
      queue.push_back({x, y});
    }
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const Node from = queue[next];
    for (const auto& [dx, dy] : kNeighbours) {
      const int x = from.x + dx, y = from.y + dy;
      if (!warps.contains(x, y) || warps(x, y).score != ScoredWarp::kNone) continue;
      warps(x, y) = {warps(from.x, from.y).warp.moved(grid_offset(dx, dy)), 1};
      const Point there = warps(x, y).warp.centre;
      holes(x, y) = frame.contains(int(there.x), int(there.y)) ? 1 : kOutOfFrame;
      queue.push_back({x, y});
    }
  }
  return holes;
}

int bin_of(int red, int green, int blue) {
  const auto chroma = [](int difference) {
    return std::clamp((difference + 7 * kChromaBins / 2 + 3) / 7, 0, kChromaBins - 1);
  };
  return ((red + green + blue) / 72 * kChromaBins + chroma(red - green)) * kChromaBins +
         chroma(blue - green);
}

// One photo's pixels, sorted into colour bins.
struct Census {
  template <class Recolor>
  Census(const Plane<Rgba8>& image, const Plane<float>& holes, Recolor recolor)
      : bins(image.width(), image.height()), hole(image.width(), image.height()) {
    const auto node_at = [](int pixel, int nodes) {
      return std::clamp((pixel - 1) / 2, 0, nodes - 1);
    };
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) {
        const Rgba8& pixel = image(x, y);
        if (pixel[3] == 0) continue;
        const int bin = bins(x, y) =
            bin_of(recolor(0, pixel[0]), recolor(1, pixel[1]), recolor(2, pixel[2]));
        const float state = holes(node_at(x, holes.width()), node_at(y, holes.height()));
        matched[bin] += state == kMatchedNode;
        in_holes[bin] += hole(x, y) = std::max(state, 0.0f);
      }
    }
  }

  Plane<int> bins;
  Plane<float> hole;
  std::vector<float> matched = std::vector<float>(kBins), in_holes = std::vector<float>(kBins);
};

}  // namespace

SubjectMaps find_subjects(const PreparedPhoto& source, const PreparedPhoto& target,
                          const ColorMap& map, const WarpField& forward,
                          const WarpField& backward) {
  const Census here(source.colors(kSubjectLevel), holes_of(forward, target), map);
  const Census there(target.colors(kSubjectLevel), holes_of(backward, source),
                     [](int, int level) { return level; });
  const auto likelihood = [&](const Census& census) {
    Plane<float> own = census.hole;
    for (int i = 0; i < own.size(); ++i) {
      const int bin = census.bins[i];
      const float shared = std::min(here.in_holes[bin], there.in_holes[bin]);
      const float novelty =
          shared / (shared + kBackgroundShare * (here.matched[bin] + there.matched[bin]) + 0.3f);
      own[i] = std::sqrt(own[i]) * novelty;
    }
    // A subject is a blob, not a sprinkling of pixels.
    Plane<float> around = gaussian_blur(own, 1.2f);
    for (int i = 0; i < own.size(); ++i)
      around[i] = census.hole[i] > 0 ? 0.3f * own[i] + 0.7f * around[i] : 0;
    return around;
  };
  return {likelihood(here), likelihood(there)};
}

}  // namespace samelight
