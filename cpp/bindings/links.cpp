// The fits of samelight/color, over many links at once. Each field of a fit becomes a named array.
#include <cstring>
#include <functional>

#include "bindings/arrays.h"
#include "samelight/color/calm_samples.h"
#include "samelight/color/link_energy.h"
#include "samelight/color/link_light.h"
#include "samelight/color/saturation_fit.h"

namespace samelight::bindings {
namespace {

using Saturations = std::array<double, 2>;

// The results of `fit(link, colors)`.
template <class Fit>
auto for_each_link(const Array<std::uint8_t>& samples, Fit fit) {
  require_shape(samples, "the samples", {kAny, kAny, 2, 3});
  const py::ssize_t links = samples.shape(0), count = samples.shape(1);
  require(count > 0 && count <= 1 << 20, "the number of samples is out of range");
  const auto* colors = reinterpret_cast<const ColorPair*>(samples.data());
  std::vector<decltype(fit(0, std::span(colors, 0)))> fits(links);
  without_gil([&] {
    for (py::ssize_t link = 0; link < links; ++link) {
      fits[link] = fit(link, std::span(colors + link * count, count));
    }
  });
  return fits;
}

// One member of every fit, which consists of doubles in the given shape.
template <class Fit, class Member>
Array<double> field(const std::vector<Fit>& fits, Member member, std::vector<py::ssize_t> shape) {
  shape.insert(shape.begin(), std::ssize(fits));
  Array<double> array(shape);
  for (py::ssize_t link = 0; link < std::ssize(fits); ++link) {
    const auto& values = std::invoke(member, fits[link]);
    if (py::ssize_t(sizeof(values)) != array.strides(0)) throw std::logic_error("a wrong shape");
    std::memcpy(array.mutable_data(link), &values, sizeof(values));
  }
  return array;
}

const Saturations* saturations_of(const Array<double>& saturations, const py::array& samples) {
  require_finite(saturations, "the saturations", {py::ssize_t(py::len(samples)), 2});
  require(std::ranges::all_of(elements(saturations), [](double k) { return k >= 0 && k <= 100; }),
          "a saturation is out of range");
  return reinterpret_cast<const Saturations*>(saturations.data());
}

py::dict link_terms(const Array<std::uint8_t>& samples, const Array<double>& saturations,
                    const Array<bool>& luma_only, std::optional<double> uniform_share) {
  struct Channels {
    std::array<CurveMatrix, 3> blocks[3];
    std::array<CurveVector, 2> slopes[3];
    double misfit[3];
  };
  const Saturations* factors = saturations_of(saturations, samples);
  require_shape(luma_only, "luma_only", {saturations.shape(0)});
  const auto fits =
      for_each_link(samples, [&](py::ssize_t link, std::span<const ColorPair> colors) {
        Channels fit;
        for (int c = 0; c < 3; ++c) {
          const auto pairs =
              channel_pairs(colors, luma_only.data()[link] ? kLumaChannel : c, factors[link]);
          const LinkTerm term =
              uniform_share ? balanced_term(pairs, *uniform_share) : paper_term(pairs);
          fit.blocks[c] = {term.aa, term.ab, term.bb};
          fit.slopes[c] = {term.slope_a, term.slope_b};
          fit.misfit[c] = term.misfit;
        }
        return fit;
      });
  return py::dict(
      "blocks"_a = field(fits, &Channels::blocks, {3, 3, kCurveParameters, kCurveParameters}),
      "slopes"_a = field(fits, &Channels::slopes, {3, 2, kCurveParameters}),
      "misfit"_a = field(fits, &Channels::misfit, {3}));
}

py::dict fit_saturations(const Array<std::uint8_t>& samples, const Array<double>& saturations) {
  const Saturations* factors = saturations_of(saturations, samples);
  const auto fits =
      for_each_link(samples, [&](py::ssize_t link, std::span<const ColorPair> colors) {
        return fit_saturation(colors, factors[link]);
      });
  return py::dict("log_ratio"_a = field(fits, &SaturationFit::log_ratio, {}),
                  "evidence"_a = field(fits, &SaturationFit::evidence, {}));
}

py::dict measure_lights(const Array<std::uint8_t>& samples) {
  const auto fits = for_each_link(samples, [](py::ssize_t, std::span<const ColorPair> colors) {
    return measure_light(colors);
  });
  return py::dict("stops"_a = field(fits, &LinkLight::stops, {}),
                  "unevenness"_a = field(fits, &LinkLight::unevenness, {}),
                  "tones"_a = field(fits, &LinkLight::tones, {2, 3, kToneSteps + 1}),
                  "white_share"_a = field(fits, &LinkLight::white_share, {2}),
                  "white_elsewhere"_a = field(fits, &LinkLight::white_elsewhere, {2, 3}));
}

Array<std::int64_t> calm_samples(const Array<double>& colors, const Array<double>& roughness,
                                 double share) {
  require_shape(colors, "the colours", {kAny, 2, 3});
  require_finite(roughness, "the roughness", {colors.shape(0)});
  require(roughness.size() < 1 << 28, "there are too many samples");
  return to_indices(
      without_gil([&] { return calmest(elements(colors), elements(roughness), share); }));
}

}  // namespace

void bind_links(py::module_& module) {
  module.def("link_terms", link_terms, "samples"_a, "saturations"_a, "luma_only"_a,
             "uniform_share"_a);
  module.def("fit_saturations", fit_saturations, "samples"_a, "saturations"_a);
  module.def("calmest", calm_samples, "colors"_a, "roughness"_a, "share"_a);
  module.def("measure_lights", measure_lights, "samples"_a);
}

}  // namespace samelight::bindings
