// The fits of samelight/color, over all the links of an album at once. Results are packed rows of
// doubles, which Python views through a structured dtype.
#include <cstring>

#include "bindings/arrays.h"
#include "samelight/color/link_energy.h"
#include "samelight/color/link_light.h"
#include "samelight/color/saturation_fit.h"

namespace samelight::bindings {
namespace {

using Saturations = std::array<double, 2>;

// `fit(link, colors)` returns a struct of doubles.
template <class Fit>
Array<double> for_each_link(const Array<std::uint8_t>& samples, Fit fit) {
  require_shape(samples, "the samples", {kAny, kAny, 2, 3});
  const py::ssize_t links = samples.shape(0), count = samples.shape(1);
  require(count > 0 && count <= 1 << 20, "the number of samples is out of range");
  const auto* colors = reinterpret_cast<const ColorPair*>(samples.data());
  using Row = decltype(fit(0, std::span(colors, 0)));
  constexpr py::ssize_t kWidth = sizeof(Row) / sizeof(double);
  Array<double> rows({links, kWidth});
  double* out = rows.mutable_data();
  without_gil([&] {
    for (py::ssize_t link = 0; link < links; ++link) {
      const Row row = fit(link, std::span(colors + link * count, count));
      std::memcpy(out + link * kWidth, &row, sizeof(Row));
    }
  });
  return rows;
}

const Saturations* saturations_of(const Array<double>& saturations, const py::array& samples) {
  require_finite(saturations, "the saturations", {py::ssize_t(py::len(samples)), 2});
  require(std::ranges::all_of(elements(saturations), [](double k) { return k >= 0 && k <= 100; }),
          "a saturation is out of range");
  return reinterpret_cast<const Saturations*>(saturations.data());
}

Array<double> link_terms(const Array<std::uint8_t>& samples, const Array<double>& saturations,
                         const Array<bool>& luma_only, std::optional<double> uniform_share) {
  const Saturations* factors = saturations_of(saturations, samples);
  require_shape(luma_only, "luma_only", {saturations.shape(0)});
  return for_each_link(samples, [&](py::ssize_t link, std::span<const ColorPair> colors) {
    std::array<LinkTerm, 3> terms;
    for (int c = 0; c < 3; ++c) {
      const auto pairs =
          channel_pairs(colors, luma_only.data()[link] ? kLumaChannel : c, factors[link]);
      terms[c] = uniform_share ? balanced_term(pairs, *uniform_share) : paper_term(pairs);
    }
    return terms;
  });
}

Array<double> fit_saturations(const Array<std::uint8_t>& samples,
                              const Array<double>& saturations) {
  const Saturations* factors = saturations_of(saturations, samples);
  return for_each_link(samples, [&](py::ssize_t link, std::span<const ColorPair> colors) {
    return fit_saturation(colors, factors[link]);
  });
}

Array<double> measure_lights(const Array<std::uint8_t>& samples) {
  return for_each_link(samples, [](py::ssize_t, std::span<const ColorPair> colors) {
    return measure_light(colors);
  });
}

}  // namespace

void bind_links(py::module_& module) {
  module.def("link_terms", link_terms, "samples"_a, "saturations"_a, "luma_only"_a,
             "uniform_share"_a);
  module.def("fit_saturations", fit_saturations, "samples"_a, "saturations"_a);
  module.def("measure_lights", measure_lights, "samples"_a);
}

}  // namespace samelight::bindings
