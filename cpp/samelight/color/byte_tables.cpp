#include "samelight/color/byte_tables.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "samelight/image/stretches.h"

namespace samelight {
namespace {

using Input = StridedView<const std::uint8_t>;
using Output = StridedView<std::uint8_t>;

float value_at(int first, float step, int entry) {
  return (float(first) + step * float(entry)) * (1 / 255.0f);
}

// Curves keep the channels apart, so what they do to grey says it all. Returns red, then green,
// then blue for `count` greys from the level `first`, in steps of `step` levels.
std::vector<std::uint8_t> responses(std::span<const Stage> curves, int first, float step, int count,
                                    const Kernels& kernels) {
  std::vector<float> grays(count), colors(3 * count);
  for (int i = 0; i < count; ++i) grays[i] = value_at(first, step, i);
  apply_correction<float>(curves, {{grays.data(), 1, 0}, count, count, 1, 3},
                          {{colors.data(), 1, count}, count, count, 1, 3}, kernels);
  std::vector<std::uint8_t> levels(colors.size());
  std::ranges::transform(colors, levels.begin(),
                         [](float value) { return to_sample<std::uint8_t>(value); });
  return levels;
}

void apply_curves(std::span<const Stage> curves, Input in, Output out, const Kernels& kernels) {
  const auto levels = responses(curves, 0, 1, 256, kernels);
  ByteTables tables;
  std::memcpy(&tables, levels.data(), sizeof(tables));
  map_pixels(in, out, kernels, [&](auto* from, auto* to, auto, std::ptrdiff_t count) {
    color_kernels(kernels).look_up_rgb8(tables, from, to, count);
  });
}

// Saturation is linear, so each channel's level adds a known amount to all three results. Those lie
// side by side in one word, in fixed point, and the curves are looked up to a 16th of a level.
void apply_saturated(float factor, std::span<const Stage> curves, Input in, Output out,
                     const Kernels& kernels) {
  // Each of a word's three fields has 10 bits for whole levels, and 11 for their fractions. A
  // field's top 14 bits index the curves' table, so `kDropped` bits of the fraction go unused.
  constexpr int kFieldBits = 21, kFractionBits = 11, kStepBits = 4;
  constexpr int kDropped = kFractionBits - kStepBits,
                kIndexMask = (1 << (kFieldBits - kDropped)) - 1;
  constexpr float kStep = 1.0f / (1 << kStepBits);
  // Saturation can push a channel this many levels past either end. Fields start at the margin, so
  // that no sum is negative and borrows from its neighbour.
  const int margin = 2 + int(255 * std::max(factor - 1, 0.0f));
  const int entries = (256 + 2 * margin) << kStepBits;
  // words[from][level] is what that level of that channel adds to red, green and blue.
  std::int64_t words[3][256] = {};
  for (int from = 0; from < 3; ++from) {
    for (int to = 0; to < 3; ++to) {
      const double share =
          (1 - factor) * luma(from == 0, from == 1, from == 2) + factor * (from == to);
      // The margin, and half a step for rounding, go into each field once.
      const double start = from == to ? margin + 0.5 / (1 << kStepBits) : 0;
      for (int level = 0; level < 256; ++level) {
        words[from][level] += std::llrint((start + share * level) * (1 << kFractionBits)) *
                              (std::int64_t{1} << (kFieldBits * to));
      }
    }
  }
  const auto for_each_entry = [&](const std::uint8_t* source, std::ptrdiff_t pixels, auto use) {
    for (std::ptrdiff_t i = 0, end = 3 * pixels; i < end; i += 3) {
      const std::int64_t word =
          words[0][source[i]] + words[1][source[i + 1]] + words[2][source[i + 2]];
      for (int c = 0; c < 3; ++c) use(i, c, int(word >> (kFieldBits * c + kDropped) & kIndexMask));
    }
  };

  // Few pixels are not worth the whole table. Just their entries are computed, to the same bits.
  if (in.size() < entries) {
    return map_pixels(in, out, kernels, [&](auto* from, auto* to, auto, std::ptrdiff_t count) {
      std::vector<float> values(3 * count);
      for_each_entry(from, count, [&](std::ptrdiff_t i, int c, int entry) {
        values[i + c] = value_at(-margin, kStep, entry);
      });
      correct_list(curves, values, 3, kernels);
      std::ranges::transform(values, to, to_sample<std::uint8_t>);
    });
  }
  const auto levels = responses(curves, -margin, kStep, entries, kernels);
  const std::array tables{&levels[0], &levels[entries], &levels[2 * entries]};
  map_pixels(in, out, kernels, [&](auto* from, auto* to, auto, std::ptrdiff_t count) {
    // The pointers are copies, which no store of a byte can alias.
    for_each_entry(from, count, [tables, to](std::ptrdiff_t i, int c, int entry) {
      to[i + c] = tables[c][entry];
    });
  });
}

}  // namespace

bool apply_as_tables(std::span<const Stage> stages, Input in, Output out, const Kernels& kernels) {
  const auto* saturation = stages.empty() ? nullptr : std::get_if<SaturationStage>(&stages.front());
  const auto curves = stages.subspan(saturation ? 1 : 0);
  const auto is_curves = [](const Stage& stage) {
    return std::holds_alternative<CurvesStage>(stage) ||
           std::holds_alternative<ToneTablesStage>(stage);
  };
  if (!std::ranges::all_of(curves, is_curves)) return false;
  if (!saturation) {
    apply_curves(curves, in, out, kernels);
    return true;
  }
  // The fields have room for no more.
  if (!(saturation->factor >= 0 && saturation->factor <= 2)) return false;
  apply_saturated(saturation->factor, curves, in, out, kernels);
  return true;
}

}  // namespace samelight
