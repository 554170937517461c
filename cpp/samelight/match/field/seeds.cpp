#include "samelight/match/field/seeds.h"

#include <algorithm>

#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

// Standard deviations of a code's first component. Right neighbours seldom differ by more.
constexpr float kCodeReach = 0.7f;

// Two seeds support each other within these. Lengths are in pixels, halfway between the two photos'
// scales.
constexpr float kReach = 48;          // about what moves as one on a person
constexpr float kLeastDistance = 10;  // nearer descriptors overlap, and so err together
constexpr float kBend = 0.15f;        // the error of each pixel between them: half a level's zoom
constexpr float kSlack = 1.5f;        // the error of a keypoint
constexpr float kMaxTurn = 0.35f;  // a squared distance between warps: a turn of 35°, or one level

Seed seed_between(const Keypoint& source, const Keypoint& target) {
  const Point from = source.direction, to = target.direction;
  const Point right = level_scale(source.level - target.level) *
                      Point{to.x * from.x + to.y * from.y, to.y * from.x - to.x * from.y};
  return {source.position, {target.position, right, {-right.y, right.x}}};
}

Seed reversed(const Seed& seed) {
  const Point right = 1 / seed.warp.determinant() * Point{seed.warp.right.x, -seed.warp.right.y};
  return {seed.warp.centre, {seed.source, right, {-right.y, right.x}}};
}

// `seeds` run from the top down, so each need only be compared with the next few.
std::vector<int> support_of(std::span<const Seed> seeds) {
  constexpr int kStep = 16;  // seeds at a time, which spares the loop a scalar tail
  const int count = int(seeds.size()), padded = count + kStep;
  Plane<float> columns(padded, 7);  // the padding has a zoom of 0, and agrees with nothing
  float *x = columns.row(0), *y = columns.row(1), *u = columns.row(2), *v = columns.row(3);
  float *cos = columns.row(4), *sin = columns.row(5), *zoom = columns.row(6);
  for (int i = 0; i < count; ++i) {
    const auto& [source, warp] = seeds[i];
    x[i] = source.x, y[i] = source.y, u[i] = warp.centre.x, v[i] = warp.centre.y;
    cos[i] = warp.right.x, sin[i] = warp.right.y, zoom[i] = std::sqrt(warp.determinant());
  }
  std::vector<int> support(padded);
  for (int i = 0, end = 0; i < count; ++i) {
    while (end < count && y[end] < y[i] + kReach) ++end;
    const int last = i + (end - i + kStep - 2) / kStep * kStep;
    int total = 0;
    for (int j = i + 1; j <= last; ++j) {
      const float dx = x[j] - x[i], dy = y[j] - y[i], scale = 0.5f * (zoom[i] + zoom[j]);
      const float c = 0.5f * (cos[i] + cos[j]), s = 0.5f * (sin[i] + sin[j]);
      const Point error{u[j] - u[i] - (c * dx - s * dy), v[j] - v[i] - (s * dx + c * dy)};
      const float distance = (dx * dx + dy * dy) * scale;  // squared
      const int agrees =
          int{distance < kReach * kReach} & (distance > kLeastDistance * kLeastDistance) &
          (squared_length({cos[i] - cos[j], sin[i] - sin[j]}) < kMaxTurn * zoom[i] * zoom[j]) &
          (squared_length(error) < (kBend * kBend * distance + kSlack * kSlack) * scale);
      total += agrees, support[j] += agrees;
    }
    support[i] += total;
  }
  support.resize(count);
  return support;
}

}  // namespace

void Seeds::add(const DescriptorSet& a, const DescriptorSet& b, int max_level_gap,
                const Kernels& kernels) {
  const auto [nearest_to_a, nearest_to_b] = a.codes.nearest(b.codes, kCodeReach, kernels);
  const std::ptrdiff_t known = std::ssize(seeds_);
  for (int i = 0; i < std::ssize(nearest_to_a); ++i) {
    const int j = nearest_to_a[i];
    if (j < 0 || nearest_to_b[j] != i) continue;
    if (std::abs(a.keypoints[i].level - b.keypoints[j].level) <= max_level_gap)
      seeds_.push_back(seed_between(a.keypoints[i], b.keypoints[j]));
  }
  const auto is_above = [](const Seed& p, const Seed& q) { return p.source.y < q.source.y; };
  std::stable_sort(seeds_.begin() + known, seeds_.end(), is_above);
  std::inplace_merge(seeds_.begin(), seeds_.begin() + known, seeds_.end(), is_above);
  support_ = fully_vectorised(kernels, [&]() SAMELIGHT_INLINED { return support_of(seeds_); });
}

int Seeds::count(int min_support) const {
  return int(std::ranges::count_if(support_, [=](int each) { return each >= min_support; }));
}

std::vector<Seed> Seeds::b_from_a(int min_support) const {
  std::vector<Seed> chosen;
  for (int i = 0; i < std::ssize(seeds_); ++i) {
    if (support_[i] >= min_support) chosen.push_back(seeds_[i]);
  }
  return chosen;
}

std::vector<Seed> Seeds::a_from_b(int min_support) const {
  std::vector<Seed> chosen = b_from_a(min_support);
  std::ranges::transform(chosen, chosen.begin(), reversed);
  return chosen;
}

}  // namespace samelight
