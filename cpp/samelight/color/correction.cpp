#include "samelight/color/correction.h"

#include <algorithm>
#include <functional>

#include "samelight/color/byte_tables.h"

namespace samelight {
namespace {

// A stage made ready for one image. It acts on a run of `count` pixels from number `first` on.
using Step = std::function<void(PixelRun& run, std::ptrdiff_t first, int count)>;

struct MakeStep {
  const Kernels& kernels;
  const Placement& placement;
  std::ptrdiff_t width;

  Step operator()(const CurvesStage& stage) const {
    return [&](PixelRun& run, auto...) {
      for (int c = 0; c < 3; ++c) kernels.apply_spline(stage.channels[c], run.channels[c]);
    };
  }
  Step operator()(const SaturationStage& stage) const {
    return [&](PixelRun& run, auto...) { kernels.saturate(run, stage.factor); };
  }
  Step operator()(const TableStage& stage) const {
    return [&](PixelRun& run, auto...) {
      kernels.apply_table(stage.nodes[0].data(), stage.size, run);
    };
  }
  Step operator()(const MatrixStage& stage) const {
    return [&](PixelRun& run, auto...) { kernels.apply_matrix(stage.matrix, run); };
  }
  Step operator()(const GainFieldStage& stage) const {
    return GainFieldRenderer(stage, placement, width, kernels);
  }
  Step operator()(const HueTableStage& stage) const {
    return [&](PixelRun& run, auto...) { apply_hue_table(stage, run); };
  }
};

template <int kChannels, class Sample>
void read_run(const Sample* in, int count, PixelRun& run) {
  for (int c = 0; c < 3; ++c) {
    const Sample* channel = in + (kChannels < 3 ? 0 : c);
    for (int i = 0; i < count; ++i) {
      run.channels[c][i] = float(channel[i * kChannels]) * (1 / kWhite<Sample>);
    }
  }
}

template <int kChannels, class Sample>
void write_run(const PixelRun& run, int count, const Sample* in, Sample* out) {
  const auto& [red, green, blue] = run.channels;
  for (int i = 0; i < count; ++i, in += kChannels, out += kChannels) {
    if constexpr (kChannels < 3) {
      out[0] = to_sample<Sample>(luma(red[i], green[i], blue[i]));
    } else {
      for (int c = 0; c < 3; ++c) out[c] = to_sample<Sample>(run.channels[c][i]);
    }
    if constexpr (kChannels % 2 == 0) out[kChannels - 1] = in[kChannels - 1];
  }
}

template <int kChannels, class Sample>
void apply_in_runs(std::span<const Step> steps, const Sample* in, Sample* out,
                   std::ptrdiff_t pixels, const Kernels& kernels) {
  PixelRun run{};
  for (std::ptrdiff_t done = 0; done < pixels; done += PixelRun::kLength) {
    const int count = int(std::min<std::ptrdiff_t>(PixelRun::kLength, pixels - done));
    const Sample* from = in + done * kChannels;
    Sample* to = out + done * kChannels;
    const auto apply_stages = [&] {
      for (const Step& step : steps) step(run, done, count);
    };
    if constexpr (kChannels == 3 && std::is_same_v<Sample, std::uint8_t>) {
      if (count == PixelRun::kLength) {
        kernels.read_rgb8(from, run);
        apply_stages();
        kernels.write_rgb8(run, to);
        continue;
      }
    }
    read_run<kChannels>(from, count, run);
    apply_stages();
    write_run<kChannels>(run, count, from, to);
  }
}

}  // namespace

template <class Sample>
void apply_correction(std::span<const Stage> stages, ImageView<const Sample> in, Sample* out,
                      const Kernels& kernels, const Placement& placement) {
  const std::ptrdiff_t pixels = in.width * in.height;
  if constexpr (std::is_same_v<Sample, std::uint8_t>) {
    if (in.channels == 3 && apply_as_tables(stages, in.samples, out, pixels, kernels)) return;
  }
  const MakeStep make_step{kernels, placement, in.width};
  std::vector<Step> steps;
  for (const Stage& stage : stages) steps.push_back(std::visit(make_step, stage));
  constexpr std::array kByChannels{apply_in_runs<1, Sample>, apply_in_runs<2, Sample>,
                                   apply_in_runs<3, Sample>, apply_in_runs<4, Sample>};
  kByChannels[in.channels - 1](steps, in.samples, out, pixels, kernels);
}

#define SAMELIGHT_INSTANTIATE(Sample)                                                      \
  template void apply_correction(std::span<const Stage>, ImageView<const Sample>, Sample*, \
                                 const Kernels&, const Placement&)
SAMELIGHT_INSTANTIATE(std::uint8_t);
SAMELIGHT_INSTANTIATE(std::uint16_t);
SAMELIGHT_INSTANTIATE(float);
SAMELIGHT_INSTANTIATE(double);

}  // namespace samelight
