// `bf16` without the compiler's support library.

#ifndef MASK_LIB_CONVERSION_LLVM_BFLOAT16_H
#define MASK_LIB_CONVERSION_LLVM_BFLOAT16_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::mask {

/// Computes in `f32`, rounds after each op, and converts by bit operations.
void populateBFloat16Patterns(RewritePatternSet &patterns);

} // namespace mlir::mask

#endif // MASK_LIB_CONVERSION_LLVM_BFLOAT16_H
