// How the integers in a tile change along its last dimension, the lanes. In
//
//   %at[i, j] = %ids[i] * %width + j
//
// they are consecutive, so each row of a gather at `%at` is one run of memory.

#ifndef MASK_LIB_ANALYSIS_CONSECUTIVE_H
#define MASK_LIB_ANALYSIS_CONSECUTIVE_H

#include "mlir/IR/Operation.h"

namespace mlir::mask {

/// Whether each element of `tile` is one more than the one in the lane before,
/// unless that wraps.
bool isConsecutive(Value tile);

/// Whether the lanes of a gather or scatter on a memref are neighbours in it.
/// An index that has wrapped is negative, so the first lane of a row then still
/// tells where each active one is.
bool movesRows(Operation *op);
/// The same for the elements along `dim` of its tile.
bool movesRuns(Operation *op, int64_t dim);

} // namespace mlir::mask

#endif // MASK_LIB_ANALYSIS_CONSECUTIVE_H
