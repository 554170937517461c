#include "samelight/color/byte_tables.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "samelight/image/stretches.h"
#include "samelight/simd/vectorised.h"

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

// After the saturation, the curves are looked up to a 16th of a level.
void apply_saturated(float factor, std::span<const Stage> curves, Input in, Output out,
                     const Kernels& kernels) {
  constexpr int kSteps = 16, kLength = PixelRun::kLength;
  constexpr float kStep = 1.0f / kSteps;
  // Saturation can push a channel this many levels past either end.
  const int margin = 2 + int(255 * std::max(factor - 1, 0.0f));
  const int entries = (256 + 2 * margin) * kSteps;
  const ColorKernels& color = color_kernels(kernels);
  const auto for_each_entry = [&](const std::uint8_t* source, std::ptrdiff_t pixels, auto use) {
    for (std::ptrdiff_t first = 0; first < pixels; first += kLength) {
      const int count = int(std::min<std::ptrdiff_t>(kLength, pixels - first));
      const std::uint8_t* from = source + 3 * first;
      std::uint8_t padded[3 * kLength];
      if (count < kLength) {
        std::fill(std::copy_n(from, 3 * count, padded), std::end(padded), std::uint8_t{0});
        from = padded;
      }
      PixelRun run;
      color.on<std::uint8_t>().read(from, 3, run);
      color.saturate(run, factor);
      alignas(64) std::uint32_t found[3][kLength];
      vectorised(kernels, [&, start = float(margin * kSteps) + 0.5f]() SAMELIGHT_INLINED {
        for (int c = 0; c < 3; ++c) {
          for (int i = 0; i < kLength; ++i)
            found[c][i] = int(run.channels[c][i] * (255 * kSteps) + start);
        }
      });
      for (int i = 0; i < count; ++i) {
        for (int c = 0; c < 3; ++c) use(3 * (first + i), c, found[c][i]);
      }
    }
  };

  // Few pixels are not worth the whole table. Just their entries are computed, to the same bits.
  if (in.size() < entries) {
    return map_pixels(in, out, kernels, [&](auto* from, auto* to, auto, std::ptrdiff_t count) {
      std::vector<float> values(3 * count);
      for_each_entry(from, count, [&](std::ptrdiff_t i, int c, unsigned entry) {
        values[i + c] = value_at(-margin, kStep, int(entry));
      });
      correct_list(curves, values, 3, kernels);
      std::ranges::transform(values, to, to_sample<std::uint8_t>);
    });
  }
  const auto levels = responses(curves, -margin, kStep, entries, kernels);
  const std::array tables{&levels[0], &levels[entries], &levels[2 * entries]};
  map_pixels(in, out, kernels, [&](auto* from, auto* to, auto, std::ptrdiff_t count) {
    // The pointers are copies, which no store of a byte can alias.
    for_each_entry(from, count, [tables, to](std::ptrdiff_t i, int c, unsigned entry) {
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
  // Beyond this the table would grow long.
  if (!(saturation->factor >= 0 && saturation->factor <= 2)) return false;
  apply_saturated(saturation->factor, curves, in, out, kernels);
  return true;
}

}  // namespace samelight
