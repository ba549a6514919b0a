// Parallel loops, which are called grids here, as nests of `scf.for`.

#ifndef MASK_LIB_SUPPORT_GRIDS_H
#define MASK_LIB_SUPPORT_GRIDS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mask {

/// Whether `op` is an `scf.parallel`, or an `scf.forall` without results.
bool isGrid(Operation *op);

/// Replaces a grid by loops with its attributes, and returns those.
SmallVector<scf::ForOp> toForLoops(Operation *grid);

/// Withdraws the promise, if `op` makes one, that its trips are independent.
void makeSequential(Operation *op);

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_GRIDS_H
