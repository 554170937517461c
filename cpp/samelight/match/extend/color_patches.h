// A second PatchMatch, on colour. Skin, fur and clothes bend too much for their texture to
// correlate, but once the photos' colours are roughly aligned, patches of them look alike (as in
// NRDC). It searches only where both photos seem to show a subject that moved.
// Like flat areas, it is never evidence of a link.
#pragma once

#include "samelight/match/extend/subjects.h"

namespace samelight {

struct SubjectSearch {
  int sweeps;
  int step;  // it takes every so many nodes, each way
};

// Adds to `matches` and to their `cells`.
void match_color_patches(const PreparedPhoto& source, const PreparedPhoto& target,
                         const ColorMap& map, const SubjectMaps& subjects, SubjectSearch search,
                         MatchField& matches, std::vector<CellPair>& cells);

}  // namespace samelight
