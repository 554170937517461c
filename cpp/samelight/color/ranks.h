// Order statistics of a link's few hundred samples, on which a comparison sort spends its time in
// mispredicted branches.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace samelight {

// The value that sorting would put at `rank`. It overwrites the values, of which none may be NaN.
template <class Real>
Real nth_smallest(std::span<Real> values, std::size_t rank) {
  for (;;) {
    const Real first = values.front(), last = values.back();
    const Real pivot =
        std::clamp(values[values.size() / 2], std::min(first, last), std::max(first, last));
    std::size_t below = 0, above = 0, kept = 0;
    for (const Real value : values) {
      below += value < pivot;
      above += value > pivot;
    }
    if (rank >= below && rank < values.size() - above) return pivot;
    const Real sign = rank < below ? 1 : -1;
    if (rank >= below) rank -= values.size() - above;
    for (const Real value : values) {
      values[kept] = value;
      kept += sign * value < sign * pivot;
    }
    values = values.first(kept);
  }
}

// The indices in `order`, sorted stably by their 8-bit `level(index)`.
template <class Level>
std::vector<int> sorted_by_level(std::span<const int> order, Level level) {
  int starts[257] = {};
  for (const int i : order) ++starts[level(i) + 1];
  std::partial_sum(starts, starts + 257, starts);
  std::vector<int> sorted(order.size());
  for (const int i : order) sorted[starts[level(i)]++] = i;
  return sorted;
}

// The same, of the indices from 0 to `count`.
template <class Level>
std::vector<int> sorted_by_level(std::size_t count, Level level) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  return sorted_by_level(order, level);
}

}  // namespace samelight
