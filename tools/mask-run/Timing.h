#ifndef MASK_RUN_TIMING_H
#define MASK_RUN_TIMING_H

#include "Call.h"

namespace mlir::mask::run {

/// Times `kernels` on the same inputs and prints one table, with each one's
/// speed relative to the first.
void printTimings(ArrayRef<const Kernel *> kernels, ArrayRef<Input> inputs);

} // namespace mlir::mask::run

#endif // MASK_RUN_TIMING_H
