// Calls a function on Python's objects. NumPy's arrays go through NumPy's own
// C API, which is the fastest way and the only one to its narrow floats.

#ifndef MASK_LIB_BINDINGS_PYTHON_ARRAYS_H
#define MASK_LIB_BINDINGS_PYTHON_ARRAYS_H

#include "Mask/CAPI/Executable.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <stdexcept>
#include <vector>

namespace mlir::mask::python {

/// A failed assertion, or a failed check of sizes.
struct CallError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An argument or a result, in Python's terms.
struct Slot {
  MlirMaskParameter type;
  /// NumPy's and DLPack's names for the element.
  nanobind::object dtype;
  nanobind::dlpack::dtype packed;
  /// Whether signed and unsigned integers both fit.
  bool isSignless;
};

class Function {
public:
  /// `executable` is the Python object that keeps `function` alive.
  Function(nanobind::object executable, MlirMaskFunction function);

  nanobind::object call(const nanobind::args &given) const;

  MlirMaskFunction function;

private:
  nanobind::object executable;
  std::vector<Slot> arguments, results;
};

void importNumPy();

} // namespace mlir::mask::python

#endif // MASK_LIB_BINDINGS_PYTHON_ARRAYS_H
