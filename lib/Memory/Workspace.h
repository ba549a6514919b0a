// Lays the temporaries of a block out in one allocation.

#ifndef MASK_LIB_MEMORY_WORKSPACE_H
#define MASK_LIB_MEMORY_WORKSPACE_H

#include "mlir/IR/Operation.h"

namespace mlir::mask {

/// `allocs` are all `memref.alloc` or all `gpu.alloc`, in the program's order.
/// Replaces the temporaries among them by views of one buffer for each
/// block outside all loops. Temporaries whose lives do not overlap share a
/// place in it. One whose size is not known in time keeps its own allocation.
///
/// `serialize(op, region)` must let the trips of the loops between the two
/// share storage.
void shareWorkspaces(ArrayRef<Operation *> allocs,
                     function_ref<void(Operation *, Region &)> serialize);

} // namespace mlir::mask

#endif // MASK_LIB_MEMORY_WORKSPACE_H
