// Where a subject that moved is likely to be: in holes of the match that the background's motion
// says should be visible, and in colours that both photos' holes have but their matches lack.
#pragma once

#include "samelight/match/verify/color_map.h"

namespace samelight {

// Colours are compared at 113 x 84, where a node's cell is 2 x 2 pixels.
constexpr int kSubjectLevel = kFineLevel + 2;
constexpr int kSubjectShrink = 2;  // from the fine level
constexpr int kCellSide = kGridStep / kSubjectShrink;
// Where the first node's cell starts, to within half a pixel.
constexpr int kFirstCell = (kFirstCentre - kGridStep / 2) / kSubjectShrink;

// For each pixel of that level in one photo.
struct Holes {
  Holes(const PreparedPhoto& photo, MatchField matches, const PreparedPhoto& other);

  // How surely it is a hole and not merely out of the other's frame. Zero if matched or ignored.
  Plane<float> certainty;
  Plane<std::uint8_t> is_matched;
};

// Likelihoods from 0 to 1, for each pixel of that level.
struct SubjectMaps {
  Plane<float> source, target;
};

SubjectMaps find_subjects(const PreparedPhoto& source, const PreparedPhoto& target,
                          const ColorMap& map, const Holes& of_source, const Holes& of_target);

}  // namespace samelight
