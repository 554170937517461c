#include "samelight/match/close_up.h"

#include <cmath>

#include "samelight/match/verify/regions.h"

namespace samelight {
namespace {

constexpr int kMaxLevelGap = 4;  // with the halving, a zoom of 8
// A seed's area in the wide shot over that in the halved close-up. 4 is no zoom at all, which the
// matcher has covered.
constexpr float kMaxGrowth = 3;
constexpr int kSweeps = 2;  // there and back

}  // namespace

Sighting locate_close_up(const PreparedPhoto& close_up, const PreparedPhoto& wide,
                         const Kernels& kernels) {
  Seeds found;
  found.add(close_up.descriptors().upright, wide.descriptors().upright, kMaxLevelGap, kernels);
  const auto zooming = [&](int min_support) {
    std::vector<Seed> seeds = found.b_from_a(min_support);
    std::erase_if(seeds, [](const Seed& seed) { return seed.warp.determinant() > kMaxGrowth; });
    return seeds;
  };

  const PatchGrid& grid = close_up.grid(kFineLevel);
  PatchField field(close_up, grid, wide, kernels);
  field.plant(zooming(1));
  for (int i = 0; i < kSweeps; ++i) field.sweep(false);
  const MatchField matches = std::move(field).matches();
  const Regions regions(matches, grid, zooming(0));
  const float score = regions.best_score();
  if (score == 0) return {};

  const std::vector<Node> best = regions.members(std::nextafter(score, 0.0f)).front();
  Point sum{};
  for (const auto [x, y] : best) sum = sum + matches(x, y).warp.centre;
  const Point middle = 1 / (level_scale(kFineLevel) * float(best.size())) * sum;
  const Plane<Rgba8>& whole = wide.colors(0);
  return {score, {middle.x / float(whole.width()), middle.y / float(whole.height())}};
}

}  // namespace samelight
