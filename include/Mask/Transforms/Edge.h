// The rewrites behind the passes of EdgePasses.td.

#ifndef MASK_TRANSFORMS_EDGE_H
#define MASK_TRANSFORMS_EDGE_H

#include "mlir/IR/Operation.h"

namespace mlir::mask {

/// Makes each load and store on a memref or tensor under `root` `in_bounds`.
void resolveBounds(Operation *root);

} // namespace mlir::mask

#endif // MASK_TRANSFORMS_EDGE_H
