// A rough map from one photo's colours to another's, good enough to compare them by: in each
// channel, straight lines through the quantiles of the matched cells.
#pragma once

#include "samelight/match/verify/cells.h"

namespace samelight {

class ColorMap {
 public:
  // `matched` must not be empty.
  explicit ColorMap(std::span<const CellPair> matched);

  std::uint8_t operator()(int channel, int level) const { return table_[channel][level]; }

  // The mean absolute difference after mapping, on 0..255.
  float error(const Rgb& source, const Rgb& target) const;

  // The error that the same content may show: twice the matched cells' median, within limits.
  float tolerance() const { return tolerance_; }

 private:
  std::uint8_t table_[3][256];
  float tolerance_;
};

}  // namespace samelight
