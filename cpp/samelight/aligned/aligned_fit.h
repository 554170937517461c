// The saturation, and then the curves, that take one image to another of the same view.
// Iteratively reweighted least squares on ranked samples, with one weight for each cell. Stiff
// curves through the cells' medians find what has changed. Supple ones then follow all the rest.
#pragma once

#include "samelight/aligned/cells.h"
#include "samelight/color/tone_table.h"

namespace samelight {

struct AlignedFit {
  float saturation = 1;
  std::array<ToneTable, 3> curves;  // they never fall, and have the same knots
};

// Some cell must be usable.
AlignedFit fit_aligned(const Cells& cells);

}  // namespace samelight
