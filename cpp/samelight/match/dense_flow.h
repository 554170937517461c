// A correspondence at every pixel of the full-size photo, from the warps of the grid.
#pragma once

#include "samelight/match/matcher.h"

namespace samelight {

// Source pixel (x, y) shows what the target shows at (x, y) + flow. Without a match, the flow is
// NaN and the confidence zero. Both outputs are as large as the source.
void render_flow(const PreparedPhoto& source, const PreparedPhoto& target,
                 const Correspondence& found, std::array<std::ptrdiff_t, 2> target_size,
                 ImageView<float> flow, ImageView<float> confidence);

}  // namespace samelight
