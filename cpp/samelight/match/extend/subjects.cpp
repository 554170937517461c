#include "samelight/match/extend/subjects.h"

#include <algorithm>

#include "samelight/image/filters.h"
#include "samelight/simd/vectorised.h"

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
  ColorHistograms(const Plane<Rgba8>& image, const Holes& holes)
      : bins(image.width(), image.height()) {
    for (int i = 0, size = image.size(); i < size; ++i)
      bins[i] = bin_of(image[i][0], image[i][1], image[i][2]);
    for (int i = 0; i < image.size(); ++i) {
      counts[bins[i]].matched += holes.is_matched[i];
      counts[bins[i]].in_holes += holes.certainty[i];
    }
  }

  struct Count {
    float matched, in_holes;
  };
  Plane<int> bins;
  std::vector<Count> counts = std::vector<Count>(kBins);
};

Plane<float> likelihood(const Plane<int>& bins, const Holes& holes,
                        std::span<const float> novelty) {
  Plane<float> own = holes.certainty;
  const int size = own.size();
  for (int i = 0; i < size; ++i) own[i] = std::sqrt(own[i]) * novelty[bins[i]];
  Plane<float> around = gaussian_blur(own, kBlobSigma);
  for (int i = 0; i < size; ++i)
    around[i] = float(holes.certainty[i] > 0) * (kOwnShare * own[i] + kAroundShare * around[i]);
  return around;
}

}  // namespace

Holes::Holes(const PreparedPhoto& photo, MatchField matches, const PreparedPhoto& other) {
  const Plane<Rgba8>&frame = other.colors(kFineLevel), &image = photo.colors(kSubjectLevel);
  Plane<float> holes(matches.width(), matches.height());
  std::vector<Node> queue = accepted_nodes(matches);
  flood(matches, queue, [&](Node from, Node to) {
    if (!matches(to.x, to.y).is_empty()) return false;
    const Warp warp = extrapolated(matches, from, to);
    matches(to.x, to.y) = {.warp = warp, .state = State::kCandidate};
    holes(to.x, to.y) = frame.contains(int(warp.centre.x), int(warp.centre.y)) ? 1 : kOutOfFrame;
    return true;
  });
  certainty = {image.width(), image.height()}, is_matched = {image.width(), image.height()};
  const auto node_at = [](int pixel, int nodes) {
    return std::clamp((pixel - kFirstCell) / kCellSide, 0, nodes - 1);
  };
  for (int y = 0; y < image.height(); ++y) {
    const int v = node_at(y, holes.height());
    for (int x = 0; x < image.width(); ++x) {
      if (image(x, y)[3] == 0) continue;
      const int u = node_at(x, holes.width());
      certainty(x, y) = holes(u, v), is_matched(x, y) = matches(u, v).is_accepted();
    }
  }
}

SubjectMaps find_subjects(const PreparedPhoto& source, const PreparedPhoto& target,
                          const ColorMap& map, const Holes& of_source, const Holes& of_target) {
  Plane<Rgba8> recolored = source.colors(kSubjectLevel);
  for (Rgba8& pixel : recolored.pixels())
    pixel = {map(0, pixel[0]), map(1, pixel[1]), map(2, pixel[2]), pixel[3]};
  return vectorised(best_kernels(), [&]() SAMELIGHT_INLINED {
    const ColorHistograms here(recolored, of_source),
        there(target.colors(kSubjectLevel), of_target);
    std::vector<float> novelty(kBins);
    for (int bin = 0; bin < kBins; ++bin) {
      const auto a = here.counts[bin], b = there.counts[bin];
      const float shared = std::min(a.in_holes, b.in_holes);
      novelty[bin] = shared / (shared + kBackgroundShare * (a.matched + b.matched) + kRareColor);
    }
    return SubjectMaps{likelihood(here.bins, of_source, novelty),
                       likelihood(there.bins, of_target, novelty)};
  });
}

}  // namespace samelight
