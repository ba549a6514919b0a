// The rewrites behind the passes of EdgePasses.td.

#ifndef MASK_TRANSFORMS_EDGE_H
#define MASK_TRANSFORMS_EDGE_H

#include "Mask/Target/Target.h"
#include "Mask/Transforms/CostModel.h"
#include "mlir/IR/Operation.h"

namespace mlir::mask {

/// Makes each load and store on a memref or tensor under `root` `in_bounds`.
void resolveBounds(Operation *root);

/// Treats the edge of each ragged loop in the function or module `root`, by
/// `option` where no attribute asks for another strategy.
void applyStrategies(Operation *root, Strategy option, const Target &target,
                     const CostModel &costModel = nullptr);

} // namespace mlir::mask

#endif // MASK_TRANSFORMS_EDGE_H
