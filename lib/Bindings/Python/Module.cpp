// The extension `mask_mlir._native`. Its stub is mask_mlir/_native.pyi.

#include "Arrays.h"
#include "Compiler.h"

#include <nanobind/stl/unique_ptr.h>

namespace nb = nanobind;
using namespace mlir::mask::python;

namespace {
struct Executable {
  explicit Executable(MlirMaskExecutable handle) : handle(handle) {}
  Executable(const Executable &) = delete;
  Executable &operator=(const Executable &) = delete;
  ~Executable() { mlirMaskExecutableDestroy(handle); }

  MlirMaskExecutable handle;
};
} // namespace

static std::string_view getView(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

static nb::str decode(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(
      text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

static nb::object toPython(const std::optional<std::string> &text) {
  return text ? nb::object(decode(*text)) : nb::none();
}

static nb::object toPython(MlirMaskExecutable handle) {
  return handle.ptr ? nb::cast(std::make_unique<Executable>(handle))
                    : nb::none();
}

/// Returns what `step` gives for `source`, or None, and all the messages.
template <auto Step>
static nb::tuple runCompiler(const nb::bytes &source, const nb::bytes &name,
                             const nb::bytes &request) {
  std::vector<Message> messages;
  std::string_view input = getView(source), file = getView(name),
                   argument = getView(request);
  auto result = [&] {
    nb::gil_scoped_release released;
    Compiler compiler(input, file);
    auto outcome = (compiler.*Step)(argument);
    messages.swap(compiler.messages);
    return outcome;
  }();
  nb::object value = toPython(result);
  nb::list rows;
  for (auto &[severity, place, text] : messages)
    rows.append(nb::make_tuple(decode(severity), decode(place), decode(text)));
  return nb::make_tuple(value, rows);
}

static nb::object load(const nb::bytes &bytes) {
  std::string message;
  MlirMaskExecutable handle = mlirMaskExecutableLoad(
      mlirStringRefCreate(bytes.c_str(), bytes.size()), appendText, &message);
  if (!handle.ptr)
    throw nb::value_error(decode(message).c_str());
  return toPython(handle);
}

static nb::list getFunctions(nb::pointer_and_handle<Executable> self) {
  nb::list functions;
  MlirMaskExecutable handle = self.p->handle;
  for (intptr_t i = 0; i < mlirMaskExecutableGetNumFunctions(handle); ++i)
    functions.append(
        Function(nb::borrow(self.h), mlirMaskExecutableGetFunction(handle, i)));
  return functions;
}

template <MlirStringRef (*Get)(MlirMaskFunction)>
static nb::str getText(const Function &self) {
  MlirStringRef text = Get(self.function);
  return decode({text.data, text.length});
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is nanobind's.
NB_MODULE(_native, module) {
  importNumPy();
  // A daemon thread may rightly hold a function when the interpreter ends.
  nb::set_leak_warnings(false);
  nb::exception<CallError> error(module, "CallError", PyExc_ValueError);
  nb::class_<Function>(module, "Function")
      .def("__call__", &Function::call)
      .def_prop_ro("name", getText<mlirMaskFunctionGetName>)
      .def_prop_ro("type", getText<mlirMaskFunctionGetType>)
      .def("__repr__", [](nb::handle self) {
        return nb::str("<function @{0.name}: {0.type}>").format(self);
      });
  nb::class_<Executable>(module, "Executable")
      .def("functions", getFunctions)
      .def("to_bytes", [](const Executable &self) {
        MlirStringRef bytes = mlirMaskExecutableGetBytes(self.handle);
        return nb::bytes(bytes.data, bytes.length);
      });
  module.def("compile", runCompiler<&Compiler::compile>);
  module.def("lower", runCompiler<&Compiler::lower>);
  module.def("load", load);
}
