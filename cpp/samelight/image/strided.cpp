#include "samelight/image/strided.h"

#include "samelight/image/stretches.h"

namespace samelight {

template <class Sample>
bool all_finite(StridedView<const Sample> image, const Kernels& kernels) {
  alignas(64) Sample spare[4 * kStretchLength<Sample>];
  for (std::ptrdiff_t first = 0; first < image.size(); first += kStretchLength<Sample>) {
    const int count = int(std::min<std::ptrdiff_t>(kStretchLength<Sample>, image.size() - first));
    const Sample* pixels = image.read(first, count, spare, kernels);
    if (!kernels.on<Sample>().all_finite(pixels, count * image.channels)) return false;
  }
  return true;
}

#define SAMELIGHT_INSTANTIATE(Sample) \
  template bool all_finite(StridedView<const Sample>, const Kernels&)
SAMELIGHT_FOR_EACH_SAMPLE(SAMELIGHT_INSTANTIATE);

}  // namespace samelight
