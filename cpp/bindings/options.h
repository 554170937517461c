// Binds a struct of options as an immutable Python value, checked when it is made.
#pragma once

#include "bindings/arrays.h"

namespace samelight::bindings {

template <class Options, class Value>
struct Option {
  const char* name;
  Value Options::* member;
  Value least, most;

  void set(Options& options, Value value) const {
    if (!(value >= least && value <= most))
      throw py::value_error(
          py::str("{} must be from {} to {}, not {}").format(name, least, most, value));
    options.*member = value;
  }
};

// Arguments are by keyword. The repr names only what differs from the defaults, in a fixed order,
// so it can be part of a cache key.
template <class Options, class... Values>
void bind_options(py::module_& module, const char* name, Option<Options, Values>... fields) {
  static constexpr Options kDefaults;
  const auto make = [=](Values... values) {
    Options options;
    (fields.set(options, values), ...);
    return options;
  };
  const auto values_of = [=](const Options& options) {
    return std::tuple(options.*fields.member...);
  };
  const auto repr = [=](const Options& options) {
    py::list changed;
    const auto add = [&](const char* field, auto value, auto usual) {
      if (value != usual) changed.append(py::str("{}={!r}").format(field, value));
    };
    (add(fields.name, options.*fields.member, kDefaults.*fields.member), ...);
    return py::str("{}({})").format(name, py::str(", ").attr("join")(changed));
  };
  py::classh<Options> type(module, name);
  type.def(py::init(make), py::kw_only(), (py::arg(fields.name) = kDefaults.*fields.member)...)
      .def(py::pickle(values_of,
                      [=](std::tuple<Values...> values) { return std::apply(make, values); }))
      .def("__repr__", repr);
  (type.def_readonly(fields.name, fields.member), ...);
}

}  // namespace samelight::bindings
