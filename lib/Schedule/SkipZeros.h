// Leaves out the parts of a contraction that multiply by zero, as half of
// attention does under a causal mask.

#ifndef MASK_LIB_SCHEDULE_SKIPZEROS_H
#define MASK_LIB_SCHEDULE_SKIPZEROS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::mask {

/// If `op` is a deep product of two matrices, the first of which is `weights`,
/// cuts its depth into pieces that run only if they can change the result. The
/// output must start as +0.
void skipZeros(linalg::GenericOp op, Value weights);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_SKIPZEROS_H
