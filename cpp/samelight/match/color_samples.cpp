#include "samelight/match/color_samples.h"

#include <algorithm>

#include "samelight/match/cells.h"

namespace samelight {
namespace {

constexpr float kHalvingSpread = 12;

struct Candidate {
  // Brightness, then content. It is the same with the photos swapped, so the draw is too.
  std::uint64_t order;
  float weight;
  ColorPair colors;
};

Candidate candidate_of(const Cell& a, const Cell& b, float confidence) {
  const float spread = (a.spread + b.spread) / (2 * kHalvingSpread);
  Candidate result{0, confidence / (1 + spread * spread), {}};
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

}  // namespace

bool draw_color_samples(const PreparedPhoto& a, const PreparedPhoto& b, const PairMatch& match,
                        std::span<ColorPair> samples) {
  std::vector<Candidate> candidates;
  for (const CellPair& cells : matched_cells(a, b, match.b_from_a.warps)) {
    candidates.push_back(candidate_of(cells.source, cells.target, cells.confidence));
  }
  for (const CellPair& cells : matched_cells(b, a, match.a_from_b.warps)) {
    candidates.push_back(candidate_of(cells.target, cells.source, cells.confidence));
  }
  if (candidates.empty()) return false;
  std::ranges::stable_sort(candidates, {}, &Candidate::order);

  double total = 0;
  for (const Candidate& candidate : candidates) total += candidate.weight;
  auto next = candidates.begin();
  double reached = next->weight;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double due = total * (double(i) + 0.5) / double(samples.size());
    while (reached < due) reached += (++next)->weight;
    samples[i] = next->colors;
  }
  return true;
}

}  // namespace samelight
