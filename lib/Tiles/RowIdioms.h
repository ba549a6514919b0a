// What Mask does for a softmax on tensors, for one that comes from tiles.

#ifndef MASK_LIB_TILES_ROWIDIOMS_H
#define MASK_LIB_TILES_ROWIDIOMS_H

#include "mlir/IR/Block.h"

namespace mlir::mask::tiles {

/// `block` has fills, and `linalg.generic` ops of one output.
///
/// Marks each `exp(x - max x)`, and lets an op sum what it writes.
void improveRows(Block &block);

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_ROWIDIOMS_H
