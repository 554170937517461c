// The kernels that look values up, which a compiler does not vectorise well. They are written once
// over the vectors of simd/lanes.h. An instruction set's file includes this, and then supplies the
// few operations that need intrinsics.
#pragma once

#include <algorithm>

#include "samelight/color/kernels/fixed_vectors.h"
#include "samelight/color/kernels/loops.h"
#include "samelight/color/kernels/octave_cubics.h"
#include "samelight/color/kernels/sample_loops.h"
#include "samelight/simd/lanes.h"

namespace samelight {
namespace {

// If `values` is NaN, they give the bound.
SAMELIGHT_TARGET Floats at_least(Floats values, float bound);
SAMELIGHT_TARGET Floats at_most(Floats values, float bound);

// table[index % kSize], for 8 or 32 entries.
template <int kSize>
SAMELIGHT_TARGET Floats look_up(const float* table, Ints index);

struct Quadratics {
  Floats c0, c1, c2;
};

SAMELIGHT_TARGET Floats within(Floats values, float low, float high) {
  return at_most(at_least(values, low), high);
}

SAMELIGHT_TARGET Ints bits_of(Floats values) { return load<Ints>(&values); }
SAMELIGHT_TARGET Floats from_bits(Ints bits) { return load<Floats>(&bits); }

// `Pieces` is made from the spline, and gives the Quadratics at some indices.
template <class Pieces>
SAMELIGHT_TARGET void apply_spline(const SplinePieces& spline, float* __restrict values) {
  const Pieces pieces(spline);
  const int segments = spline.segments;
  const Floats first_slope = Floats{} + spline.first_slope,
               last_slope = Floats{} + spline.last_slope;
  // In two loops, since a processor overlaps short chains of operations much better than long ones.
  alignas(64) std::int32_t indices[PixelRun::kLength];
  alignas(64) float fractions[PixelRun::kLength];
  for (int i = 0; i < PixelRun::kLength; i += kLanes) {
    const Floats x = load<Floats>(values + i), inside = within(x, 0, 1);
    const Floats beyond = x - inside, position = inside * float(segments);
    const Ints k = min(truncated(position), all(segments - 1));
    store(indices + i, k);
    store(fractions + i, position - to_floats(k));
    store(values + i, beyond * (beyond < 0 ? first_slope : last_slope));
  }
  for (int i = 0; i < PixelRun::kLength; i += kLanes) {
    const auto [c0, c1, c2] = pieces.at(indices + i);
    const Floats t = load<Floats>(fractions + i);
    store(values + i, c0 + t * (c1 + t * c2) + load<Floats>(values + i));
  }
}

// For x from 0 to cubics.most.
SAMELIGHT_TARGET Floats evaluate(const OctaveCubics& cubics, Floats x) {
  const Ints exponent = bits_of(x + cubics.offset) >> kMantissaBits;
  Floats c[4];
  for (int k = 0; k < 4; ++k)
    c[k] = look_up<OctaveCubics::kCount>(cubics.coefficients[k], exponent);
  return c[0] + x * (c[1] + x * (c[2] + x * c[3]));
}

template <bool kIsConfined>
SAMELIGHT_TARGET Floats evaluate_mirrored(const OctaveCubics& cubics, Floats x) {
  constexpr int kSize = 0x7FFFFFFF;
  Floats size = from_bits(bits_of(x) & kSize);
  if (!kIsConfined) size = at_most(size, cubics.most);
  return from_bits(bits_of(evaluate(cubics, size)) ^ (bits_of(x) & ~kSize));
}

template <bool kIsFromBytes>
SAMELIGHT_TARGET void apply_matrix_for_bytes(const LinearMatrix& unscaled,
                                             PixelRun& __restrict run) {
  LinearMatrix matrix = unscaled;
  for (auto& row : matrix) {
    for (float& entry : row) entry *= kLinearScale;
  }
  const OctaveCubics to_linear = cubics_to_linear(), from_linear = cubics_from_linear();
  for (auto& channel : run.channels) {
    for (int i = 0; i < PixelRun::kLength; i += kLanes) {
      const Floats x = load<Floats>(channel + i);
      store(channel + i,
            kIsFromBytes ? evaluate(to_linear, x) : evaluate_mirrored<false>(to_linear, x));
    }
  }
  for (int i = 0; i < PixelRun::kLength; i += kLanes) {
    Floats linear[3];
    for (int c = 0; c < 3; ++c) linear[c] = load<Floats>(run.channels[c] + i);
    const Floats gray = linear[1], redder = linear[0] - gray, bluer = linear[2] - gray;
    for (int c = 0; c < 3; ++c) {
      store(run.channels[c] + i,
            matrix[c][0] * redder + matrix[c][1] * gray + matrix[c][2] * bluer);
    }
  }
  for (auto& channel : run.channels) {
    for (int i = 0; i < PixelRun::kLength; i += kLanes) {
      const Floats x = load<Floats>(channel + i);
      store(channel + i, kIsFromBytes ? evaluate_mirrored<true>(from_linear, x)
                                      : evaluate(from_linear, within(x, 0, from_linear.most)));
    }
  }
}

// One channel's gains between two columns of nodes, less 1, so that a gain of 1 changes no bit.
template <int kSteps>
struct CellGains {
  SAMELIGHT_TARGET void take(const float* __restrict left, const float* __restrict right) {
    for (int k = 0; k < kSteps; ++k) {
      base[k] = left[k] - 1;
      per_up[k] = left[k + 1] - left[k];
      per_across[k] = right[k] - left[k];
      per_both[k] = (right[k + 1] - right[k]) - per_up[k];
    }
  }

