// The kernels of fixed_kernels.h, written once. It is included as vectors.h is.
#pragma once

#include <algorithm>

#include "samelight/color/kernels/kernels.h"
#include "samelight/image/plane.h"
#include "samelight/simd/compiler.h"
#include "samelight/simd/lanes.h"

namespace samelight {
namespace {

// value × factor, rounded. They are not both -32768.
SAMELIGHT_TARGET Shorts times(Shorts values, Shorts factors);
// The upper half of the product with an even number.
SAMELIGHT_TARGET Shorts high_product(Shorts values, Shorts even);
// It stops at the ends of the range. That takes a multiplier's place in some processors, so a sum
// that cannot overflow is a plain one.
SAMELIGHT_TARGET Shorts plus(Shorts a, Shorts b);
// The least number, which has no opposite, stays as it is.
SAMELIGHT_TARGET Shorts size_of(Shorts values);
// table[index] among 8 entries, or table[index % 32] among 32. A whole vector of it may be read.
template <int kSize>
SAMELIGHT_TARGET Shorts look_up(const std::int16_t* table, Shorts index);

SAMELIGHT_TARGET Shorts shorts(int value) { return Shorts(Shorts{} + std::int16_t(value)); }
SAMELIGHT_TARGET Shorts lesser(Shorts a, Shorts b) { return a < b ? a : b; }
SAMELIGHT_TARGET Shorts greater(Shorts a, Shorts b) { return a > b ? a : b; }
SAMELIGHT_TARGET Shorts negated(Shorts values) { return Shorts(-Words(values)); }
SAMELIGHT_TARGET Shorts below_white(Shorts values) {
  return lesser(greater(values, Shorts{}), shorts(kFixedWhite - 1));
}

SAMELIGHT_TARGET Shorts short_lanes() {
  std::int16_t numbers[kShortLanes];
  for (int i = 0; i < kShortLanes; ++i) numbers[i] = std::int16_t(i);
  return load<Shorts>(numbers);
}

struct PiecePosition {
  Shorts piece, t;
};

// Among even pieces from black to white, for values from `below_white`.
SAMELIGHT_TARGET PiecePosition locate_among(int pieces, Shorts values) {
  const Shorts scale = shorts(pieces * ((1 << 16) / kFixedWhite));
  return {high_product(values, scale), Shorts((Words(values) * Words(scale)) ^ 0x8000)};
}

// Among pieces that are centred on the multiples of their width, for any 16 bits.
template <int kWidth>
SAMELIGHT_TARGET PiecePosition locate_around(Shorts values) {
  return {times(values, shorts(kFixedFactor / kWidth)),
          Shorts(Words(values) * Words(shorts((1 << 16) / kWidth)))};
}

SAMELIGHT_TARGET Shorts evaluate(const FixedPieces& pieces, const PiecePosition& at) {
  Shorts c[3];
  for (int k = 0; k < 3; ++k) c[k] = look_up<FixedPieces::kCount>(pieces.by_power[k], at.piece);
  return Shorts(c[0] + times(Shorts(c[1] + times(c[2], at.t)), at.t));
}

// Most runs lie between black and white, and then take less work for the same bits.
SAMELIGHT_TARGET bool is_below_white(const std::int16_t* values) {
  std::int16_t bits = 0;
  for (int i = 0; i < FixedRun::kLength; ++i) bits |= values[i];
  return bits >= 0 && bits < kFixedWhite;
}

SAMELIGHT_TARGET void apply_fixed_spline(const FixedSpline& __restrict spline,
                                         std::int16_t* __restrict values) {
  if (is_below_white(values)) {
    for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
      const Shorts x = load<Shorts>(values + i);
      store(values + i, evaluate(spline.pieces, locate_among(spline.segments, x)));
    }
    return;
  }
  const Shorts first_slope = shorts(spline.first_slope), last_slope = shorts(spline.last_slope);
  for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
    const Shorts x = load<Shorts>(values + i), inside = below_white(x);
    const Shorts beyond = Shorts(x - inside), twice = plus(beyond, beyond);
    const Shorts rise = plus(twice, times(twice, x < 0 ? first_slope : last_slope));
    store(values + i, plus(evaluate(spline.pieces, locate_among(spline.segments, inside)), rise));
  }
}

struct Colors {
  Shorts channels[3];
};

SAMELIGHT_TARGET Colors colors_at(const FixedRun& run, int pixel) {
  Colors colors;
  for (int c = 0; c < 3; ++c) colors.channels[c] = load<Shorts>(run.channels[c] + pixel);
  return colors;
}

// Times a factor.
SAMELIGHT_TARGET Shorts luma_of(const Colors& colors, int factor) {
  const auto& [red, green, blue] = colors.channels;
  const int of_red = int(luma(float(factor), 0, 0)), of_blue = int(luma(0, 0, float(factor)));
  return Shorts(times(red, shorts(of_red)) + times(blue, shorts(of_blue)) +
                times(green, shorts(factor - of_red - of_blue)));
}

