// The matcher's kernels, written once over the vectors of lanes.h. An instruction set's file
// includes this, and then supplies the few operations that need intrinsics.
#pragma once

#include <algorithm>

#include "samelight/simd/instruction_sets.h"
#include "samelight/simd/lanes.h"

namespace samelight {
namespace {

// Bilinear samples times kWarpedGain, at places in 16.16 pixels that lie inside the target.
SAMELIGHT_TARGET Ints interpolate(const PairedPixels& target, Ints x, Ints y);

// The lanes of both, in order.
SAMELIGHT_TARGET Shorts pack(Ints first, Ints second);

// Adds two of the products to each lane. On x86, they are the two that lie in that lane.
SAMELIGHT_TARGET Ints add_products(Ints sums, Shorts a, Shorts b);

SAMELIGHT_TARGET PatchSums add_lanes(Ints sum, Ints squares, Ints products);

// Compares kRows codes of `a` with two vectors of those of `b` at a time. `Dots` sums the
// products of unsigned bytes: `add` takes four for each lane, and `totals` gives each lane's sum.
template <class Dots, int kRows>
SAMELIGHT_TARGET void find_nearest(std::span<const CodeBlock> a, std::span<const CodeBlock> b,
                                   const BlockRange* rivals, RankedIndex* nearest_to_a,
                                   RankedIndex* nearest_to_b) {
  constexpr int kCount = CodeBlock::kCount;
  for (int i = 0; i < int(a.size()) * kCount; i += kRows) {
    Ints row_best[kRows] = {};
    const int last = rivals[i / kCount].end * kCount - kLanes;
    for (int first = rivals[i / kCount].first * kCount; first <= last; first += 2 * kLanes) {
      // An odd vector at the end is done twice, which changes no maximum.
      const int starts[2] = {first, std::min(first + kLanes, last)};
      Dots dots[kRows][2] = {};
      for (int group = 0; group < CodeBlock::kGroups; ++group) {
        const auto values_of = [group](auto blocks, unsigned index) {
          return blocks[index / kCount].values[group] + index % kCount;
        };
        const Ints columns[2] = {load<Ints>(values_of(b, starts[0])),
                                 load<Ints>(values_of(b, starts[1]))};
        for (int r = 0; r < kRows; ++r) {
          const Ints row = all(load<std::int32_t>(values_of(a, i) + r));
          for (int h = 0; h < 2; ++h) dots[r][h].add(columns[h], row);
        }
      }
      for (int h = 0; h < 2; ++h) {
        Ints column_best = load<Ints>(nearest_to_b + starts[h]);
        for (int r = 0; r < kRows; ++r) {
          const Ints rank = dots[r][h].totals() << 16;
          row_best[r] = max(row_best[r], rank | (lanes() + starts[h]));
          column_best = max(column_best, rank | (i + r));
        }
        store(nearest_to_b + starts[h], column_best);
      }
    }
    for (int r = 0; r < kRows; ++r) {
      RankedIndex all_best[kLanes], best = nearest_to_a[i + r];
      store(all_best, row_best[r]);
      for (RankedIndex each : all_best) best = std::max(best, each);
      nearest_to_a[i + r] = best;
    }
  }
}

// One coordinate of the patch's pixels, two vectors at a time. Together those hold whole rows.
struct Coordinates {
  SAMELIGHT_TARGET Coordinates(int start, int per_column, int per_row)
      : first(start + lanes() % kPatchSide * per_column + lanes() / kPatchSide * per_row),
        second(first + (kLanes % kPatchSide * per_column + kLanes / kPatchSide * per_row)),
        step(all(2 * kLanes / kPatchSide * per_row)) {}

  SAMELIGHT_TARGET void advance() { first += step, second += step; }

  Ints first, second, step;
};

SAMELIGHT_TARGET Ints sample(const PairedPixels& target, Ints x, Ints y) {
  return interpolate(target, min(max(x, all(0)), all((target.width - 2) << 16)),
                     min(max(y, all(0)), all((target.height - 2) << 16)));
}

[[gnu::flatten]] SAMELIGHT_TARGET PatchSums warp_patch(const PairedPixels& target,
                                                       const FixedPointWarp& warp,
                                                       const Patch& source, Patch& warped) {
  Coordinates x(warp.x, warp.x_per_column, warp.x_per_row);
  Coordinates y(warp.y, warp.y_per_column, warp.y_per_row);
  Ints sum{}, squares{}, products{};
  for (int i = 0; i < kPatchArea; i += 2 * kLanes, x.advance(), y.advance()) {
    const Shorts values =
        pack(sample(target, x.first, y.first), sample(target, x.second, y.second)) -
        128 * kWarpedGain;
    store(warped.values + i, values);
    sum = add_products(sum, values, Shorts{} + 1);
    squares = add_products(squares, values, values);
    products = add_products(products, values, load<Shorts>(source.values + i));
  }
  return add_lanes(sum, squares, products);
}

}  // namespace
}  // namespace samelight
