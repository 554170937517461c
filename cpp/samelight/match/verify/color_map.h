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

  // From 0 to 1: whether only the camera differed, so that the map explains all but the noise. It
  // is gradual, so that a slight change to a photo changes its samples only slightly.
  float sameness_of_light() const {
    constexpr float kSurely = 4.2f, kNot = 5.8f;  // levels
    return confine((kNot - tolerance_) / (kNot - kSurely), 0.0f, 1.0f);
  }

 private:
  std::uint8_t table_[3][256];
  float tolerance_;
};

}  // namespace samelight
