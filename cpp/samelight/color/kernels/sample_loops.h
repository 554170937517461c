// Between a caller's samples and a run of pixels. As in loops.h, the compiler vectorises each
// loop for each instruction set, which it can where the steps are constants.
#pragma once

#include "samelight/color/kernels/kernels.h"
#include "samelight/simd/compiler.h"

namespace samelight {

template <int kChannels, class Sample>
SAMELIGHT_INLINE void read_pixels(const Sample* __restrict in, PixelRun& __restrict run) {
  for (int i = 0; i < PixelRun::kLength; ++i) {
    for (int c = 0; c < 3; ++c) {
      run.channels[c][i] = from_sample(in[kChannels * i + (kChannels < 3 ? 0 : c)]);
    }
  }
}

template <int kChannels, class Sample>
SAMELIGHT_INLINE void write_pixels(const PixelRun& __restrict run, const Sample* in, Sample* out) {
  const auto& [red, green, blue] = run.channels;
  alignas(64) Sample alpha[PixelRun::kLength];  // set aside, since `out` may be `in`
  if constexpr (kChannels % 2 == 0) {
    for (int i = 0; i < PixelRun::kLength; ++i) alpha[i] = in[kChannels * i + kChannels - 1];
  }
  for (int i = 0; i < PixelRun::kLength; ++i, out += kChannels) {
    if constexpr (kChannels < 3) {
      out[0] = to_sample<Sample>(luma(red[i], green[i], blue[i]));
    } else {
      for (int c = 0; c < 3; ++c) out[c] = to_sample<Sample>(run.channels[c][i]);
    }
    if constexpr (kChannels % 2 == 0) out[kChannels - 1] = alpha[i];
  }
}

template <class Sample>
SAMELIGHT_INLINE void read_loop(const Sample* in, int channels, PixelRun& run) {
  if (channels == 1) read_pixels<1>(in, run);
  if (channels == 2) read_pixels<2>(in, run);
  if (channels == 3) read_pixels<3>(in, run);
  if (channels == 4) read_pixels<4>(in, run);
}

template <class Sample>
SAMELIGHT_INLINE void write_loop(const PixelRun& run, const Sample* in, int channels, Sample* out) {
  if (channels == 1) write_pixels<1>(run, in, out);
  if (channels == 2) write_pixels<2>(run, in, out);
  if (channels == 3) write_pixels<3>(run, in, out);
  if (channels == 4) write_pixels<4>(run, in, out);
}

}  // namespace samelight
