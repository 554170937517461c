#include "samelight/image/strided.h"

#include <cstring>

#include "samelight/image/stretches.h"
#include "samelight/simd/vectorised.h"

namespace samelight {
namespace {

// The compiler vectorises this where the steps are constants.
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
    constexpr int kLength = 256;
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

}  // namespace

template <class Sample>
void copy_line(PixelLine<const Sample> from, PixelLine<Sample> to, int channels, int count,
               const Kernels& kernels) {
  fully_vectorised(kernels, [&]() SAMELIGHT_INLINED { copy_loop(from, to, channels, count); });
}

template <class Sample>
bool all_finite(const Sample* samples, int count, const Kernels& kernels) {
  return fully_vectorised(kernels, [=]() SAMELIGHT_INLINED {
    int others = 0;
    for (int i = 0; i < count; ++i) others |= !is_finite_sample(samples[i]);
    return !others;
  });
}

template <class Sample>
bool all_finite(StridedView<const Sample> image, const Kernels& kernels) {
  alignas(64) Sample spare[4 * kStretchLength<Sample>];
  for (std::ptrdiff_t first = 0; first < image.size(); first += kStretchLength<Sample>) {
    const int count = int(std::min<std::ptrdiff_t>(kStretchLength<Sample>, image.size() - first));
    const Sample* pixels = image.read(first, count, spare, kernels);
    if (!all_finite(pixels, count * image.channels, kernels)) return false;
  }
  return true;
}

#define SAMELIGHT_INSTANTIATE(Sample)                                                            \
  template void copy_line(PixelLine<const Sample>, PixelLine<Sample>, int, int, const Kernels&); \
  template bool all_finite(const Sample*, int, const Kernels&);                                  \
  template bool all_finite(StridedView<const Sample>, const Kernels&)
SAMELIGHT_FOR_EACH_SAMPLE(SAMELIGHT_INSTANTIATE);

}  // namespace samelight
