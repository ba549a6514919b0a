// `bf16` without the compiler's support library.

#ifndef MASK_LIB_BACKENDS_LLVM_BFLOAT16_H
#define MASK_LIB_BACKENDS_LLVM_BFLOAT16_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::mask {

/// Has an op of the LLVM dialect that only moves `bf16` move `i16` instead.
/// LLVM would carry it from block to block as an `f32`, and round that again.
void moveBFloat16AsIntegers(Operation *op);

} // namespace mlir::mask

#endif // MASK_LIB_BACKENDS_LLVM_BFLOAT16_H
