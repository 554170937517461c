// GainFieldRenderer in fixed point, for gains between 0 and 2 and pixels that form an image.
#pragma once

#include <Eigen/Core>

#include "samelight/color/gain_field.h"

namespace samelight {

class FixedGainField {
 public:
  FixedGainField(const GainFieldStage& field, const Placement& placement, std::ptrdiff_t width,
                 const FixedKernels& kernels);

  void operator()(FixedRun& run, std::ptrdiff_t first, int count);

 private:
  Eigen::ArrayXf terms_at(int row) const;
  void move_to_row(std::ptrdiff_t y);

  const GainFieldStage& field_;
  const Placement placement_;
  const FixedKernels& kernels_;
  const int channels_, steps_;
  // The terms of every FixedCell: unrounded at a row of nodes, and for the row of pixels `y_`.
  int row_ = -1;
  Eigen::ArrayXf above_, rise_;
  std::ptrdiff_t y_ = -1;
  std::vector<std::int16_t> terms_;
  const PixelColumns columns_;
  std::vector<std::int16_t> across_;
};

}  // namespace samelight
