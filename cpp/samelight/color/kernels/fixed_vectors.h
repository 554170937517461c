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

struct FixedQuadratics {
  Shorts by_power[3];
};

// A table looks up the pieces of kVectors vectors at once. AVX2 has one of its own.
struct ShortTable {
  static constexpr int kVectors = 1;

  SAMELIGHT_TARGET void at(const PiecePosition* places, FixedQuadratics* found) const {
    for (int k = 0; k < 3; ++k)
      found->by_power[k] = look_up<FixedPieces::kCount>(pieces.by_power[k], places->piece);
  }

  const FixedPieces& pieces;
};

template <class Table, int kCount>
SAMELIGHT_TARGET SAMELIGHT_INLINE void evaluate(const Table& table,
                                                const PiecePosition (&places)[kCount],
                                                Shorts (&values)[kCount]) {
  FixedQuadratics found[kCount];
  table.at(places, found);
  for (int v = 0; v < kCount; ++v) {
    const auto& [c0, c1, c2] = found[v].by_power;
    values[v] = Shorts(c0 + times(Shorts(c1 + times(c2, places[v].t)), places[v].t));
  }
}

// Most runs lie between black and white, and then take less work for the same bits.
SAMELIGHT_TARGET bool is_below_white(const std::int16_t* values) {
  std::int16_t bits = 0;
  for (int i = 0; i < FixedRun::kLength; ++i) bits |= values[i];
  return bits >= 0 && bits < kFixedWhite;
}

template <class Table, bool kIsBelowWhite>
SAMELIGHT_TARGET void follow_spline(const FixedSpline& __restrict spline,
                                    std::int16_t* __restrict values) {
  constexpr int kVectors = Table::kVectors;
  const Table table{spline.pieces};
  const Shorts first_slope = shorts(spline.first_slope), last_slope = shorts(spline.last_slope);
  for (int i = 0; i < FixedRun::kLength; i += kVectors * kShortLanes) {
    Shorts x[kVectors], y[kVectors];
    PiecePosition places[kVectors];
    for (int v = 0; v < kVectors; ++v) {
      x[v] = load<Shorts>(values + i + v * kShortLanes);
      places[v] = locate_among(spline.segments, kIsBelowWhite ? x[v] : below_white(x[v]));
    }
    evaluate(table, places, y);
    for (int v = 0; v < kVectors; ++v) {
      const Shorts beyond = Shorts(x[v] - below_white(x[v])), twice = plus(beyond, beyond);
      const Shorts rise = plus(twice, times(twice, x[v] < 0 ? first_slope : last_slope));
      store(values + i + v * kShortLanes, kIsBelowWhite ? y[v] : plus(y[v], rise));
    }
  }
}

