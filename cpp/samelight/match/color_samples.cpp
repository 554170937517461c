#include "samelight/match/color_samples.h"

#include <algorithm>
#include <numeric>

namespace samelight {
namespace {

struct Weighting {
  float halving_spread;  // the mean of a contrasty cell does not lie on the curve of its pixels
  float flat_area;
  float strictness;  // at 1, contrast counts twice against a cell, and rare tones for it
};

// A cell that was matched by its colour may be other content that looks alike, such as another sky.
// Such cells decide only the tones that texture does not reach.
constexpr float kColorAlone = 0.02f;
constexpr Weighting kInChangedLight{30, kColorAlone, 0};
// Where only the camera differed, every cell can be believed, and the aim is to cover all tones.
constexpr Weighting kInTheSameLight{6, 0.5f, 1};

constexpr float kPerfectTexture = 6;  // the weight of a patch that correlates fully
constexpr float kEdgeWeight = 0.3f;  // added to cornerness: an edge that slid still has its colours
constexpr float kLeastWeight = 1e-4f;    // so that a link of poor cells can still be drawn from
constexpr int kToneBins = 16;            // fine enough to tell highlights and shadows from the rest
constexpr float kUnchanged = 2;          // levels: what compression does to an overlay
constexpr int kCellsPerOverlayCell = 4;  // if over a quarter is unchanged, that is the scene

Weighting weighting_for(const PairMatch& match) {
  const float sameness = match.sameness_of_light();
  const auto between = [&](float Weighting::* value) {
    return kInChangedLight.*value *
           std::pow(kInTheSameLight.*value / kInChangedLight.*value, sameness);
  };
  return {between(&Weighting::halving_spread), between(&Weighting::flat_area), sameness};
}

struct Candidate {
  int brightness;  // the sum of both colours
  float weight;
  Sample sample;
};

// A patch that correlates almost perfectly has the same shading in both photos, so what differs is
// the camera's doing. A corner cannot have slid along an edge.
float weight_of(const CellPair& cells, float cornerness, const Weighting& weighting) {
  const NodeMatch& match = cells.match;
  const float fit = 2 * match.confidence() - 1, cubed = fit * fit * fit;
  const float evidence = match.is_from(Origin::kTexture)
                             ? kPerfectTexture * cubed * cubed * (kEdgeWeight + cornerness)
                         : match.is_from(Origin::kFlat) ? weighting.flat_area
                                                        : kColorAlone;
  const float spread = (cells.source.spread + cells.target.spread) / (2 * weighting.halving_spread);
  return (evidence + kLeastWeight) / (1 + spread * spread) /
         (1 + weighting.strictness * spread * spread);
}

void favour_rare_tones(std::span<Candidate> candidates, float strictness) {
  const auto bin_of = [](const Candidate& candidate) {
    return candidate.brightness / (6 * 256 / kToneBins);
  };
  float totals[kToneBins] = {};
  for (const Candidate& candidate : candidates) totals[bin_of(candidate)] += candidate.weight;
  for (float& total : totals) total = std::pow(total + 1, strictness / 2);
  for (Candidate& candidate : candidates) candidate.weight /= totals[bin_of(candidate)];
}

std::array<std::uint16_t, 2> place_in(const PreparedPhoto& photo, Point centre) {
  const auto share = [](float coordinate, int side) {
    const float fraction = coordinate / (level_scale(kFineLevel) * float(side));
    return std::uint16_t(confine(fraction, 0.0f, 1.0f) * kWhite<std::uint16_t> + 0.5f);
  };
  return {share(centre.x, photo.colors(0).width()), share(centre.y, photo.colors(0).height())};
}

Sample sample_of(const CellPair& cells, const PreparedPhoto& source, const PreparedPhoto& target) {
  Sample sample{{},
                {place_in(source, PatchGrid::centre(cells.node.x, cells.node.y)),
                 place_in(target, cells.match.warp.centre)},
                cells.match.origin};
  for (int c = 0; c < 3; ++c) {
    sample.colors.a[c] = std::uint8_t(cells.source.mean[c] + 0.5f);
    sample.colors.b[c] = std::uint8_t(cells.target.mean[c] + 0.5f);
  }
  return sample;
}

int brightness_of(const ColorPair& colors) {
  return colors.a[0] + colors.a[1] + colors.a[2] + colors.b[0] + colors.b[1] + colors.b[2];
}

// A counting sort.
std::vector<Candidate> by_brightness(std::span<const Candidate> candidates) {
  int places[6 * 255 + 2] = {};
  for (const Candidate& each : candidates) ++places[each.brightness + 1];
  std::partial_sum(std::begin(places), std::end(places), places);
  std::vector<Candidate> sorted(candidates.size());
  for (const Candidate& each : candidates) sorted[places[each.brightness]++] = each;
  return sorted;
}

// From a tripod, an opaque overlay passes for part of the scene. It gives itself away by having
// the very same colour in the same place, where most of the scene does not.
bool is_unchanged(const CellPair& pair) {
  const auto change = [&](int c) { return std::abs(pair.source.mean[c] - pair.target.mean[c]); };
  const Point shift = pair.match.warp.centre - PatchGrid::centre(pair.node.x, pair.node.y);
  return squared_length(shift) < 1 && std::max({change(0), change(1), change(2)}) < kUnchanged;
}

bool is_mostly_changed(std::span<const CellPair> cells) {
  return kCellsPerOverlayCell * std::ranges::count_if(cells, is_unchanged) < std::ssize(cells);
}

}  // namespace

std::vector<Sample> draw_color_samples(const PreparedPhoto& a, const PreparedPhoto& b,
                                       const PairMatch& match, int count) {
  const Weighting weighting = weighting_for(match);
  std::vector<Candidate> candidates;
  candidates.reserve(match.b_from_a.cells.size() + match.a_from_b.cells.size());
  for (const bool backward : {false, true}) {
    const PreparedPhoto &source = backward ? b : a, &target = backward ? a : b;
    const std::vector<CellPair>& matched = (backward ? match.a_from_b : match.b_from_a).cells;
    const bool may_be_overlaid = is_mostly_changed(matched);
    for (const CellPair& cells : matched) {
      if (may_be_overlaid && is_unchanged(cells)) continue;
      Sample sample = sample_of(cells, source, target);
      if (backward) {
        std::swap(sample.colors.a, sample.colors.b);
        std::swap(sample.places[0], sample.places[1]);
      }
      const float cornerness = source.grid(kFineLevel)(cells.node.x, cells.node.y).cornerness;
      const int step = sample.origin == Origin::kSubject ? match.subject_step : 1;
      candidates.push_back({brightness_of(sample.colors),
                            float(step * step) * weight_of(cells, cornerness, weighting), sample});
    }
  }
  if (candidates.empty()) return {};
  candidates = by_brightness(candidates);
  favour_rare_tones(candidates, weighting.strictness);

  double total = 0;
  for (const Candidate& candidate : candidates) total += candidate.weight;
  auto next = candidates.begin();
  double reached = next->weight;
  std::vector<Sample> samples(count);
  for (int i = 0; i < count; ++i) {
    while (reached < total * (i + 0.5) / count) reached += (++next)->weight;
    samples[i] = next->sample;
  }
  return samples;
}

}  // namespace samelight
