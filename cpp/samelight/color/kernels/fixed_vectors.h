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
// These two stop at the ends of the range.
SAMELIGHT_TARGET Shorts plus(Shorts a, Shorts b);
SAMELIGHT_TARGET Shorts minus(Shorts a, Shorts b);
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

SAMELIGHT_TARGET Shorts luma_of(const Colors& colors) {
  const auto& [red, green, blue] = colors.channels;
  constexpr int kRed = int(luma(kFixedFactor, 0, 0) + 0.5f),
                kBlue = int(luma(0, 0, kFixedFactor) + 0.5f), kGreen = kFixedFactor - kRed - kBlue;
  return plus(Shorts(times(red, shorts(kRed)) + times(blue, shorts(kBlue))),
              times(green, shorts(kGreen)));
}

SAMELIGHT_TARGET void saturate_fixed(FixedRun& run, std::int16_t excess) {
  for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
    const Colors colors = colors_at(run, i);
    const Shorts gray = luma_of(colors);
    for (int c = 0; c < 3; ++c) {
      const Shorts x = colors.channels[c];
      store(run.channels[c] + i, plus(x, times(minus(x, gray), shorts(excess))));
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

SAMELIGHT_TARGET SAMELIGHT_INLINE Colors mixed(const FixedMatrix& matrix, Colors linear) {
  const Shorts redder = minus(linear.channels[0], linear.channels[1]),
               bluer = minus(linear.channels[2], linear.channels[1]);
  for (int c = 0; c < 3; ++c) {
    const Shorts change = plus(times(redder, shorts(matrix.factors[c][0])),
                               times(bluer, shorts(matrix.factors[c][1])));
    linear.channels[c] = plus(linear.channels[c], change);
  }
  return linear;
}

SAMELIGHT_TARGET void apply_first_matrix(const FixedMatrix& __restrict matrix,
                                         FixedRun& __restrict run) {
  for (auto& channel : run.channels) {
    for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
      const Shorts x = load<Shorts>(channel + i);
      store(channel + i, Shorts(x + times(x, linear_excess(matrix.transfer, x))));
    }
  }
  for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
    const Colors colors = mixed(matrix, colors_at(run, i));
    for (int c = 0; c < 3; ++c) store(run.channels[c] + i, colors.channels[c]);
  }
  for (auto& channel : run.channels) {
    for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
      const Shorts x = load<Shorts>(channel + i), size = encoded(matrix.transfer, size_of(x));
      store(channel + i, x < 0 ? negated(size) : size);
    }
  }
}

SAMELIGHT_TARGET void apply_last_matrix(const FixedMatrix& __restrict matrix,
                                        FixedRun& __restrict run) {
  FixedRun excesses;  // in a loop of their own, since short chains of operations overlap best
  for (int c = 0; c < 3; ++c) {
    for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
      const Words size = Words(size_of(load<Shorts>(run.channels[c] + i))),
                  most = Words(shorts(FixedMatrix::kMost));
      store(excesses.channels[c] + i,
            linear_excess(matrix.transfer, Shorts(size < most ? size : most)));
    }
  }
  for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
    Colors colors = colors_at(run, i);
    const auto& [red, green, blue] = colors.channels;
    const auto is_bright = greater(greater(red, green), blue) > shorts(FixedMatrix::kBright);
    for (int c = 0; c < 3; ++c) {
      Shorts& x = colors.channels[c];
      const Shorts excess = load<Shorts>(excesses.channels[c] + i);
      x = plus(x, times(x, is_bright ? Shorts((excess >> 1) - shorts(kFixedFactor / 2)) : excess));
    }
    colors = mixed(matrix, colors);
    for (int c = 0; c < 3; ++c) {
      const Shorts x = colors.channels[c];
      store(run.channels[c] + i, below_white(is_bright ? plus(x, x) : x));
    }
  }
  for (auto& channel : run.channels) {
    for (int i = 0; i < FixedRun::kLength; i += kShortLanes)
      store(channel + i, encoded(matrix.transfer, load<Shorts>(channel + i)));
  }
}

template <int kChannels, int kSteps>
SAMELIGHT_TARGET void apply_fixed_gains_with(const FixedCell cell, FixedRun& __restrict run,
                                             int first, int count) {
  constexpr int kOffset = int(kGainOffset * kFixedWhite + 0.5f);
  const int start = first / kShortLanes * kShortLanes, end = first + count;
  alignas(64) std::int16_t tones[FixedRun::kLength];
  for (int i = start; i < end; i += kShortLanes) {
    store(tones + i, below_white(luma_of(colors_at(run, i))));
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
          plus(look_up<kSteps>(middle, step), times(look_up<kSteps>(per_up, step), up));
      const Shorts slope =
          Shorts(look_up<kSteps>(per_across, step) + times(look_up<kSteps>(per_both, step), up));
      excess[c] = plus(base, times(slope, across));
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
                                     .apply_gains = apply_fixed_gains};

}  // namespace
}  // namespace samelight
