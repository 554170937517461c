// Where a subject that moved is likely to be: in holes of the match that the background's motion
// says should be visible, and in colours that both photos' holes have but their matches lack.
#pragma once

#include "samelight/match/color_map.h"

namespace samelight {

// Colours are compared at 113 x 84, where a node's cell is 2 x 2 pixels.
constexpr int kSubjectLevel = 3;

// Likelihoods from 0 to 1, for each pixel of that level.
struct SubjectMaps {
  Plane<float> source, target;
};

SubjectMaps find_subjects(const PreparedPhoto& source, const PreparedPhoto& target,
                          const ColorMap& map, const WarpField& forward, const WarpField& backward);

}  // namespace samelight
