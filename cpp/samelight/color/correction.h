// A photo's correction: stages applied in order, in floating point, with one rounding at the end.
#pragma once

#include <functional>
#include <variant>

#include "samelight/color/gain_field.h"
#include "samelight/color/hue_table.h"
#include "samelight/color/spline.h"
#include "samelight/color/tone_table.h"
#include "samelight/image/strided.h"

namespace samelight {

struct CurvesStage {
  std::array<SplinePieces, 3> channels;
};

// Scales each colour's distance from the grey of its luma.
struct SaturationStage {
  float factor;
};

// size³ colours on an even grid over 0..1, red varying fastest, interpolated in tetrahedra.
// Beyond the grid a colour keeps its distance from it, so that nothing is clipped.
struct TableStage {
  int size;
  std::vector<Rgba> nodes;  // the fourth value is padding
};

// Mixes the channels in linear light.
struct MatrixStage {
  LinearMatrix matrix;
};

// A profile's transfer curve, which may be too steep at black for a spline. Each channel's knots
// are evenly spaced in the square root of its value. Beyond 0..1 it continues with a slope of 1.
struct TransferStage {
  std::array<std::vector<float>, 3> channels;
};

using Stage = std::variant<CurvesStage, SaturationStage, TableStage, MatrixStage, GainFieldStage,
                           HueTableStage, TransferStage, ToneTablesStage>;

// Integer samples are rounded and clamped; floats are not clamped. Alpha is copied, and so is any
// pixel that is not finite. A grey pixel is corrected as the colour that it is, and the result's
// luma kept. The images have one shape, and are the same or do not overlap.
template <class Sample>
void apply_correction(std::span<const Stage> stages, StridedView<const Sample> in,
                      StridedView<Sample> out, const Kernels& kernels,
                      const Placement& placement = {});

// What map_pixels calls: corrects `count` interleaved pixels, from the image's number `first` on.
template <class Sample>
using PixelMap =
    std::function<void(const Sample* from, Sample* to, std::ptrdiff_t first, std::ptrdiff_t count)>;

// For an image of this width and so many channels. The other arguments must outlive it.
template <class Sample>
PixelMap<Sample> correction_map(std::span<const Stage> stages, std::ptrdiff_t width, int channels,
                                const Kernels& kernels, const Placement& placement);

// On a list of interleaved pixels that have no place, where they lie.
template <class Sample>
void correct_list(std::span<const Stage> stages, std::vector<Sample>& samples, int channels,
                  const Kernels& kernels) {
  const std::ptrdiff_t count = std::ssize(samples) / channels;
  apply_correction(stages, StridedView<const Sample>::of({samples.data(), count, 1, channels}),
                   StridedView<Sample>::of({samples.data(), count, 1, channels}), kernels);
}

}  // namespace samelight