SAMELIGHT_TARGET void saturate_fixed(FixedRun& run, std::int16_t excess) {
  for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
    const Colors colors = colors_at(run, i);
    const Shorts of_gray = luma_of(colors, excess);
    for (int c = 0; c < 3; ++c) {
      const Shorts x = colors.channels[c];
      store(run.channels[c] + i, plus(x, Shorts(times(x, shorts(excess)) - of_gray)));
    }
  }
}

// Linear light / x - 1.
SAMELIGHT_TARGET Shorts linear_excess(const FixedTransfer& transfer, Shorts size) {
  return evaluate(transfer.to_linear, locate_around<FixedTransfer::kWidth>(size));
}

SAMELIGHT_TARGET Shorts encoded(const FixedTransfer& transfer, Shorts size) {
  using T = FixedTransfer;
  const Words dark = Words(lesser(size, shorts(T::kDark))),
              middle = Words(lesser(size, shorts(T::kMiddle)));
  const Shorts stretched = Shorts(dark * Words(shorts(T::kDarkStretch)) +
                                  middle * Words(shorts(T::kMiddleStretch)) + Words(size));
  return evaluate(transfer.from_linear, locate_around<T::kStretchedWidth>(stretched));
}

// What the matrix adds to each channel.
SAMELIGHT_TARGET SAMELIGHT_INLINE Colors changes_of(const FixedMatrix& matrix,
                                                    const Colors& linear) {
  const auto& [red, green, blue] = linear.channels;
  Colors changes;
  for (int c = 0; c < 3; ++c) {
    changes.channels[c] = Shorts(times(Shorts(red - green), shorts(matrix.factors[c][0])) +
                                 times(Shorts(blue - green), shorts(matrix.factors[c][1])));
  }
  return changes;
}

SAMELIGHT_TARGET void apply_first_matrix(const FixedMatrix& __restrict matrix,
                                         FixedRun& __restrict run) {
  for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
    Colors colors = colors_at(run, i);
    for (Shorts& x : colors.channels) x = Shorts(x + times(x, linear_excess(matrix.transfer, x)));
    const Colors changes = changes_of(matrix, colors);
    for (int c = 0; c < 3; ++c)
      store(run.channels[c] + i, Shorts(colors.channels[c] + changes.channels[c]));
  }
  for (auto& channel : run.channels) {
    for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
      const Shorts x = load<Shorts>(channel + i), size = encoded(matrix.transfer, size_of(x));
      store(channel + i, x < 0 ? negated(size) : size);
    }
  }
}

// Leaves linear light from black to white. Most runs have no bright pixel, and take less work.
template <bool kHasBright>
SAMELIGHT_TARGET void mix_and_clip(const FixedMatrix& __restrict matrix, FixedRun& __restrict run) {
  for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
    Colors colors = colors_at(run, i);
    const auto& [red, green, blue] = colors.channels;
    const auto is_bright = greater(greater(red, green), blue) > shorts(FixedMatrix::kBright);
    for (Shorts& x : colors.channels) {
      Shorts excess = linear_excess(matrix.transfer, size_of(x));
      if (kHasBright)
        excess = is_bright ? Shorts((excess >> 1) - shorts(kFixedFactor / 2)) : excess;
      x = Shorts(x + times(x, excess));
    }
    const Colors changes = changes_of(matrix, colors);
    for (int c = 0; c < 3; ++c) {
      Shorts x = plus(colors.channels[c], changes.channels[c]);
      if (kHasBright) x = is_bright ? plus(x, x) : x;
      store(run.channels[c] + i, below_white(x));
    }
  }
}

SAMELIGHT_TARGET bool apply_last_matrix(const FixedMatrix& __restrict matrix,
                                        FixedRun& __restrict run) {
  std::int16_t least = 0, most = 0;
  for (int i = 0; i < FixedRun::kLength; ++i) {
    const std::int16_t red = run.channels[0][i], green = run.channels[1][i],
                       blue = run.channels[2][i];
    least = std::min(least, std::min(std::min(red, green), blue));
    most = std::max(most, std::max(std::max(red, green), blue));
  }
  if (least < FixedMatrix::kLeast || most > FixedMatrix::kMost) return false;
  (most > FixedMatrix::kBright ? mix_and_clip<true> : mix_and_clip<false>)(matrix, run);
  for (auto& channel : run.channels) {
    for (int i = 0; i < FixedRun::kLength; i += kShortLanes)
      store(channel + i, encoded(matrix.transfer, load<Shorts>(channel + i)));
  }
  return true;
}

SAMELIGHT_TARGET void interpolate_fixed(const float* start, const float* rise, float fraction,
                                        int count, std::int16_t* out) {
  for (int k = 0; k < count; ++k) out[k] = to_fixed(start[k] + fraction * rise[k]);
}

