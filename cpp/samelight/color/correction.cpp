#include "samelight/color/correction.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "samelight/color/byte_tables.h"
#include "samelight/color/kernels/octave_cubics.h"
#include "samelight/image/stretches.h"

namespace samelight {
namespace {

// A stage made ready for one image. It acts on a run of `count` pixels from number `first` on.
using Step = std::function<void(PixelRun& run, std::ptrdiff_t first, int count)>;

struct MakeStep {
  const ColorKernels& kernels;
  const Placement& placement;
  std::ptrdiff_t width;
  bool is_from_bytes, is_to_bytes;  // whether 8-bit colours come just before it, or just after

  Step operator()(const CurvesStage& stage) const {
    return [&, &kernels = kernels](PixelRun& run, auto...) {
      for (int c = 0; c < 3; ++c) kernels.apply_spline(stage.channels[c], run.channels[c]);
    };
  }
  Step operator()(const ToneTablesStage& stage) const {
    return [&](PixelRun& run, std::ptrdiff_t, int count) {
      for (int c = 0; c < 3; ++c)
        stage.channels[c].evaluate(run.channels[c], run.channels[c], count);
    };
  }
  Step operator()(const SaturationStage& stage) const {
    return [&, &kernels = kernels](PixelRun& run, auto...) { kernels.saturate(run, stage.factor); };
  }
  Step operator()(const TableStage& stage) const {
    return [&, &kernels = kernels](PixelRun& run, auto...) {
      kernels.apply_table(stage.nodes[0].data(), stage.size, run);
    };
  }
  Step operator()(const MatrixStage& stage) const {
    const auto apply = is_from_bytes && greatest_result(stage.matrix) < kMostLinear
                           ? kernels.apply_matrix_from_bytes
                       : is_to_bytes ? kernels.apply_matrix_to_bytes
                                     : kernels.apply_matrix;
    return [&, apply](PixelRun& run, auto...) { apply(stage.matrix, run); };
  }
  Step operator()(const GainFieldStage& stage) const {
    return GainFieldRenderer(stage, placement, width, kernels);
  }
  Step operator()(const HueTableStage& stage) const {
    return [&](PixelRun& run, auto...) { apply_hue_table(stage, run); };
  }
  Step operator()(const TransferStage& stage) const {
    return [&, &kernels = kernels](PixelRun& run, auto...) {
      for (int c = 0; c < 3; ++c) kernels.apply_transfer(stage.channels[c], run.channels[c]);
    };
  }
};

// `count` interleaved pixels, from the image's pixel number `first` on.
template <class Sample>
void apply_to_run(std::span<const Step> steps, const Sample* in, Sample* out, int channels,
                  std::ptrdiff_t first, int count, const SampleKernels<Sample>& samples,
                  const Kernels& kernels) {
  const auto apply = [&](const Sample* from, Sample* to) {
    PixelRun run;
    samples.read(from, channels, run);
    for (const Step& step : steps) step(run, first, count);
    samples.write(run, from, channels, to);
  };
  const bool is_finite = std::is_integral_v<Sample> || all_finite(in, count * channels, kernels);
  if (is_finite && count == PixelRun::kLength) return apply(in, out);

  Sample padded[4 * PixelRun::kLength] = {};
  std::copy_n(in, count * channels, padded);
  apply(padded, padded);
  for (int i = 0; i < count * channels; i += channels) {
    const bool has_data = is_finite || all_finite(in + i, channels, kernels);
    for (int c = i; c < i + channels; ++c) out[c] = has_data ? padded[c] : in[c];
  }
}

// A grey image with more pixels than levels is quicker to look up, with the same result.
template <class Sample>
bool apply_by_level(std::span<const Stage> stages, StridedView<const Sample> in,
                    StridedView<Sample> out, const Kernels& kernels) {
  constexpr int kLevels = 1 << 8 * sizeof(Sample);
  const auto depends_on_place = [](const Stage& stage) {
    return std::holds_alternative<GainFieldStage>(stage);
  };
  if (in.size() <= kLevels || std::ranges::any_of(stages, depends_on_place)) return false;
  std::vector<Sample> levels(kLevels);
  std::iota(levels.begin(), levels.end(), Sample{0});
  correct_list(stages, levels, 1, kernels);
  map_pixels(in, out, kernels, [&](const Sample* from, Sample* to, auto, std::ptrdiff_t count) {
    std::transform(from, from + count, to, [table = levels.data()](Sample s) { return table[s]; });
  });
  return true;
}

}  // namespace

template <class Sample>
PixelMap<Sample> correction_map(std::span<const Stage> stages, std::ptrdiff_t width, int channels,
                                const Kernels& kernels, const Placement& placement) {
  const ColorKernels& color = color_kernels(kernels);
  const bool are_bytes = std::is_same_v<Sample, std::uint8_t> && channels >= 3;
  std::vector<Step> steps;
  for (const Stage& stage : stages) {
    const MakeStep make_step{color, placement, width, are_bytes && &stage == &stages.front(),
                             are_bytes && &stage == &stages.back()};
    steps.push_back(std::visit(make_step, stage));
  }
  return [&color, &kernels, channels, steps = std::move(steps)](
             const Sample* from, Sample* to, std::ptrdiff_t first, std::ptrdiff_t count) {
    for (std::ptrdiff_t done = 0; done < count; done += PixelRun::kLength) {
      const int length = int(std::min<std::ptrdiff_t>(PixelRun::kLength, count - done));
      apply_to_run<Sample>(steps, from + done * channels, to + done * channels, channels,
                           first + done, length, color.on<Sample>(), kernels);
    }
  };
}

template <class Sample>
void apply_correction(std::span<const Stage> stages, StridedView<const Sample> in,
                      StridedView<Sample> out, const Kernels& kernels, const Placement& placement) {
  if constexpr (std::is_same_v<Sample, std::uint8_t>) {
    if (in.channels == 3 && apply_as_tables(stages, in, out, kernels)) return;
  }
  if constexpr (std::is_integral_v<Sample>) {
    if (in.channels == 1 && apply_by_level(stages, in, out, kernels)) return;
  }
  map_pixels(in, out, kernels,
             correction_map<Sample>(stages, in.width, in.channels, kernels, placement));
}

#define SAMELIGHT_INSTANTIATE(Sample)                                                   \
  template PixelMap<Sample> correction_map(std::span<const Stage>, std::ptrdiff_t, int, \
                                           const Kernels&, const Placement&);           \
  template void apply_correction(std::span<const Stage>, StridedView<const Sample>,     \
                                 StridedView<Sample>, const Kernels&, const Placement&)
SAMELIGHT_FOR_EACH_SAMPLE(SAMELIGHT_INSTANTIATE);

}  // namespace samelight
