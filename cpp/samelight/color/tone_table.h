// Curves as tables, for shapes that a spline cannot hold: a clipped end, or a step at each level.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "samelight/image/plane.h"

namespace samelight {

// Straight between evenly spaced knots, of which there are two or more.
struct ToneTable {
  float first, last;  // the inputs at the end knots
  std::vector<float> values;

  int segments() const { return int(values.size()) - 1; }
  float input(int knot) const { return first + (last - first) * float(knot) / float(segments()); }

  // Beyond its ends it goes on at its mean slope. `out` may be `in`.
  void evaluate(const float* in, float* out, int count) const {
    constexpr int kBatch = 64;
    const float end = float(segments()), scale = end / (last - first);
    const float rise = (values.back() - values.front()) / end;
    for (; count > 0; count -= kBatch, in += kBatch, out += kBatch) {
      // Only the look-ups cannot be vectorised, so they have a loop of their own.
      const int size = std::min(count, kBatch);
      int left[kBatch];
      float fraction[kBatch], beyond[kBatch], ends[kBatch][2];
      for (int i = 0; i < size; ++i) {
        const float position = (in[i] - first) * scale, inside = confine(position, 0.0f, end);
        left[i] = int(confine(position, 0.0f, end - 1));
        fraction[i] = inside - float(left[i]);
        beyond[i] = (position - inside) * rise;
      }
      for (int i = 0; i < size; ++i) std::memcpy(ends[i], &values[left[i]], sizeof(ends[i]));
      for (int i = 0; i < size; ++i) {
        out[i] = ends[i][0] + fraction[i] * (ends[i][1] - ends[i][0]) + beyond[i];
      }
    }
  }
};

struct ToneTablesStage {
  std::array<ToneTable, 3> channels;
};

}  // namespace samelight
