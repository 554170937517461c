// 8-bit RGB to and from a run, for AVX2 and AVX-512. It is included as vectors.h is.
#pragma once

#include "samelight/color/kernels/vectors.h"

namespace samelight {
namespace {

// One channel of kLanes RGB pixels.
SAMELIGHT_TARGET Ints load_channel(const std::uint8_t* pixels, int channel);

// NaN stays, and so converts to a negative level.
SAMELIGHT_TARGET Floats at_most_or_nan(Floats values, float bound);

// Levels that are out of range saturate.
SAMELIGHT_TARGET void store_pixels(std::uint8_t* pixels, const Ints (&levels)[3]);

// The same for kShortLanes pixels. A level that is loaded fills both bytes of its lane.
SAMELIGHT_TARGET Words load_doubled(const std::uint8_t* pixels, int channel);
SAMELIGHT_TARGET void store_pixels(std::uint8_t* pixels, const Shorts (&levels)[3]);

SAMELIGHT_TARGET void read_bytes(const std::uint8_t* pixels, int channels, PixelRun& run) {
  if (channels != 3) return read_loop(pixels, channels, run);
  // Memory is idle while the stages work, so the run after the next is fetched meanwhile.
  for (int i = 0; i < PixelRun::kLength; i += kLanes) {
    prefetch(pixels, 3 * (2 * PixelRun::kLength + i));
    // All three come before any store, so that the bytes are loaded only once.
    Ints levels[3];
    for (int c = 0; c < 3; ++c) levels[c] = load_channel(pixels + 3 * i, c);
    for (int c = 0; c < 3; ++c) store(run.channels[c] + i, to_floats(levels[c]) * (1 / 255.0f));
  }
}

SAMELIGHT_TARGET void write_bytes(const PixelRun& run, const std::uint8_t* in, int channels,
                                  std::uint8_t* pixels) {
  if (channels != 3) return write_loop(run, in, channels, pixels);
  for (int i = 0; i < PixelRun::kLength; i += kLanes) {
    Ints levels[3];
    for (int c = 0; c < 3; ++c) {
      const Floats level = load<Floats>(run.channels[c] + i) * 255 + 0.5f;
      levels[c] = truncated(at_most_or_nan(level, 255));
    }
    store_pixels(pixels + 3 * i, levels);
  }
}

SAMELIGHT_TARGET void read_fixed_bytes(const std::uint8_t* pixels, int channels, FixedRun& run) {
  if (channels != 3) return read_fixed(pixels, channels, run);
  for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
    Words levels[3];
    for (int c = 0; c < 3; ++c) levels[c] = load_doubled(pixels + 3 * i, c);
    for (int c = 0; c < 3; ++c) store(run.channels[c] + i, levels[c] >> kSpareBits);
  }
}

SAMELIGHT_TARGET void write_fixed_bytes(const FixedRun& run, const std::uint8_t* in, int channels,
                                        std::uint8_t* pixels) {
  if (channels != 3) return write_fixed(run, in, channels, pixels);
  for (int i = 0; i < FixedRun::kLength; i += kShortLanes) {
    Shorts levels[3];
    for (int c = 0; c < 3; ++c)
      levels[c] = times(load<Shorts>(run.channels[c] + i), shorts(kLevelsPerWhite));
    store_pixels(pixels + 3 * i, levels);
  }
}

template <class Pieces, class Table = ShortTable>
ColorKernels x86_kernels() {
  ColorKernels kernels = compiled_kernels<Pieces, Table>();
  std::get<SampleKernels<std::uint8_t>>(kernels.samples) = {read_bytes, write_bytes};
  kernels.fixed.read = read_fixed_bytes;
  kernels.fixed.write = write_fixed_bytes;
  return kernels;
}

}  // namespace
}  // namespace samelight