  SAMELIGHT_TARGET Floats at(Ints level, Floats up, Floats across) const {
    return (look_up<kSteps>(base, level) + up * look_up<kSteps>(per_up, level)) +
           across * (look_up<kSteps>(per_across, level) + up * look_up<kSteps>(per_both, level));
  }

  float base[kSteps], per_up[kSteps], per_across[kSteps], per_both[kSteps];
};

// Takes the run's vectors whole, so that the cells of a fine grid leave no scalar remainders.
template <int kChannels, int kSteps>
SAMELIGHT_TARGET void apply_gains_with(const GainRow row, std::ptrdiff_t x,
                                       PixelRun& __restrict run, int first, int count) {
  const std::ptrdiff_t shift = x - first;
  const int stride = kChannels * row.levels, last = std::max(row.levels - 2, 0);
  // In a loop of their own, since a processor overlaps short chains of operations best.
  alignas(64) float ups[PixelRun::kLength];
  alignas(64) std::int32_t levels[PixelRun::kLength];
  for (int i = first / kLanes * kLanes; i < first + count; i += kLanes) {
    const Floats tone = luma(1, 0, 0) * load<Floats>(run.channels[0] + i) +
                        luma(0, 1, 0) * load<Floats>(run.channels[1] + i) +
                        luma(0, 0, 1) * load<Floats>(run.channels[2] + i);
    const Floats position = within(tone, 0, 1) * float(row.levels - 1);
    const Ints level = min(truncated(position), all(last));
    store(levels + i, level);
    store(ups + i, position - to_floats(level));
  }
  for (int start = first, end; start < first + count; start = end) {
    const int column = row.columns[start + shift];
    end = int(std::min(row.ends[column] - shift, std::ptrdiff_t{first + count}));
    CellGains<kSteps> cells[kChannels];
    for (int c = 0; c < kChannels; ++c) {
      const float* left = row.gains + column * stride + c * row.levels;
      cells[c].take(left, left + stride);
    }
    for (int i = start / kLanes * kLanes; i < end; i += kLanes) {
      const Ints level = load<Ints>(levels + i);
      const Floats up = load<Floats>(ups + i), across = load<Floats>(row.fractions + (i + shift));
      Floats gains[kChannels];
      for (int c = 0; c < kChannels; ++c) gains[c] = cells[c].at(level, up, across);
      if (i < start || i + kLanes > end) {
        for (Floats& gain : gains) gain = lanes() + i < start ? 0 : lanes() + i < end ? gain : 0;
      }
      for (int c = 0; c < 3; ++c) {
        const Floats color = load<Floats>(run.channels[c] + i);
        store(run.channels[c] + i, color + (color + kGainOffset) * gains[c % kChannels]);
      }
    }
  }
}

void apply_gains(const GainRow& row, std::ptrdiff_t x, PixelRun& run, int first, int count) {
  constexpr int kFewSteps = 8, kAll = GainRow::kMaxLevels;
  constexpr std::array kFew{apply_gains_with<1, kFewSteps>, apply_gains_with<3, kFewSteps>};
  constexpr std::array kMany{apply_gains_with<1, kAll>, apply_gains_with<3, kAll>};
  (row.levels - 1 <= kFewSteps ? kFew : kMany)[row.channels == 3](row, x, run, first, count);
}

template <class Sample>
void take_loops(SampleKernels<Sample>& kernels) {
  kernels = {recompiled<read_loop<Sample>>, recompiled<write_loop<Sample>>};
}

template <class Pieces, class Table = ShortTable>
ColorKernels compiled_kernels() {
  ColorKernels kernels{.apply_spline = apply_spline<Pieces>,
                       .apply_transfer = recompiled<apply_transfer_loop>,
                       .saturate = recompiled<saturate_loop>,
                       .apply_matrix = recompiled<apply_matrix_loop>,
                       .apply_matrix_from_bytes = apply_matrix_for_bytes<true>,
                       .apply_matrix_to_bytes = apply_matrix_for_bytes<false>,
                       .apply_gains = apply_gains,
                       .apply_table = recompiled<apply_table_loop>,
                       .look_up_rgb8 = look_up_rgb8_loop,
                       .fixed = kFixedKernels<Table>,
                       .samples = {}};
  std::apply([](auto&... each) { (take_loops(each), ...); }, kernels.samples);
  return kernels;
}

}  // namespace
}  // namespace samelight
