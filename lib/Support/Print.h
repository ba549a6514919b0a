// The scalar code of `mask.print`.

#ifndef MASK_LIB_SUPPORT_PRINT_H
#define MASK_LIB_SUPPORT_PRINT_H

#include "mlir/IR/Builders.h"

namespace mlir::mask {

/// Prints a line with `label` and the elements of `memref` within `extents`: by
/// `gpu.printf` if `forGPU`, and else by `vector.print`.
void emitPrint(ImplicitLocOpBuilder &b, StringRef label, Value memref,
               ValueRange extents, bool forGPU);

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_PRINT_H
