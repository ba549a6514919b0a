// What gathers, scatters and atomic scatters have in common.

#ifndef MASK_LIB_IR_INDICES_H
#define MASK_LIB_IR_INDICES_H

#include "Mask/IR/MaskOps.h"

namespace mlir::mask {

struct IndexedAccess {
  /// Nothing if `op` is none of the three.
  static std::optional<IndexedAccess> match(Operation *op);

  OpOperand *memory;
  MutableOperandRange indices;
  TileType type;
};

/// How many trailing dimensions of `type` its index tiles do not span.
size_t countRowDims(TileType type, ValueRange indices);

/// The same indices, with tiles that span all dimensions.
SmallVector<Value> spreadIndices(ImplicitLocOpBuilder &b,
                                 const IndexedAccess &access);

/// The size of a memref or tensor along `dim`, or the extent of a tile or
/// buffer.
Value buildDim(ImplicitLocOpBuilder &b, Value memory, int64_t dim);

/// Whether the signed `position`, of any width, is in `[0, size)`.
Value buildIsInside(ImplicitLocOpBuilder &b, Value position, Value size);

/// A full tile with the capacity of `type`: `offset` plus each position along
/// `dim`.
Value buildPositions(ImplicitLocOpBuilder &b, TileType type, int64_t dim,
                     Value offset);

/// Whether every valid element of `flags` is true.
ReduceOp buildAll(ImplicitLocOpBuilder &b, Value flags);

} // namespace mlir::mask

#endif // MASK_LIB_IR_INDICES_H
