// Keeps a large workspace from one call to the next. The C library would give
// its pages back, and each call would fault them in again.

#ifndef MASK_LIB_BACKENDS_LLVM_KEEPWORKSPACE_H
#define MASK_LIB_BACKENDS_LLVM_KEEPWORKSPACE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::mask {

/// A workspace is an allocation of bytes that is only viewed, and freed in its
/// own block.
void keepWorkspaces(ModuleOp module);

} // namespace mlir::mask

#endif // MASK_LIB_BACKENDS_LLVM_KEEPWORKSPACE_H
