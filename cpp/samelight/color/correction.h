// A photo's correction: stages applied in order, in floating point, with one rounding at the end.
#pragma once

#include <variant>

#include "samelight/color/gain_field.h"
#include "samelight/color/hue_table.h"
#include "samelight/color/spline.h"
#include "samelight/image/plane.h"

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

using Stage = std::variant<CurvesStage, SaturationStage, TableStage, MatrixStage, GainFieldStage,
                           HueTableStage>;

template <class Sample>
Sample to_sample(float value) {
  if constexpr (std::is_floating_point_v<Sample>) return value;
  return Sample(confine(value * kWhite<Sample> + 0.5f, 0.0f, kWhite<Sample>));
}

// Integer samples are rounded and clamped; floats are neither. Alpha is copied. A grey pixel is
// corrected as the colour that it is, and the result's luma kept. `out` may be `in`.
template <class Sample>
void apply_correction(std::span<const Stage> stages, ImageView<const Sample> in, Sample* out,
                      const Kernels& kernels, const Placement& placement = {});

}  // namespace samelight
