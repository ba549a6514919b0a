// Borrows the memory of another library's array, by DLPack 1.

#ifndef MASK_LIB_BINDINGS_PYTHON_DLPACK_H
#define MASK_LIB_BINDINGS_PYTHON_DLPACK_H

#include <nanobind/ndarray.h>

namespace mlir::mask::python {

struct Borrowed {
  const nanobind::dlpack::dltensor *tensor = nullptr;
  bool isWritable = false;
  /// Keeps `tensor` and its memory alive.
  nanobind::object owner;
};

/// Throws what the array's library throws.
Borrowed borrowByDLPack(nanobind::handle array);

} // namespace mlir::mask::python

#endif // MASK_LIB_BINDINGS_PYTHON_DLPACK_H
