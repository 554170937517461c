// The fits of samelight/color, over many links at once. Each field of a fit becomes a named array.
#include <cstring>
#include <functional>

#include "bindings/arrays.h"
#include "samelight/color/calm_samples.h"
#include "samelight/color/field_samples.h"
#include "samelight/color/link_energy.h"
#include "samelight/color/link_light.h"
#include "samelight/color/saturation_fit.h"
#include "samelight/color/toning.h"

namespace samelight::bindings {
namespace {

using Saturations = std::array<double, 2>;

void require_samples(const Array<std::uint8_t>& samples) {
  require_shape(samples, "the samples", {kAny, kAny, 2, 3});
  require(samples.shape(1) > 0 && samples.shape(1) <= 1 << 20,
          "the number of samples is out of range");
}

// The results of `fit(link, colors)`.
template <class Fit>
auto for_each_link(const Array<std::uint8_t>& samples, Fit fit) {
  require_samples(samples);
  const py::ssize_t links = samples.shape(0), count = samples.shape(1);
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
        const LinkLevels levels(colors);
        for (int c = 0; c < 3; ++c) {
          const auto pairs =
              levels.channel(luma_only.data()[link] ? kLumaChannel : c, factors[link]);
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

void require_knots(int knots) {
  require(knots >= 2 && knots <= 256, "there must be 2 to 256 knots");
}

Array<double> varieties(const Array<std::uint8_t>& colors, int knots) {
  require_shape(colors, "the colours", {kAny, kAny, 3});
  require(colors.shape(1) > 0, "there must be colours");
  require_knots(knots);
  const py::ssize_t count = colors.shape(1);
  const auto* first = reinterpret_cast<const Rgb8*>(colors.data());
  Vector found(colors.shape(0));
  without_gil([&] {
    for (py::ssize_t i = 0; i < found.size(); ++i)
      found[i] = variety_of(std::span(first + i * count, count), knots);
  });
  return Array<double>(found.size(), found.data());
}

Array<double> ratios_of_variety(const Array<std::uint8_t>& samples, int knots) {
  require_knots(knots);
  const auto fits = for_each_link(samples, [&](py::ssize_t, std::span<const ColorPair> colors) {
    return variety_ratios(colors, knots);
  });
  return field(fits, std::identity(), {2});
}

Array<float> field_samples(const Array<std::int64_t>& pairs, const Array<std::uint8_t>& samples,
                           const Array<std::uint16_t>& places, const Array<double>& weights,
                           const Array<double>& saturations, const Array<double>& curves,
                           const Array<bool>& is_gray, double offset) {
  require_finite(curves, "the curves", {kAny, 3, kAny});
  const py::ssize_t photos = curves.shape(0), size = curves.shape(2);
  require(size >= 3 && size < 1 << 20, "a spline has three parameters or more");
  require_finite(saturations, "the saturations", {photos, 2});
  require_shape(is_gray, "is_gray", {photos});
  const std::vector<Edge> edges = edges_of(pairs, photos);
  require_samples(samples);
  const py::ssize_t links = std::ssize(edges), count = samples.shape(1);
  require_shape(samples, "the samples", {links, count, 2, 3});
  require_shape(places, "the places", {links, count, 2, 2});
  require_finite(weights, "the weights", {links});
  Array<float> result({links, count, py::ssize_t(sizeof(FieldSample) / sizeof(float))});
  auto* out = reinterpret_cast<FieldSample*>(result.mutable_data());
  without_gil([&] {
    const auto before_field = [&](int photo) {
      const auto curve = [&](int c) {
        return Spline(elements(curves).subspan((3 * photo + c) * size, size));
      };
      const double* factors = saturations.data() + 2 * photo;
      return BeforeField{
          factors[0], {curve(0), curve(1), curve(2)}, factors[1], is_gray.data()[photo]};
    };
    const auto* colors = reinterpret_cast<const ColorPair*>(samples.data());
    const auto* points = reinterpret_cast<const PlacePair*>(places.data());
    for (py::ssize_t link = 0; link < links; ++link) {
      make_field_samples(std::span(colors + link * count, count), points + link * count,
                         before_field(edges[link][0]), before_field(edges[link][1]),
                         weights.data()[link], offset, out + link * count);
    }
  });
  return result;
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
  module.def("varieties", varieties, "colors"_a, "knots"_a);
  module.def("variety_ratios", ratios_of_variety, "samples"_a, "knots"_a);
  module.def("field_samples", field_samples, "pairs"_a, "samples"_a, "places"_a, "weights"_a,
             "saturations"_a, "curves"_a, "is_gray"_a, "offset"_a);
  module.def("calmest", calm_samples, "colors"_a, "roughness"_a, "share"_a);
  module.def("measure_lights", measure_lights, "samples"_a);
}

}  // namespace samelight::bindings
