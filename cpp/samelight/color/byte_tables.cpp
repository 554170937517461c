#include "samelight/color/byte_tables.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace samelight {
namespace {

// Curves keep the channels apart, so what they do to grey says it all. Returns red, then green,
// then blue for `count` greys from the level `first`, in steps of `step` levels.
std::vector<std::uint8_t> responses(std::span<const Stage> curves, int first, float step, int count,
                                    const Kernels& kernels) {
  std::vector<float> grays(3 * count);
  for (int i = 0; i < 3 * count; ++i)
    grays[i] = (float(first) + step * float(i / 3)) * (1 / 255.0f);
  apply_correction<float>(curves, {grays.data(), count, 1, 3}, grays.data(), kernels);
  std::vector<std::uint8_t> levels(grays.size());
  for (int i = 0; i < 3 * count; ++i)
    levels[i % 3 * count + i / 3] = to_sample<std::uint8_t>(grays[i]);
  return levels;
}

void apply_curves(std::span<const Stage> curves, const std::uint8_t* in, std::uint8_t* out,
                  std::ptrdiff_t pixels, const Kernels& kernels) {
  const auto levels = responses(curves, 0, 1, 256, kernels);
  ByteTables tables;
  std::memcpy(&tables, levels.data(), sizeof(tables));
  kernels.look_up_rgb8(tables, in, out, pixels);
}

// Saturation is linear, so each channel's level adds a known amount to all three results. Those lie
// side by side in one word, in fixed point, and the curves are looked up to a 16th of a level.
void apply_saturated(float factor, std::span<const Stage> curves, const std::uint8_t* in,
                     std::uint8_t* out, std::ptrdiff_t pixels, const Kernels& kernels) {
  constexpr int kFieldBits = 21, kFractionBits = 11, kStepBits = 4;
  constexpr int kDropped = kFractionBits - kStepBits,
                kIndexMask = (1 << (kFieldBits - kDropped)) - 1;
  const int margin = 2 + int(255 * std::max(factor - 1, 0.0f));
  const auto levels =
      responses(curves, -margin, 1.0f / (1 << kStepBits), (256 + 2 * margin) << kStepBits, kernels);
  std::int64_t words[3][256] = {};
  for (int from = 0; from < 3; ++from) {
    for (int to = 0; to < 3; ++to) {
      const double share =
          (1 - factor) * luma(from == 0, from == 1, from == 2) + factor * (from == to);
      const double start = from == to ? margin + 0.5 / (1 << kStepBits) : 0;
      for (int level = 0; level < 256; ++level) {
        words[from][level] += std::llrint((start + share * level) * (1 << kFractionBits)) *
                              (std::int64_t{1} << (kFieldBits * to));
      }
    }
  }
  const std::uint8_t* tables[3];
  for (int c = 0; c < 3; ++c) tables[c] = &levels[c * levels.size() / 3];
  for (std::ptrdiff_t i = 0; i < 3 * pixels; i += 3) {
    const std::int64_t word = words[0][in[i]] + words[1][in[i + 1]] + words[2][in[i + 2]];
    for (int c = 0; c < 3; ++c) {
      out[i + c] = tables[c][word >> (kFieldBits * c + kDropped) & kIndexMask];
    }
  }
}

}  // namespace

bool apply_as_tables(std::span<const Stage> stages, const std::uint8_t* in, std::uint8_t* out,
                     std::ptrdiff_t pixels, const Kernels& kernels) {
  const auto* saturation = stages.empty() ? nullptr : std::get_if<SaturationStage>(&stages.front());
  const auto curves = stages.subspan(saturation ? 1 : 0);
  const auto is_curves = [](const Stage& stage) {
    return std::holds_alternative<CurvesStage>(stage);
  };
  if (!std::ranges::all_of(curves, is_curves)) return false;
  if (!saturation) {
    apply_curves(curves, in, out, pixels, kernels);
    return true;
  }
  // The fields have room for no more, and a few pixels are not worth the table.
  if (!(saturation->factor >= 0 && saturation->factor <= 2) || pixels < 1 << 16) return false;
  apply_saturated(saturation->factor, curves, in, out, pixels, kernels);
  return true;
}

}  // namespace samelight
