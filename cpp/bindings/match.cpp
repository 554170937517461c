#include <pybind11/native_enum.h>

#include <cstring>

#include "bindings/arrays.h"
#include "samelight/match/color_samples.h"
#include "samelight/match/dense_flow.h"
#include "samelight/match/plain_field.h"

namespace samelight::bindings {
namespace {

using Photo = std::shared_ptr<const PreparedPhoto>;
using Shape = std::array<py::ssize_t, 2>;

struct MatchedPair {
  Photo a, b;
  PairMatch match;
};

std::shared_ptr<PreparedPhoto> prepare(const Array<float>& thumbnail) {
  require_shape(thumbnail, "the thumbnail", {kAny, kAny, 4});
  const auto view = view_of(thumbnail);
  require(std::max(view.width, view.height) <= kMaxThumbnailSide, "the thumbnail is too large");
  Plane<Rgba> image(int(view.width), int(view.height));
  std::memcpy(image.row(0), view.samples, thumbnail.nbytes());
  return without_gil([&] { return std::make_shared<PreparedPhoto>(image); });
}

MatchedPair match(const Photo& a, const Photo& b, bool reject_early,
                  const std::optional<std::string>& kernels) {
  const MatchOptions options{.reject_early = reject_early, .kernels = &kernels_named(kernels)};
  return {a, b, without_gil([&] { return match_photos(*a, *b, options); })};
}

std::optional<py::tuple> samples(const MatchedPair& pair, int count) {
  require(count > 0 && count <= 1 << 20, "the number of samples is out of range");
  Array<std::uint8_t> colors({count, 2, 3}), origins(count);
  Array<std::uint16_t> places({count, 2, 2});
  const auto size = std::size_t(count);
  const Samples out{{reinterpret_cast<ColorPair*>(colors.mutable_data()), size},
                    {reinterpret_cast<PlacePair*>(places.mutable_data()), size},
                    {reinterpret_cast<Origin*>(origins.mutable_data()), size}};
  if (!without_gil([&] { return draw_color_samples(*pair.a, *pair.b, pair.match, out); }))
    return std::nullopt;
  return py::make_tuple(colors, places, origins);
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
  std::uint8_t* out = pixels.mutable_data();
  for (int y = 0; y < image.height(); ++y) {
    const std::uint16_t* row = image.paired().pairs + y * image.paired().width;
    for (int x = 0; x < image.width(); ++x) *out++ = std::uint8_t(row[x]);
  }
  return pixels;
}

Array<float> search_field(const PreparedPhoto& source, const PreparedPhoto& target,
                          const Array<float>& seeds, int sweeps) {
  require_shape(seeds, "the seeds", {kAny, 4, 2});
  require(std::ranges::all_of(elements(seeds), [](float value) { return std::abs(value) < 1e4f; }),
          "a seed is out of range");
  const WarpField warps = without_gil([&] {
    PatchField field(source, source.grid(kCoarseLevel), target, best_kernels());
    field.plant({reinterpret_cast<const Seed*>(seeds.data()), std::size_t(seeds.shape(0))});
    for (int i = 0; i < sweeps; ++i) field.sweep();
    return field.warps();
  });
  return Array<float>({warps.height(), warps.width(), 7},
                      reinterpret_cast<const float*>(warps.row(0)));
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
  module.def(
      "working_size",
      [](py::ssize_t width, py::ssize_t height) {
        require(width > 0 && height > 0, "an image must not be empty");
        return working_size(width, height);
      },
      "width"_a, "height"_a);

  py::classh<PreparedPhoto>(module, "PreparedPhoto")
      .def(py::init(&prepare), "thumbnail"_a)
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
      .def("samples", samples, "count"_a)
      .def("flow", flow, "source_shape"_a, "target_shape"_a, "backward"_a = false);

  module.def("match", match, "a"_a.none(false), "b"_a.none(false), py::kw_only(),
             "reject_early"_a = true, "kernels"_a = py::none());
}

}  // namespace samelight::bindings
