// A second PatchMatch, on colour. Skin, fur and clothes bend too much for their texture to
// correlate, but once the photos' colours are roughly aligned, patches of them look alike (as in
// NRDC). It searches only where both photos seem to show a subject that moved.
// Like flat areas, it is never evidence of a link.
#pragma once

#include "samelight/match/verify/color_map.h"

namespace samelight {

// Adds to `matches`. `opposite` tells which parts of the target are spoken for.
void match_color_patches(const PreparedPhoto& source, const PreparedPhoto& target,
                         const ColorMap& map, const MatchField& opposite, int sweeps,
                         MatchField& matches);

}  // namespace samelight
