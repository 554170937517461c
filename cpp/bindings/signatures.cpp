#include "bindings/arrays.h"
#include "samelight/match/features/prepared_photo.h"
#include "samelight/match/retrieval/signature.h"

namespace samelight::bindings {
namespace {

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
    rows.insert(rows.end(), set->descriptors.begin(), set->descriptors.end());
  }
  return Array<std::uint8_t>({int(rows.size()), kDescriptorSize},
                             reinterpret_cast<const std::uint8_t*>(rows.data()));
}

class OwningKernel {
 public:
  OwningKernel(const Array<std::uint64_t>& signatures, bool centred)
      : owner_(signatures),
        signatures_(signatures_of(owner_)),
        kernel_(without_gil([&] { return WordKernel(signatures_, centred); })) {}

  Array<double> compare(const Array<std::int64_t>& pairs) const {
    const std::vector<Edge> edges = edges_of(pairs, std::ssize(signatures_));
    Array<double> result(std::ssize(edges));
    double* out = result.mutable_data();
    without_gil([&] {
      for (const auto& [a, b] : edges) *out++ = kernel_(a, b);
    });
    return result;
  }

 private:
  Array<std::uint64_t> owner_;
  std::span<const Signature> signatures_;
  WordKernel kernel_;
};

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
  py::classh<OwningKernel>(module, "WordKernel")
      .def(py::init<const Array<std::uint64_t>&, bool>(), "signatures"_a, "centred"_a)
      .def("compare", &OwningKernel::compare, "pairs"_a);
  module.def("shortlist", find_shortlist, "signatures"_a, "count"_a);
}

}  // namespace samelight::bindings
