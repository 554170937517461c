// A quick guess at where a close-up lies in a wide shot: the matcher's coarse step, in one
// direction and from upright seeds. It takes a fraction of a rejection's time, and proves nothing.
#pragma once

#include "samelight/match/features/prepared_photo.h"

namespace samelight {

struct Sighting {
  float score = 0;  // of the best region; see verify/regions.h
  Point place{};    // of its middle in the wide shot, from 0 to 1
};

// `close_up` was prepared at half the working size, so that its keypoints are all of coarse scales.
Sighting locate_close_up(const PreparedPhoto& close_up, const PreparedPhoto& wide,
                         const Kernels& kernels);

}  // namespace samelight
