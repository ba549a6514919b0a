// Mask's ops in the transform dialect.

#ifndef MASK_TRANSFORMOPS_TRANSFORMOPS_H
#define MASK_TRANSFORMOPS_TRANSFORMOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/IR/OpImplementation.h"

#define GET_OP_CLASSES
#include "Mask/TransformOps/TransformOps.h.inc"

namespace mlir::mask {

/// Adds the ops to the transform dialect. `registerDialects` calls this.
void registerTransformDialectExtension(DialectRegistry &registry);

} // namespace mlir::mask

#endif // MASK_TRANSFORMOPS_TRANSFORMOPS_H
