#include <pybind11/native_enum.h>

#include <cstring>

#include "bindings/options.h"
#include "samelight/match/close_up.h"
#include "samelight/match/color_samples.h"
#include "samelight/match/dense_flow.h"
#include "samelight/match/field/patch_field.h"
#include "samelight/match/field/plain_field.h"

namespace samelight::bindings {
namespace {

using Photo = std::shared_ptr<const PreparedPhoto>;
using Shape = std::array<py::ssize_t, 2>;

struct MatchedPair {
  Photo a, b;
  PairMatch match;
};

template <class Sample>
std::shared_ptr<PreparedPhoto> prepare(const Array<Sample>& thumbnail,
                                       const PrepareOptions& options) {
  require_shape(thumbnail, "the thumbnail", {kAny, kAny, 4});
  const auto view = view_of(thumbnail);
  require(std::max(view.width, view.height) <= kMaxThumbnailSide, "the thumbnail is too large");
  return without_gil([&] {
    Plane<Rgba> image(int(view.width), int(view.height));
    float* values = reinterpret_cast<float*>(image.row(0));
    for (int i = 0; i < 4 * image.size(); ++i) values[i] = float(view.samples[i]) / kWhite<Sample>;
    return std::make_shared<PreparedPhoto>(std::move(image), options);
  });
}

MatchedPair match(const Photo& a, const Photo& b, const MatchOptions& options,
                  const std::optional<std::string>& kernels) {
  return {a, b, without_gil([&] { return match_photos(*a, *b, options, kernels_named(kernels)); })};
}

std::array<float, 3> locate(const PreparedPhoto& close_up, const PreparedPhoto& wide) {
  const auto found = without_gil([&] { return locate_close_up(close_up, wide, best_kernels()); });
  return {found.score, found.place.x, found.place.y};
}

std::optional<py::tuple> samples(const MatchedPair& pair, int count) {
  require(count > 0 && count <= 1 << 20, "the number of samples is out of range");
  const auto drawn =
      without_gil([&] { return draw_color_samples(*pair.a, *pair.b, pair.match, count); });
  if (drawn.empty()) return std::nullopt;
  Array<std::uint8_t> colors({count, 2, 3}), origins(count);
  Array<std::uint16_t> places({count, 2, 2});
  for (int i = 0; i < count; ++i) {
    std::memcpy(colors.mutable_data(i), &drawn[i].colors, sizeof(Sample::colors));
    std::memcpy(places.mutable_data(i), &drawn[i].places, sizeof(Sample::places));
    *origins.mutable_data(i) = std::uint8_t(drawn[i].origin);
  }
  return py::make_tuple(colors, places, origins);
}

py::dict stats(const MatchedPair& pair) {
  py::dict steps;
  for (const auto& [name, seconds, count] : pair.match.stats.steps())
    steps[py::str(name)] = py::make_tuple(seconds, count);
  return steps;
}

py::tuple flow(const MatchedPair& pair, Shape source, Shape target, bool backward) {
  require(std::min({source[0], source[1], target[0], target[1]}) > 0, "a shape must not be empty");
  const auto [height, width] = source;
  Array<float> flow({height, width, py::ssize_t{2}}), confidence({height, width});
  const ImageView<float> flow_view{flow.mutable_data(), width, height, 2};
  const ImageView<float> confidence_view{confidence.mutable_data(), width, height, 1};
  without_gil([&] {
    render_flow(backward ? *pair.b : *pair.a, backward ? *pair.a : *pair.b,
                backward ? pair.match.a_from_b : pair.match.b_from_a, {target[1], target[0]},
                flow_view, confidence_view);
  });
  return py::make_tuple(flow, confidence);
}

Array<std::uint8_t> patch_image(const PreparedPhoto& photo, int level) {
  require(level >= 0 && level < kLevels, "there is no such level");
  const PatchImage& image = photo.patches(level);
  Array<std::uint8_t> pixels({image.height(), image.width()});
  for (const auto [x, y] : nodes_of(image))
    *pixels.mutable_data(y, x) = std::uint8_t(image.paired().pairs[y * image.paired().width + x]);
  return pixels;
}

Array<float> search_field(const PreparedPhoto& source, const PreparedPhoto& target,
                          const Array<float>& seeds, int sweeps) {
  require_shape(seeds, "the seeds", {kAny, 4, 2});
  require(std::ranges::all_of(elements(seeds), [](float value) { return std::abs(value) < 1e4f; }),
          "a seed is out of range");
  const MatchField matches = without_gil([&] {
    PatchField field(source, source.grid(kCoarseLevel), target, best_kernels());
    field.plant({reinterpret_cast<const Seed*>(seeds.data()), std::size_t(seeds.shape(0))});
    for (int i = 0; i < sweeps; ++i) field.sweep(true);
    return std::move(field).matches();
  });
  // The warp and the correlation are the first seven floats of each match.
  static_assert(offsetof(NodeMatch, correlation) == 6 * sizeof(float));
  return Array<float>({matches.height(), matches.width(), 7},
                      {matches.width() * sizeof(NodeMatch), sizeof(NodeMatch), sizeof(float)},
                      reinterpret_cast<const float*>(matches.row(0)));
}

Array<int> plain_field(const Array<std::uint8_t>& a, const Array<std::uint8_t>& b, int patch_size,
                       int sweeps, std::uint32_t seed) {
  const auto first = view_of(a), second = view_of(b);
  require(first.channels == second.channels, "the images must have the same channels");
  require(std::max(a.size(), b.size()) < 1 << 30, "an image is too large");
  require(patch_size >= 1 && patch_size <= 64, "patch_size must be from 1 to 64");
  require(patch_size <= std::min({first.width, first.height, second.width, second.height}),
          "an image is smaller than a patch");
  require(sweeps >= 0 && sweeps <= 1000, "sweeps must be from 0 to 1000");
  Array<int> field({a.shape(0) - patch_size + 1, a.shape(1) - patch_size + 1, py::ssize_t{3}});
  auto* out = reinterpret_cast<Neighbour*>(field.mutable_data());
  without_gil([&] { find_plain_field(first, second, {patch_size, sweeps, seed}, out); });
  return field;
}

}  // namespace

void bind_match(py::module_& module) {
  using P = PrepareOptions;
  bind_options(module, "PrepareOptions",
               Option{"working_area", &P::working_area, 64 * 48, 1280 * 960},
               Option{"keypoints", &P::keypoints, 1, 20000},
               Option{"keypoint_decay", &P::keypoint_decay, 0.1, 0.99});
  using M = MatchOptions;
  bind_options(module, "MatchOptions", Option{"max_level_gap", &M::max_level_gap, 0, kLevels - 1},
               Option{"sweeps", &M::sweeps, 0, 100},
               Option{"reject_early", &M::reject_early, false, true},
               Option{"min_coarse_score", &M::min_coarse_score, 0.0, 1e4},
               Option{"min_coarse_region_score", &M::min_coarse_region_score, 0.0, 1e4},
               Option{"min_fine_region_score", &M::min_fine_region_score, 0.0, 1e4},
               Option{"min_link_score", &M::min_link_score, 0.0, 1e4},
               Option{"min_matched_share", &M::min_matched_share, 0.0, 1.0},
               Option{"flat_reach", &M::flat_reach, 0, 1000},
               Option{"subject_sweeps", &M::subject_sweeps, 0, 100},
               Option{"only_for_samples", &M::only_for_samples, false, true});

  module.def(
      "working_size",
      [](py::ssize_t width, py::ssize_t height, const PrepareOptions& options) {
        require(width > 0 && height > 0, "an image must not be empty");
        return working_size(width, height, options);
      },
      "width"_a, "height"_a, "options"_a = PrepareOptions{});

  py::classh<PreparedPhoto>(module, "PreparedPhoto")
      .def(py::init(&prepare<std::uint8_t>), "thumbnail"_a.noconvert(),
           "options"_a = PrepareOptions{})
      .def(py::init(&prepare<float>), "thumbnail"_a, "options"_a = PrepareOptions{})
      .def("keep_only_codes", [](PreparedPhoto& photo) { photo.keep_only_codes(); })
      .def("patch_image", patch_image, "level"_a);
  module.def("search_field", search_field, "source"_a, "target"_a, "seeds"_a, "sweeps"_a);

  module.def("plain_field", plain_field, "a"_a, "b"_a, "patch_size"_a, "sweeps"_a, "seed"_a);

  py::native_enum<Origin>(module, "Origin", "enum.IntEnum")
      .value("TEXTURE", Origin::kTexture)
      .value("FLAT", Origin::kFlat)
      .value("SUBJECT", Origin::kSubject)
      .value("GIVEN", Origin::kGiven)
      .finalize();

  py::classh<MatchedPair>(module, "MatchedPair")
      .def_property_readonly("linked", [](const MatchedPair& pair) { return pair.match.linked; })
      .def_property_readonly("score", [](const MatchedPair& pair) { return pair.match.score; })
      .def_property_readonly("coverage",
                             [](const MatchedPair& pair) {
                               return std::pair(pair.match.b_from_a.coverage,
                                                pair.match.a_from_b.coverage);
                             })
      .def_property_readonly("level_scores",
                             [](const MatchedPair& pair) {
                               return std::pair(pair.match.coarse_score, pair.match.fine_score);
                             })
      .def_property_readonly("stats", stats)
      .def("samples", samples, "count"_a)
      .def("flow", flow, "source_shape"_a, "target_shape"_a, "backward"_a = false);

  module.def("locate_close_up", locate, "close_up"_a, "wide"_a);
  module.def("match", match, "a"_a.none(false), "b"_a.none(false), "options"_a = MatchOptions{},
             py::kw_only(), "kernels"_a = py::none());
}

}  // namespace samelight::bindings
