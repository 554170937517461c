#include "samelight/color/field_samples.h"

#include "samelight/color/ranks.h"
#include "samelight/image/plane.h"
#include "samelight/image/samples.h"

namespace samelight {
namespace {

// A sample is a mismatch if it differs from its link's median by this logarithm, about a stop.
// Levels are first raised a little, so that noise in the shadows does not count.
constexpr double kOutlier = 0.3, kDark = 25.5;

using Colors = Eigen::Array<double, Eigen::Dynamic, 3>;

Eigen::ArrayXd lumas_of(const Colors& colors) {
  return luma_in<double>(colors.col(0), colors.col(1), colors.col(2));
}

void saturate(Colors& colors, double factor) {
  if (factor != 1) colors = (factor * colors).colwise() + ((1 - factor) * lumas_of(colors)).eval();
}

void correct(Colors& colors, const BeforeField& photo, double offset) {
  Colors tones = colors * (1.0 / 255);
  saturate(tones, photo.first_saturation);
  for (int c = 0; c < 3; ++c)
    photo.curves[c].evaluate(std::span(&tones(0, c), tones.rows()), &colors(0, c));
  saturate(colors, photo.last_saturation);
  colors = colors.max(0) + offset;
}

double geometric_median(const Eigen::ArrayXd& values) {
  const auto at = [&](std::size_t rank) {
    Eigen::ArrayXd copy = values;
    return nth_smallest(std::span(copy.data(), copy.size()), rank);
  };
  return std::sqrt(at((values.size() - 1) / 2) * at(values.size() / 2));
}

}  // namespace

void make_field_samples(std::span<const ColorPair> colors, const PlacePair* places,
                        const BeforeField& a, const BeforeField& b, double weight, double offset,
                        FieldSample* samples) {
  const int count = int(colors.size());
  Colors sides[2] = {Colors(count, 3), Colors(count, 3)};
  for (int i = 0; i < count; ++i) {
    for (int c = 0; c < 3; ++c) {
      sides[0](i, c) = colors[i].a[c];
      sides[1](i, c) = colors[i].b[c];
    }
  }
  // Of the originals: mismatches may look alike once protection has compressed one side's tones.
  const Eigen::ArrayXd ratios = (lumas_of(sides[0]) + kDark) / (lumas_of(sides[1]) + kDark);
  const double median = geometric_median(ratios);
  const double least = median * std::exp(-kOutlier), most = median * std::exp(kOutlier);

  correct(sides[0], a, offset);
  correct(sides[1], b, offset);
  const Eigen::ArrayXd lumas[2] = {lumas_of(sides[0]), lumas_of(sides[1])};
  if (a.is_gray && b.is_gray) {
    for (int side = 0; side < 2; ++side) sides[side].colwise() = lumas[side];
  } else if (a.is_gray || b.is_gray) {
    const int gray = b.is_gray;
    sides[gray] = sides[1 - gray].colwise() * (lumas[gray] / lumas[1 - gray]);
  }
  const double share = weight / count;
  for (int i = 0; i < count; ++i) {
    for (int side = 0; side < 2; ++side) {
      for (int c = 0; c < 3; ++c) samples[i].colors[side][c] = float(sides[side](i, c));
      for (int k = 0; k < 2; ++k) samples[i].places[side][k] = from_sample(places[i][side][k]);
    }
    const bool counts = int{!is_near_white(colors[i])} & (ratios[i] > least) & (ratios[i] < most);
    // A difference in logarithms shows in proportion to the tone.
    samples[i].weight = float(counts * lumas[0][i] * lumas[1][i] * share);
  }
}

}  // namespace samelight
