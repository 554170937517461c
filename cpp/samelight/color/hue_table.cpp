#include "samelight/color/hue_table.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace samelight {
namespace {

constexpr float kLeastChroma = 1e-12f;  // grey has no hue, and any will do

// Where each pixel of a run lies along one axis: in which cell, and how far through it.
struct Axis {
  int cell[PixelRun::kLength];
  float fraction[PixelRun::kLength];

  void place(int i, float position, int cells) {
    const float scaled = confine(position, 0.0f, 1.0f) * float(cells);
    cell[i] = std::min(int(scaled), cells - 1);
    fraction[i] = scaled - float(cell[i]);
  }
};

using Shift = Eigen::Array4f;

Shift mix(const Shift& from, const Shift& to, float share) { return from + share * (to - from); }

}  // namespace

void apply_hue_table(const HueTableStage& table, PixelRun& run) {
  auto& [red, green, blue] = run.channels;
  float chromas[PixelRun::kLength];
  Axis hue, chroma, level;
  // Apart from the look-ups, so that the compiler can take several pixels at a time.
  for (int i = 0; i < PixelRun::kLength; ++i) {
    const float r = red[i], g = green[i], b = blue[i];
    const float most = std::max(r, std::max(g, b)), least = std::min(r, std::min(g, b));
    chromas[i] = most - least;
    // The way round the hexagon from red, which is the same through yellow as through magenta.
    const float sixths = 1 + ((g - r) + (b - least)) / std::max(chromas[i], kLeastChroma);
    hue.place(i, 0.5f + std::copysign(0.5f - sixths / 6, b - g), table.hues);
    chroma.place(i, std::sqrt(chromas[i]), table.chromas - 1);
    level.place(i, luma(r, g, b), table.levels - 1);
  }
  const int per_hue = table.chromas * table.levels;
  for (int i = 0; i < PixelRun::kLength; ++i) {
    const auto along_levels = [&](const Rgba* node) {
      return mix(Shift::Map(node[0].data()), Shift::Map(node[1].data()), level.fraction[i]);
    };
    const auto within_hue = [&](int index) {
      const Rgba* node =
          &table.shifts[index * per_hue + chroma.cell[i] * table.levels + level.cell[i]];
      return mix(along_levels(node), along_levels(node + table.levels), chroma.fraction[i]);
    };
    const int next = hue.cell[i] + 1 < table.hues ? hue.cell[i] + 1 : 0;
    const Shift shift =
        chromas[i] * mix(within_hue(hue.cell[i]), within_hue(next), hue.fraction[i]);
    for (int c = 0; c < 3; ++c) run.channels[c][i] += shift[c];
  }
}

}  // namespace samelight
