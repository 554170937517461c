// Between a caller's samples and a run of pixels. As in color_loops.h, the compiler vectorises each
// loop for each instruction set, which it can where the steps are constants.
#pragma once

#include <cstring>

#include "samelight/simd/compiler.h"
#include "samelight/simd/kernels.h"

namespace samelight {

template <int kChannels, class Sample>
SAMELIGHT_INLINE void copy_with_steps(const Sample* __restrict from, std::ptrdiff_t from_pixel,
                                      std::ptrdiff_t from_channel, Sample* __restrict to,
                                      std::ptrdiff_t to_pixel, std::ptrdiff_t to_channel,
                                      std::ptrdiff_t count) {
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    for (int c = 0; c < kChannels; ++c) {
      to[i * to_pixel + c * to_channel] = from[i * from_pixel + c * from_channel];
    }
  }
}

template <class Sample>
SAMELIGHT_INLINE void copy_loop(PixelLine<const Sample> from, PixelLine<Sample> to, int channels,
                                int count) {
  const auto [in, step, channel_step] = from;
  Sample* const out = to.samples;
  if (from.is_interleaved(channels) && to.is_interleaved(channels)) {
    std::memcpy(out, in, sizeof(Sample) * channels * count);
  } else if (channels != 3) {
    for (int c = 0; c < channels; ++c) {
      copy_with_steps<1>(in + c * channel_step, step, 0, out + c * to.channel_step, to.pixel_step,
                         0, count);
    }
  } else if (from.is_interleaved(3) && to.pixel_step == 1) {  // to channels first
    copy_with_steps<3>(in, 3, 1, out, 1, to.channel_step, count);
  } else if (from.is_interleaved(3) && to.pixel_step == 3 && to.channel_step == -1) {  // to BGR
    copy_with_steps<3>(in + 2, 3, -1, out - 2, 3, 1, count);
  } else if (!to.is_interleaved(3)) {
    copy_with_steps<3>(in, step, channel_step, out, to.pixel_step, to.channel_step, count);
  } else if (step == 1) {  // from channels first
    copy_with_steps<3>(in, 1, channel_step, out, 3, 1, count);
  } else if (step == 3 && channel_step == -1) {  // from BGR
    copy_with_steps<3>(in, 3, -1, out, 3, 1, count);
  } else if (step == 4 && channel_step == 1) {  // from RGBA
    copy_with_steps<3>(in, 4, 1, out, 3, 1, count);
  } else if (step == -3 && channel_step == 1) {  // from a mirror image, whose reverse is BGR
    constexpr int kLength = PixelRun::kLength;
    alignas(64) Sample reversed[3 * kLength];
    for (std::ptrdiff_t done = 0; done < count; done += kLength) {
      const std::ptrdiff_t length = count - done < kLength ? count - done : kLength;
      copy_with_steps<1>(in + 2 - 3 * done, -1, 0, reversed, 1, 0, 3 * length);
      copy_with_steps<3>(reversed + 2, 3, -1, out + 3 * done, 3, 1, length);
    }
  } else {
    copy_with_steps<3>(in, step, channel_step, out, 3, 1, count);
  }
}

template <class Sample>
SAMELIGHT_INLINE bool all_finite_loop(const Sample* samples, int count) {
  int others = 0;
  for (int i = 0; i < count; ++i) others |= !is_finite_sample(samples[i]);
  return !others;
}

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
