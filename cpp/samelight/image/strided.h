// Images with any steps between their samples: crops, flips, BGR views and channels first. The
// loops on them see interleaved pixels, which are copied a few at a time into the fastest cache.
#pragma once

#include <algorithm>

#include "samelight/image/samples.h"
#include "samelight/simd/kernels.h"

namespace samelight {

// Pixels along a row of a caller's image. The steps count samples.
template <class Sample>
struct PixelLine {
  Sample* samples;
  std::ptrdiff_t pixel_step, channel_step;

  bool is_interleaved(int channels) const {
    return pixel_step == channels && (channel_step == 1 || channels == 1);
  }
};

// The two must not overlap.
template <class Sample>
void copy_line(PixelLine<const Sample> from, PixelLine<Sample> to, int channels, int count,
               const Kernels& kernels);

// Pixels are numbered row by row. Steps count samples, and may be negative or zero.
template <class Sample>
struct StridedView {
  using Value = std::remove_const_t<Sample>;

  PixelLine<Sample> first_row;
  std::ptrdiff_t row_step, width, height;
  int channels;

  static StridedView of(ImageView<Sample> image) {
    return {{image.samples, image.channels, 1},
            image.width * image.channels,
            image.width,
            image.height,
            image.channels};
  }

  std::ptrdiff_t size() const { return width * height; }

  // Those pixels, if they lie interleaved and without gaps. Otherwise null.
  Sample* in_place(std::ptrdiff_t first, std::ptrdiff_t count) const {
    const bool has_no_gap = row_step == width * channels || first % width + count <= width;
    return has_no_gap && first_row.is_interleaved(channels) ? line_from(first).samples : nullptr;
  }

  // Those pixels, interleaved: where they lie, or else copied to `spare`.
  const Value* read(std::ptrdiff_t first, std::ptrdiff_t count, Value* spare,
                    const Kernels& kernels) const {
    if (const Value* pixels = in_place(first, count)) return pixels;
    for_each_line(first, count, [&](PixelLine<Sample> line, std::ptrdiff_t done, int length) {
      copy_line<Value>({line.samples, line.pixel_step, line.channel_step},
                       {spare + done * channels, channels, 1}, channels, length, kernels);
    });
    return spare;
  }

  void write(std::ptrdiff_t first, std::ptrdiff_t count, const Value* pixels,
             const Kernels& kernels) const {
    for_each_line(first, count, [&](PixelLine<Sample> line, std::ptrdiff_t done, int length) {
      copy_line<Value>({pixels + done * channels, channels, 1}, line, channels, length, kernels);
    });
  }

 private:
  PixelLine<Sample> line_from(std::ptrdiff_t pixel) const {
    PixelLine<Sample> line = first_row;
    line.samples += pixel / width * row_step + pixel % width * line.pixel_step;
    return line;
  }

  void for_each_line(std::ptrdiff_t first, std::ptrdiff_t count, auto use) const {
    const std::ptrdiff_t unbroken = row_step == width * first_row.pixel_step ? size() : width;
    for (std::ptrdiff_t done = 0, length; done < count; done += length) {
      length = std::min(count - done, unbroken - (first + done) % unbroken);
      use(line_from(first + done), done, int(length));
    }
  }
};

template <class Sample>
bool all_finite(const Sample* samples, int count, const Kernels& kernels);

template <class Sample>
bool all_finite(StridedView<const Sample> image, const Kernels& kernels);

}  // namespace samelight
