// Loops over a strided image, one stretch of interleaved pixels at a time.
#pragma once

#include "samelight/image/strided.h"

namespace samelight {

// Enough pixels to make a call's cost small, and few enough that the processor loads the next
// stretch while it works on this one. That is about the same number of bytes for any sample.
template <class Sample>
constexpr int kStretchLength = std::max(1, 4 / int(sizeof(Sample))) * 256;

// Calls `map(from, to, first, count)` on interleaved stretches of pixels, in order, until `out` is
// filled. `to` may be `from`. The images have one shape, and are the same or do not overlap.
template <class Sample>
void map_pixels(StridedView<const Sample> in, StridedView<Sample> out, const Kernels& kernels,
                auto map) {
  alignas(64) Sample spare[4 * kStretchLength<Sample>];
  const bool are_whole = in.in_place(0, in.size()) && out.in_place(0, in.size());
  const std::ptrdiff_t length = are_whole ? in.size() : kStretchLength<Sample>;
  for (std::ptrdiff_t first = 0; first < in.size(); first += length) {
    const std::ptrdiff_t count = std::min(length, in.size() - first);
    Sample* to = out.in_place(first, count);
    if (!to) to = spare;
    map(in.read(first, count, spare, kernels), to, first, count);
    if (to == spare) out.write(first, count, spare, kernels);
  }
}

}  // namespace samelight
