// Watermarks, captions and date stamps: content that keeps its place in the frame, measured from a
// corner or the centre, while the picture behind it changes. A scene seen from a tripod keeps its
// place too, but then so does most of the picture.
#pragma once

#include "samelight/match/verify/regions.h"

namespace samelight {

// Marks the nodes of the fine grid that lie on an overlay as ignored. False if there are none.
bool ignore_overlays(const PreparedPhoto& source, const PreparedPhoto& target,
                     const Regions& regions, const Kernels& kernels, MatchField& matches);

}  // namespace samelight
