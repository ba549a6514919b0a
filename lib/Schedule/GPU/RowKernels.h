// Runs statements that share their rows, such as a softmax, as one launch.

#ifndef MASK_LIB_SCHEDULE_GPU_ROWKERNELS_H
#define MASK_LIB_SCHEDULE_GPU_ROWKERNELS_H

#include "Schedule/FusionPlan.h"

namespace mlir::mask {

/// Whether the first `shared` loops of `statement` may have enough iterations
/// to give each block whole rows.
bool hasEnoughRows(const Statement &statement, unsigned shared);

/// The ops stay.
void emitRowKernels(ImplicitLocOpBuilder &b, const FusionGroup &group);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_GPU_ROWKERNELS_H
