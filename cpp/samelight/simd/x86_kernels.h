// What AVX2 and AVX-512 share beyond vector_kernels.h. It is included in the same way.
#pragma once

#include "samelight/simd/vector_kernels.h"

namespace samelight {
namespace {

typedef float Floats __attribute__((vector_size(4 * kLanes)));

// As in plane.h, NaN becomes `low`.
SAMELIGHT_TARGET Floats confine(Floats values, float low, float high);

// In the first `used` entries of a table of SplinePieces::kMaxSegments.
SAMELIGHT_TARGET Floats look_up(const float* table, int used, Ints index);

// Two neighbouring pairs for each lane.
SAMELIGHT_TARGET Ints gather(const std::uint16_t* pairs, Ints index);

// Unsigned bytes times signed ones, with each two neighbouring products added.
SAMELIGHT_TARGET Shorts multiply_bytes(Ints a, Ints b);

// One channel of kLanes RGB pixels; and the pixels from the three low bytes of each lane.
SAMELIGHT_TARGET Ints load_channel(const std::uint8_t* pixels, int channel);
SAMELIGHT_TARGET void store_pixels(std::uint8_t* pixels, Ints packed);

SAMELIGHT_TARGET Ints interpolate(const PairedPixels& target, Ints x, Ints y) {
  const Ints index = add_products(x >> 16, Shorts(y >> 16), Shorts(all(target.width)));
  const Ints right = x >> 10 & 63, down = y >> 10 & 63;
  const Ints vertical = (64 - down) | down << 8, horizontal = (64 - right) | right << 16;
  const Shorts sides = multiply_bytes(gather(target.pairs, index), vertical | vertical << 16);
  return add_products(all(0), sides, Shorts(horizontal)) >> 8;
}

SAMELIGHT_TARGET void apply_spline(const SplinePieces& spline, float* __restrict values) {
  for (int i = 0; i < PixelRun::kLength; i += kLanes) {
    const Floats x = load<Floats>(values + i), inside = confine(x, 0, 1);
    const Floats beyond = x - inside, position = inside * float(spline.segments);
    const Ints k = min(__builtin_convertvector(position, Ints), all(spline.segments - 1));
    const Floats t = position - __builtin_convertvector(k, Floats);
    const Floats c0 = look_up(spline.c0, spline.segments, k),
                 c1 = look_up(spline.c1, spline.segments, k),
                 c2 = look_up(spline.c2, spline.segments, k);
    const Floats slope = beyond < 0 ? spline.first_slope : spline.last_slope;
    store(values + i, c0 + t * (c1 + t * c2) + beyond * slope);
  }
}

// Takes the run's vectors whole, so that the cells of a fine grid leave no scalar remainders.
template <int kChannels, int kMostSteps>
SAMELIGHT_TARGET void apply_gains_with(const GainRow row, std::ptrdiff_t x, PixelRun& run,
                                       int first, int count) {
  const int stride = kChannels * row.levels, end = first + count;
  for (int i = first / kLanes * kLanes; i < end; i += kLanes) {
    const int* columns = row.columns + (x + i - first);
    const Floats across = load<Floats>(row.fractions + (x + i - first));
    Floats colors[3];
    for (int c = 0; c < 3; ++c) colors[c] = load<Floats>(run.channels[c] + i);
    const Floats tone =
        luma(1, 0, 0) * colors[0] + luma(0, 1, 0) * colors[1] + luma(0, 0, 1) * colors[2];
    const Floats position = confine(tone, 0, 1) * float(row.levels - 1);
    const Ints level =
        min(__builtin_convertvector(position, Ints), all(std::max(row.levels - 2, 0)));
    const Floats up = position - __builtin_convertvector(level, Floats);
    const int last = columns[std::min(kLanes, end - i) - 1];
    for (int column = columns[std::max(0, first - i)]; column <= last; ++column) {
      const Ints is_inside = load<Ints>(columns) == column;
      Floats gain{};
      for (int c = 0; c < 3; ++c) {
        if (c < kChannels) {
          Floats sides[2];
          for (int side = 0; side < 2; ++side) {
            const float* nodes = row.gains + (column + side) * stride + c * row.levels;
            const Floats darker = look_up(nodes, kMostSteps, level);
            sides[side] = darker + up * (look_up(nodes + 1, kMostSteps, level) - darker);
          }
          gain = sides[0] + across * (sides[1] - sides[0]);
        }
        colors[c] = is_inside ? colors[c] + (colors[c] + kGainOffset) * (gain - 1) : colors[c];
      }
    }
    for (int c = 0; c < 3; ++c) store(run.channels[c] + i, colors[c]);
  }
}

void apply_gains(const GainRow& row, std::ptrdiff_t x, PixelRun& run, int first, int count) {
  constexpr int kAll = GainRow::kMaxLevels;
  constexpr std::array kFew{apply_gains_with<1, kLanes>, apply_gains_with<3, kLanes>};
  constexpr std::array kMany{apply_gains_with<1, kAll>, apply_gains_with<3, kAll>};
  (row.levels - 1 <= kLanes ? kFew : kMany)[row.channels == 3](row, x, run, first, count);
}

SAMELIGHT_TARGET void read_bytes(const std::uint8_t* pixels, int channels, PixelRun& run) {
  if (channels != 3) return read_loop(pixels, channels, run);
  for (int i = 0; i < PixelRun::kLength; i += kLanes) {
    // All three come before any store, so that the bytes are loaded only once.
    Ints levels[3];
    for (int c = 0; c < 3; ++c) levels[c] = load_channel(pixels + 3 * i, c);
    for (int c = 0; c < 3; ++c) {
      store(run.channels[c] + i, __builtin_convertvector(levels[c], Floats) * (1 / 255.0f));
    }
  }
}

SAMELIGHT_TARGET void write_bytes(const PixelRun& run, const std::uint8_t* in, int channels,
                                  std::uint8_t* pixels) {
  if (channels != 3) return write_loop(run, in, channels, pixels);
  for (int i = 0; i < PixelRun::kLength; i += kLanes) {
    Ints packed{};
    for (int c = 2; c >= 0; --c) {
      const Floats levels = confine(load<Floats>(run.channels[c] + i) * 255 + 0.5f, 0, 255);
      packed = packed << 8 | __builtin_convertvector(levels, Ints);
    }
    store_pixels(pixels + 3 * i, packed);
  }
}

// A portable loop, inlined here so that the compiler vectorises it for this instruction set. The
// arguments are deduced from the pointer that this is assigned to.
template <auto kLoop, class Result, class... Arguments>
SAMELIGHT_TARGET Result recompiled(Arguments... arguments) {
  return kLoop(arguments...);
}

template <class Sample>
void widen(SampleKernels<Sample>& kernels) {
  kernels.copy = recompiled<copy_loop<Sample>>;
  kernels.all_finite = recompiled<all_finite_loop<Sample>>;
  if constexpr (std::is_same_v<Sample, std::uint8_t>) {
    kernels.read = read_bytes;
    kernels.write = write_bytes;
  } else {
    kernels.read = recompiled<read_loop<Sample>>;
    kernels.write = recompiled<write_loop<Sample>>;
  }
}

// Puts the kernels that gain from every widening of the registers in the place of the given ones.
Kernels widened(Kernels kernels, std::string_view name) {
  kernels.name = name;
  kernels.compare_words = recompiled<compare_words_loop>;
  kernels.warp_patch = warp_patch;
  kernels.subtract_product = recompiled<subtract_product_loop>;
  kernels.apply_spline = apply_spline;
  kernels.apply_transfer = recompiled<apply_transfer_loop>;
  kernels.saturate = recompiled<saturate_loop>;
  kernels.apply_matrix = recompiled<apply_matrix_loop>;
  kernels.apply_gains = apply_gains;
  kernels.apply_table = recompiled<apply_table_loop>;
  std::apply([](auto&... each) { (widen(each), ...); }, kernels.samples);
  return kernels;
}

}  // namespace
}  // namespace samelight
