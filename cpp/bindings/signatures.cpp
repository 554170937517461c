#include "bindings/arrays.h"
#include "samelight/match/prepared_photo.h"
#include "samelight/match/signature.h"

namespace samelight::bindings {
namespace {

using Descriptor = DescriptorSet::Descriptor;

std::span<const Signature> signatures_of(const Array<std::uint64_t>& array) {
  require_shape(array, "the signatures", {kAny, 2 * kWords, 2});
  return {reinterpret_cast<const Signature*>(array.data()), std::size_t(array.shape(0))};
}

Codebook make_codebook(const Array<std::uint8_t>& centres) {
  require_shape(centres, "the codebook", {kWords, kDescriptorSize});
  return Codebook(std::span<const Descriptor, kWords>(
      reinterpret_cast<const Descriptor*>(centres.data()), kWords));
}

Array<std::uint64_t> signature_of(const Codebook& codebook, const PreparedPhoto& photo) {
  const Signature signature =
      without_gil([&] { return codebook.signature_of(photo.descriptors()); });
  return Array<std::uint64_t>({2 * kWords, 2}, signature.front().data());
}

Array<std::uint8_t> descriptors_of(const PreparedPhoto& photo) {
  std::vector<Descriptor> rows;
  for (const DescriptorSet* set : {&photo.descriptors().upright, &photo.descriptors().turned}) {
    for (int i = 0; i < int(set->keypoints().size()); ++i) rows.push_back(set->descriptor(i));
  }
  return Array<std::uint8_t>({int(rows.size()), kDescriptorSize},
                             reinterpret_cast<const std::uint8_t*>(rows.data()));
}

Array<float> compare(const Array<std::uint64_t>& array, const Array<std::int64_t>& pairs) {
  const auto signatures = signatures_of(array);
  const std::vector<Edge> edges = edges_of(pairs, std::ssize(signatures));
  return Array<float>(std::ssize(edges),
                      without_gil([&] { return similarities(signatures, edges); }).data());
}

Array<std::int64_t> find_shortlist(const Array<std::uint64_t>& array, int count) {
  const auto signatures = signatures_of(array);
  const std::vector<Edge> pairs = without_gil([&] { return shortlist(signatures, count); });
  return Array<int>({int(pairs.size()), 2}, reinterpret_cast<const int*>(pairs.data()));
}

}  // namespace

void bind_signatures(py::module_& module) {
  py::classh<Codebook>(module, "Codebook")
      .def(py::init(&make_codebook), "centres"_a)
      .def("signature_of", signature_of, "photo"_a);
  module.def("descriptors_of", descriptors_of, "photo"_a);
  module.def("similarities", compare, "signatures"_a, "pairs"_a);
  module.def("shortlist", find_shortlist, "signatures"_a, "count"_a);
}

}  // namespace samelight::bindings
