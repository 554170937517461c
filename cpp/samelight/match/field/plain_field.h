// PatchMatch as first published (Barnes et al. 2009): for every square patch of one image, a patch
// of the other with a small sum of squared differences. Patches only shift; see patch_field.h for
// the matcher's own, which also turn, grow and change colour.
#pragma once

#include "samelight/image/plane.h"

namespace samelight {

struct PlainFieldOptions {
  int patch_size = 7;
  int sweeps = 5;
  std::uint32_t seed = 0;
};

// The top left corner of the other image's patch.
struct Neighbour {
  std::int32_t x, y, distance;
};

// `field` has a place for each patch of `a`, row by row. The images have the same channels.
void find_plain_field(ImageView<const std::uint8_t> a, ImageView<const std::uint8_t> b,
                      const PlainFieldOptions& options, Neighbour* field);

}  // namespace samelight
