// Makes a call through `_mlir_ciface_` as cheap as it can be.

#ifndef MASK_LIB_CONVERSION_LLVM_CINTERFACE_H
#define MASK_LIB_CONVERSION_LLVM_CINTERFACE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::mask {

/// Upstream's wrapper copies every field of every descriptor to the stack, and
/// calls the function. This puts the code in the wrapper, which then reads only
/// the fields that it needs, and has the function call the wrapper instead.
/// Both keep their signatures, and there is still one copy of the code.
void moveBodiesIntoCInterfaces(ModuleOp module);

} // namespace mlir::mask

#endif // MASK_LIB_CONVERSION_LLVM_CINTERFACE_H