template <class Table>
SAMELIGHT_TARGET void apply_fixed_spline(const FixedSpline& spline, std::int16_t* values) {
  if (is_below_white(values)) return follow_spline<Table, true>(spline, values);
  follow_spline<Table, false>(spline, values);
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

// Linear light / x - 1, for as many vectors of pixels as the table takes.
template <bool kIsSigned, class Table, int kVectors>
SAMELIGHT_TARGET SAMELIGHT_INLINE void linear_excess(const Table& to_linear, const FixedRun& run,
                                                     int first, Colors (&excess)[kVectors]) {
  for (int c = 0; c < 3; ++c) {
    PiecePosition places[kVectors];
    Shorts values[kVectors];
    for (int v = 0; v < kVectors; ++v) {
      const Shorts x = load<Shorts>(run.channels[c] + first + v * kShortLanes);
      places[v] = locate_around<FixedTransfer::kWidth>(kIsSigned ? size_of(x) : x);
    }
    evaluate(to_linear, places, values);
    for (int v = 0; v < kVectors; ++v) excess[v].channels[c] = values[v];
  }
}

SAMELIGHT_TARGET Shorts stretched(Shorts size) {
  using T = FixedTransfer;
  const Words dark = Words(lesser(size, shorts(T::kDark))),
              middle = Words(lesser(size, shorts(T::kMiddle)));
  return Shorts(dark * Words(shorts(T::kDarkStretch)) + middle * Words(shorts(T::kMiddleStretch)) +
                Words(size));
}

// From linear light.
template <class Table, bool kIsSigned>
SAMELIGHT_TARGET void encode(const FixedTransfer& __restrict transfer, FixedRun& __restrict run) {
  constexpr int kVectors = Table::kVectors;
  const Table from_linear{transfer.from_linear};
  for (auto& channel : run.channels) {
    for (int i = 0; i < FixedRun::kLength; i += kVectors * kShortLanes) {
      Shorts x[kVectors], sizes[kVectors];
      PiecePosition places[kVectors];
      for (int v = 0; v < kVectors; ++v) {
        x[v] = load<Shorts>(channel + i + v * kShortLanes);
        places[v] = locate_around<FixedTransfer::kStretchedWidth>(
            stretched(kIsSigned ? size_of(x[v]) : x[v]));
      }
      evaluate(from_linear, places, sizes);
      for (int v = 0; v < kVectors; ++v) {
        if (kIsSigned) sizes[v] = x[v] < 0 ? negated(sizes[v]) : sizes[v];
        store(channel + i + v * kShortLanes, sizes[v]);
      }
    }
  }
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

template <class Table>
SAMELIGHT_TARGET void apply_first_matrix(const FixedMatrix& __restrict matrix,
                                         FixedRun& __restrict run) {
  const Table to_linear{matrix.transfer.to_linear};
  for (int i = 0; i < FixedRun::kLength;) {
    Colors excesses[Table::kVectors];
    linear_excess<false>(to_linear, run, i, excesses);
    for (const Colors& excess : excesses) {
      Colors colors = colors_at(run, i);
      for (int c = 0; c < 3; ++c)
        colors.channels[c] += times(colors.channels[c], excess.channels[c]);
      const Colors changes = changes_of(matrix, colors);
      for (int c = 0; c < 3; ++c)
        store(run.channels[c] + i, Shorts(colors.channels[c] + changes.channels[c]));
      i += kShortLanes;
    }
  }
  encode<Table, true>(matrix.transfer, run);
}

// Leaves linear light from black to white. Most runs have no bright pixel, and take less work.
template <class Table, bool kHasBright>
SAMELIGHT_TARGET void mix_and_clip(const FixedMatrix& __restrict matrix, FixedRun& __restrict run) {
  const Table to_linear{matrix.transfer.to_linear};
  for (int i = 0; i < FixedRun::kLength;) {
    Colors excesses[Table::kVectors];
    linear_excess<true>(to_linear, run, i, excesses);
    for (const Colors& excess : excesses) {
      Colors colors = colors_at(run, i);
      const auto& [red, green, blue] = colors.channels;
      const auto is_bright = greater(greater(red, green), blue) > shorts(FixedMatrix::kBright);
      for (int c = 0; c < 3; ++c) {
        Shorts factor = excess.channels[c];
        if (kHasBright)
          factor = is_bright ? Shorts((factor >> 1) - shorts(kFixedFactor / 2)) : factor;
        colors.channels[c] += times(colors.channels[c], factor);
      }
      const Colors changes = changes_of(matrix, colors);
      for (int c = 0; c < 3; ++c) {
        Shorts x = plus(colors.channels[c], changes.channels[c]);
        if (kHasBright) x = is_bright ? plus(x, x) : x;
        store(run.channels[c] + i, below_white(x));
      }
      i += kShortLanes;
    }
  }
}

template <class Table>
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
  const bool has_bright = most > FixedMatrix::kBright;
  (has_bright ? mix_and_clip<Table, true> : mix_and_clip<Table, false>)(matrix, run);
  encode<Table, false>(matrix.transfer, run);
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

template <class Table>
constexpr FixedKernels kFixedKernels{.read = read_fixed,
                                     .write = write_fixed,
                                     .apply_spline = apply_fixed_spline<Table>,
                                     .saturate = saturate_fixed,
                                     .apply_first_matrix = apply_first_matrix<Table>,
                                     .apply_last_matrix = apply_last_matrix<Table>,
                                     .interpolate = interpolate_fixed,
                                     .apply_gains = apply_fixed_gains};

}  // namespace
}  // namespace samelight
