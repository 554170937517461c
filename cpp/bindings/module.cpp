#include "bindings/arrays.h"
#include "samelight/simd/compiler.h"

PYBIND11_MODULE(_core, module) {
  using namespace samelight::bindings;
  module.doc() = "The C++ core of samelight. _core.pyi documents it.";
  module.def("instruction_sets", [] {
    std::vector<std::string_view> names;
    for (const auto& kernels : samelight::available_kernels()) names.push_back(kernels.name);
    return names;
  });
  module.def("return_freed_memory", samelight::return_freed_memory);
  bind_image(module);
  bind_canvas(module);
  bind_match(module);
  bind_color(module);
  bind_aligned(module);
  bind_links(module);
  bind_album(module);
  bind_qp(module);
  bind_dense_qp(module);
  bind_quadprog(module);
  bind_graph(module);
  bind_signatures(module);
}
