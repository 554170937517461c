// Functions that CPython calls directly. pybind11 takes two microseconds to sort out a call's
// keywords, which is longer than a small QP takes.
#pragma once

#include "bindings/arrays.h"

namespace samelight::bindings {

struct Call {
  PyObject* self;
  PyObject* const* values;
  py::ssize_t positional;
  PyObject* keywords;
};

template <std::size_t kCount>
class Parameters {
 public:
  // The first `positional` may be given without their names.
  Parameters(const std::array<const char*, kCount>& names, py::ssize_t positional)
      : positional_(positional) {
    std::ranges::transform(names, names_.begin(), PyUnicode_InternFromString);
  }

  // In their order. One that is absent or None is a null handle.
  std::array<py::handle, kCount> of(const Call& call) const {
    if (call.positional > positional_) throw py::type_error("too many arguments without names");
    std::array<py::handle, kCount> arguments;
    std::copy_n(call.values, call.positional, arguments.begin());
    for (py::ssize_t i = 0; call.keywords && i < PyTuple_GET_SIZE(call.keywords); ++i) {
      PyObject* const name = PyTuple_GET_ITEM(call.keywords, i);
      auto found = std::ranges::find(names_, name);
      if (found == names_.end()) {
        found =
            std::ranges::find_if(names_, [&](auto* own) { return !PyUnicode_Compare(own, name); });
      }
      if (found == names_.end() || arguments[found - names_.begin()]) {
        throw py::type_error("unknown or repeated argument " + std::string(py::repr(name)));
      }
      arguments[found - names_.begin()] = call.values[call.positional + i];
    }
    std::ranges::replace_if(
        arguments, [](py::handle each) { return each.is_none(); }, py::handle());
    return arguments;
  }

 private:
  std::array<PyObject*, kCount> names_;  // interned for good
  py::ssize_t positional_;
};

// `doc` starts with the signature, then a line "--", as CPython wants it.
template <py::object (*kFunction)(const Call&)>
PyMethodDef* fast_method(const char* name, const char* doc) {
  const auto entry = [](PyObject* self, PyObject* const* values, py::ssize_t positional,
                        PyObject* keywords) -> PyObject* {
    try {
      return kFunction({self, values, positional, keywords}).release().ptr();
    } catch (...) {
      py::detail::try_translate_exceptions();
      return nullptr;
    }
  };
  static PyMethodDef method{name,
                            reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(+entry)),
                            METH_FASTCALL | METH_KEYWORDS, doc};
  return &method;
}

}  // namespace samelight::bindings
