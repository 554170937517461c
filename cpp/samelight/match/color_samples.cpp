#include "samelight/match/color_samples.h"

#include <algorithm>

#include "samelight/match/cells.h"
#include "samelight/match/flat_areas.h"

namespace samelight {
namespace {

struct Weighting {
  float halving_spread;  // the mean of a contrasty cell does not lie on the curve of its pixels
  float flat_area;
  bool is_strict;  // contrast counts twice against a cell, and rare tones for it
};

// A cell that was matched by its colour may be other content that looks alike, such as another sky.
// Such cells decide only the tones that texture does not reach.
constexpr float kColorAlone = 0.02f;
constexpr Weighting kInChangedLight{30, kColorAlone, false};
// Where only the camera differed, every cell can be believed, and the aim is to cover all tones.
constexpr Weighting kInTheSameLight{6, 0.5f, true};

const Weighting& weighting_for(const PairMatch& match) {
  const auto is_exact = [](const Correspondence& each) {
    return each.colors && each.colors->tolerance() < 5;
  };
  return is_exact(match.b_from_a) || is_exact(match.a_from_b) ? kInTheSameLight : kInChangedLight;
}

struct Candidate {
  // Brightness, then content. It is the same with the photos swapped, so the draw is too.
  std::uint64_t order;
  float weight;
  ColorPair colors;
  PlacePair places;
  Origin origin;
};

// A patch that correlates almost perfectly has the same shading in both photos, so what differs is
// the camera's doing. A corner cannot have slid along an edge.
float weight_of(const CellPair& match, const Weighting& weighting) {
  const float fit = 2 * match.confidence - 1, cubed = fit * fit * fit;
  const float evidence = match.confidence > kFlatConfidence
                             ? 6 * cubed * cubed * (0.3f + match.cornerness)
                         : match.confidence == kFlatConfidence ? weighting.flat_area
                                                               : kColorAlone;
  const float spread = (match.source.spread + match.target.spread) / (2 * weighting.halving_spread);
  return (evidence + 1e-4f) / (1 + spread * spread) /
         (weighting.is_strict ? 1 + spread * spread : 1);
}

void favour_rare_tones(std::span<Candidate> candidates) {
  const auto bin_of = [](const Candidate& candidate) { return (candidate.order >> 48) / 96; };
  float totals[16] = {};
  for (const Candidate& candidate : candidates) totals[bin_of(candidate)] += candidate.weight;
  for (Candidate& candidate : candidates)
    candidate.weight /= std::sqrt(totals[bin_of(candidate)] + 1);
}

std::array<std::uint16_t, 2> place_in(const PreparedPhoto& photo, Point centre) {
  const auto share = [](float coordinate, int side) {
    const float fraction = coordinate / (level_scale(kFineLevel) * float(side));
    return std::uint16_t(confine(fraction, 0.0f, 1.0f) * kWhite<std::uint16_t> + 0.5f);
  };
  return {share(centre.x, photo.colors(0).width()), share(centre.y, photo.colors(0).height())};
}

Candidate candidate_of(const Cell& a, const Cell& b, PlacePair places, float confidence,
                       float weight) {
  const Origin origin = confidence > kFlatConfidence   ? Origin::kTexture
                        : confidence < kFlatConfidence ? Origin::kSubject
                                                       : Origin::kFlat;
  Candidate result{0, weight, {}, places, origin};
  std::uint64_t brightness = 0;
  for (int c = 0; c < 3; ++c) {
    const int in_a = result.colors.a[c] = std::uint8_t(a.mean[c] + 0.5f);
    const int in_b = result.colors.b[c] = std::uint8_t(b.mean[c] + 0.5f);
    brightness += in_a + in_b;
    result.order = result.order << 16 | std::min(in_a, in_b) << 8 | std::max(in_a, in_b);
  }
  result.order |= brightness << 48;
  return result;
}

// From a tripod, an opaque overlay passes for part of the scene. It gives itself away by having
// the very same colour in the same place, where most of the scene does not.
std::vector<CellPair> telling_cells(const PreparedPhoto& source, const PreparedPhoto& target,
                                    const WarpField& warps) {
  const auto is_unchanged = [](const CellPair& pair) {
    const auto change = [&](int c) { return std::abs(pair.source.mean[c] - pair.target.mean[c]); };
    return squared_length(pair.target_centre - pair.source_centre) < 1 &&
           std::max({change(0), change(1), change(2)}) < 2;
  };
  std::vector<CellPair> cells = matched_cells(source, target, warps);
  if (4 * std::ranges::count_if(cells, is_unchanged) < std::ssize(cells))
    std::erase_if(cells, is_unchanged);
  return cells;
}

}  // namespace

bool draw_color_samples(const PreparedPhoto& a, const PreparedPhoto& b, const PairMatch& match,
                        const Samples& samples) {
  const Weighting& weighting = weighting_for(match);
  std::vector<Candidate> candidates;
  for (const CellPair& cells : telling_cells(a, b, match.b_from_a.warps)) {
    candidates.push_back(
        candidate_of(cells.source, cells.target,
                     {place_in(a, cells.source_centre), place_in(b, cells.target_centre)},
                     cells.confidence, weight_of(cells, weighting)));
  }
  for (const CellPair& cells : telling_cells(b, a, match.a_from_b.warps)) {
    candidates.push_back(
        candidate_of(cells.target, cells.source,
                     {place_in(a, cells.target_centre), place_in(b, cells.source_centre)},
                     cells.confidence, weight_of(cells, weighting)));
  }
  if (candidates.empty()) return false;
  std::ranges::stable_sort(candidates, {}, &Candidate::order);
  if (weighting.is_strict) favour_rare_tones(candidates);

  double total = 0;
  for (const Candidate& candidate : candidates) total += candidate.weight;
  auto next = candidates.begin();
  double reached = next->weight;
  for (std::size_t i = 0; i < samples.colors.size(); ++i) {
    const double due = total * (double(i) + 0.5) / double(samples.colors.size());
    while (reached < due) reached += (++next)->weight;
    samples.colors[i] = next->colors;
    samples.places[i] = next->places;
    samples.origins[i] = next->origin;
  }
  return true;
}

}  // namespace samelight
