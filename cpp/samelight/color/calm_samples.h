// Alignment is never exact, and an edge that has moved would pass for a change of colour.
#pragma once

#include <span>
#include <vector>

namespace samelight {

// The indices, ascending, of that share of the samples in each band of tones whose surroundings
// vary least. Each sample has six `colors`: those of both photos, with white at 1.
std::vector<int> calmest(std::span<const double> colors, std::span<const double> roughness,
                         double share);

}  // namespace samelight