template <int kChannels, int kSteps>
SAMELIGHT_TARGET void apply_fixed_gains_with(const FixedCell cell, FixedRun& __restrict run,
                                             int first, int count) {
  constexpr int kOffset = int(kGainOffset * kFixedWhite + 0.5f);
  constexpr int kAlmostOne = kFixedFactor - 2;  // so that rounding cannot overflow
  const int start = first / kShortLanes * kShortLanes, end = first + count;
  alignas(64) std::int16_t tones[FixedRun::kLength];
  for (int i = start; i < end; i += kShortLanes) {
    store(tones + i, below_white(luma_of(colors_at(run, i), kAlmostOne)));
  }
  // A copy, which no store to the run can alias, so that it stays in registers.
  constexpr int kEntries = std::max(kSteps, kShortLanes);
  alignas(64) std::int16_t terms[kChannels][FixedCell::kTerms][kEntries];
  for (int k = 0; k < kChannels * FixedCell::kTerms; ++k) {
    std::memcpy(terms[k / FixedCell::kTerms][k % FixedCell::kTerms], cell.terms + k * cell.steps,
                sizeof(terms[0][0]));
  }
  for (int i = start; i < end; i += kShortLanes) {
    const auto [step, up] = locate_among(cell.steps, load<Shorts>(tones + i));
    const Shorts across = load<Shorts>(cell.across + (i - first));
    Shorts excess[kChannels];
    for (int c = 0; c < kChannels; ++c) {
      const auto& [middle, per_up, per_across, per_both] = terms[c];
      const Shorts base =
          Shorts(look_up<kSteps>(middle, step) + times(look_up<kSteps>(per_up, step), up));
      const Shorts slope =
          Shorts(look_up<kSteps>(per_across, step) + times(look_up<kSteps>(per_both, step), up));
      excess[c] = Shorts(base + times(slope, across));
    }
    if (i < first || i + kShortLanes > end) {
      const Shorts pixel = Shorts(short_lanes() + shorts(i));
      for (Shorts& each : excess) {
        each = pixel < shorts(first) ? Shorts{} : pixel < shorts(end) ? each : Shorts{};
      }
    }
    for (int c = 0; c < 3; ++c) {
      const Shorts color = load<Shorts>(run.channels[c] + i);
      store(run.channels[c] + i,
            plus(color, times(plus(color, shorts(kOffset)), excess[c % kChannels])));
    }
  }
}

void apply_fixed_gains(const FixedCell& cell, FixedRun& run, int first, int count) {
  constexpr int kFewSteps = 8, kAll = GainRow::kMaxLevels;
  constexpr std::array kFew{apply_fixed_gains_with<1, kFewSteps>,
                            apply_fixed_gains_with<3, kFewSteps>};
  constexpr std::array kMany{apply_fixed_gains_with<1, kAll>, apply_fixed_gains_with<3, kAll>};
  (cell.steps <= kFewSteps ? kFew : kMany)[cell.channels == 3](cell, run, first, count);
}

// A level in both bytes of a word is that level in 16 bits.
constexpr int kBothBytes = 0x0101, kSpareBits = 2;
constexpr int kLevelsPerWhite = 255 * kFixedFactor / kFixedWhite;  // as a factor

template <int kChannels>
SAMELIGHT_INLINE void read_fixed_pixels(const std::uint8_t* __restrict in,
                                        FixedRun& __restrict run) {
  for (int i = 0; i < FixedRun::kLength; ++i) {
    for (int c = 0; c < 3; ++c) {
      run.channels[c][i] = std::int16_t(in[kChannels * i + c] * kBothBytes >> kSpareBits);
    }
  }
}

template <int kChannels>
SAMELIGHT_INLINE void write_fixed_pixels(const FixedRun& __restrict run, const std::uint8_t* in,
                                         std::uint8_t* out) {
  alignas(64) std::uint8_t alpha[FixedRun::kLength];  // set aside, since `out` may be `in`
  if constexpr (kChannels == 4) {
    for (int i = 0; i < FixedRun::kLength; ++i) alpha[i] = in[4 * i + 3];
  }
  for (int i = 0; i < FixedRun::kLength; ++i, out += kChannels) {
    for (int c = 0; c < 3; ++c) {
      const auto level = std::int16_t(((run.channels[c][i] * kLevelsPerWhite >> 14) + 1) >> 1);
      out[c] = std::uint8_t(std::clamp<std::int16_t>(level, 0, 255));
    }
    if constexpr (kChannels == 4) out[3] = alpha[i];
  }
}

SAMELIGHT_TARGET void read_fixed(const std::uint8_t* in, int channels, FixedRun& run) {
  channels == 3 ? read_fixed_pixels<3>(in, run) : read_fixed_pixels<4>(in, run);
}

SAMELIGHT_TARGET void write_fixed(const FixedRun& run, const std::uint8_t* in, int channels,
                                  std::uint8_t* out) {
  channels == 3 ? write_fixed_pixels<3>(run, in, out) : write_fixed_pixels<4>(run, in, out);
}

constexpr FixedKernels kFixedKernels{.read = read_fixed,
                                     .write = write_fixed,
                                     .apply_spline = apply_fixed_spline,
                                     .saturate = saturate_fixed,
                                     .apply_first_matrix = apply_first_matrix,
                                     .apply_last_matrix = apply_last_matrix,
                                     .interpolate = interpolate_fixed,
                                     .apply_gains = apply_fixed_gains};

}  // namespace
}  // namespace samelight
