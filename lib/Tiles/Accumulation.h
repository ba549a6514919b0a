// Follows a sum through the loops that carry it.

#ifndef MASK_LIB_TILES_ACCUMULATION_H
#define MASK_LIB_TILES_ACCUMULATION_H

#include "mlir/IR/Value.h"

namespace mlir::mask::tiles {

/// A reduction or contraction, and the loops that carry its result.
struct Accumulation {
  Operation *op;
  Value init;
  SmallVector<Value> carriers;
};

/// The one that `value` is the end of, if its order is free.
std::optional<Accumulation> findAccumulation(Value value);

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_ACCUMULATION_H
