#include "samelight/color/color_pair.h"

#include "samelight/image/plane.h"
#include "samelight/simd/vectorised.h"

namespace samelight {

LinkLevels::LinkLevels(std::span<const ColorPair> colors) : levels_(colors.size(), 8) {
  for (int i = 0; i < std::ssize(colors); ++i) {
    for (int c = 0; c < 3; ++c) {
      levels_(i, c) = colors[i].a[c];
      levels_(i, 4 + c) = colors[i].b[c];
    }
  }
  for (const int first : {0, 4}) {
    auto side = levels_.middleCols<4>(first);
    for (int i = 0; i < std::ssize(colors); ++i)
      side(i, kLumaChannel) = luma(side(i, 0), side(i, 1), side(i, 2));
  }
}

ChannelPairs LinkLevels::channel(int channel, std::array<double, 2> saturations) const {
  const std::ptrdiff_t count = levels_.rows();
  ChannelPairs pairs(count);
  const auto column = [&](int index) { return levels_.data() + index * count; };
  const float *a = column(channel), *gray_a = column(kLumaChannel);
  const float *b = column(4 + channel), *gray_b = column(4 + kLumaChannel);
  double *middles = pairs.middles.data(), *differences = pairs.differences.data();
  double* bounds = pairs.bounds.data();
  const int clipped_in_both = vectorised(best_kernels(), [=]() SAMELIGHT_INLINED {
    int found = 0;
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      const double first = gray_a[i] + saturations[0] * (a[i] - gray_a[i]);
      const double second = gray_b[i] + saturations[1] * (b[i] - gray_b[i]);
      middles[i] = (first + second) * (0.5 / 255);
      differences[i] = (second - first) * (1.0 / 255);
      bounds[i] = clipping_of(b[i]) - clipping_of(a[i]);
      found += (clipping_of(a[i]) & clipping_of(b[i])) & 1;
    }
    return found;
  });
  if (!clipped_in_both) return pairs;
  for (Eigen::ArrayXd* values : {&pairs.middles, &pairs.differences, &pairs.bounds}) {
    std::ptrdiff_t kept = 0;
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      (*values)[kept] = (*values)[i];
      kept += !(clipping_of(a[i]) & clipping_of(b[i]));
    }
    values->conservativeResize(kept);
  }
  return pairs;
}

}  // namespace samelight
