// Shortens the lives of the buffers that bufferization makes.

#ifndef MASK_LIB_MEMORY_TEMPORARIES_H
#define MASK_LIB_MEMORY_TEMPORARIES_H

#include "Support/Ownership.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::mask {

/// Moves each deallocation with `kTemporaryAttr` to just after the last use of
/// its buffer.
/// Upstream's pass for this would also move one past a raw pointer's use.
void freeTemporariesEarly(Operation *root);

/// The op that frees `alloc`, if it is one and in the same block.
Operation *findDeallocInBlock(Operation *alloc);

} // namespace mlir::mask

#endif // MASK_LIB_MEMORY_TEMPORARIES_H
