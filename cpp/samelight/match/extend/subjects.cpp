#include "samelight/match/extend/subjects.h"

#include <algorithm>

#include "samelight/image/filters.h"

namespace samelight {
namespace {

constexpr float kOutOfFrame = 0.2f;  // a subject may have moved into view from there, but seldom
constexpr float kBackgroundShare = 0.075f;  // matches cover far more than holes do
constexpr float kRareColor = 0.3f;  // pixels: a colour that holes hardly share proves nothing
// A subject is a blob, not a sprinkling of pixels, so a pixel's surroundings outweigh it.
constexpr float kBlobSigma = 1.2f, kOwnShare = 0.3f, kAroundShare = 0.7f;
// Shading changes tone far more than chroma, so tone's bins are wider: 24 levels a channel to 7.
constexpr int kToneStep = 3 * 24, kToneBins = 3 * 255 / kToneStep + 1;
constexpr int kChromaStep = 7, kChromaBins = 24;
constexpr int kBins = kToneBins * kChromaBins * kChromaBins;

// For each node, how surely it is a hole and not merely out of the other's frame. Zero if matched.
Plane<float> holes_of(MatchField matches, const PreparedPhoto& other) {
  const Plane<Rgba8>& frame = other.colors(kFineLevel);
  Plane<float> holes(matches.width(), matches.height());
  std::vector<Node> queue = accepted_nodes(matches);
  flood(matches, queue, [&](Node from, Node to) {
    if (!matches(to.x, to.y).is_empty()) return false;
    const Warp warp = extrapolated(matches, from, to);
    matches(to.x, to.y) = NodeMatch::accepted(warp, Origin::kFlat);
    holes(to.x, to.y) = frame.contains(int(warp.centre.x), int(warp.centre.y)) ? 1 : kOutOfFrame;
    return true;
  });
  return holes;
}

int bin_of(int red, int green, int blue) {
  const auto chroma = [](int difference) {
    return std::clamp((difference + kChromaStep * (kChromaBins + 1) / 2) / kChromaStep, 0,
                      kChromaBins - 1);
  };
  return ((red + green + blue) / kToneStep * kChromaBins + chroma(red - green)) * kChromaBins +
         chroma(blue - green);
}

// One photo's pixels, sorted into colour bins.
struct ColorHistograms {
  template <class Recolor>
  ColorHistograms(const Plane<Rgba8>& image, const MatchField& matches, const PreparedPhoto& other,
                  Recolor recolor)
      : bins(image.width(), image.height()), hole(image.width(), image.height()) {
    const Plane<float> holes = holes_of(matches, other);
    const auto node_at = [](int pixel, int nodes) {
      return std::clamp((pixel - kFirstCell) / kCellSide, 0, nodes - 1);
    };
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) {
        const Rgba8& pixel = image(x, y);
        if (pixel[3] == 0) continue;
        const int bin = bins(x, y) =
            bin_of(recolor(0, pixel[0]), recolor(1, pixel[1]), recolor(2, pixel[2]));
        const int u = node_at(x, holes.width()), v = node_at(y, holes.height());
        matched[bin] += matches(u, v).is_accepted();
        in_holes[bin] += hole(x, y) = holes(u, v);
      }
    }
  }

  Plane<int> bins;
  Plane<float> hole;
  std::vector<float> matched = std::vector<float>(kBins), in_holes = std::vector<float>(kBins);
};

}  // namespace

SubjectMaps find_subjects(const PreparedPhoto& source, const PreparedPhoto& target,
                          const ColorMap& map, const MatchField& forward,
                          const MatchField& backward) {
  const ColorHistograms here(source.colors(kSubjectLevel), forward, target, map);
  const ColorHistograms there(target.colors(kSubjectLevel), backward, source,
                              [](int, int level) { return level; });
  const auto likelihood = [&](const ColorHistograms& histograms) {
    Plane<float> own = histograms.hole;
    for (int i = 0; i < own.size(); ++i) {
      const int bin = histograms.bins[i];
      const float shared = std::min(here.in_holes[bin], there.in_holes[bin]);
      const float novelty =
          shared /
          (shared + kBackgroundShare * (here.matched[bin] + there.matched[bin]) + kRareColor);
      own[i] = std::sqrt(own[i]) * novelty;
    }
    Plane<float> around = gaussian_blur(own, kBlobSigma);
    for (int i = 0; i < own.size(); ++i)
      around[i] = histograms.hole[i] > 0 ? kOwnShare * own[i] + kAroundShare * around[i] : 0;
    return around;
  };
  return {likelihood(here), likelihood(there)};
}

}  // namespace samelight
