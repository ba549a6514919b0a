// One loop nest over a chain of fused ops, and the two ways to emit it.

#ifndef MASK_LIB_TILES_NEST_H
#define MASK_LIB_TILES_NEST_H

#include "Memory.h"
#include "Operands.h"

#include "llvm/ADT/MapVector.h"

namespace mlir::mask::tiles {

/// A tile or memref, and the loop that runs along each of its dimensions.
struct LoopOperand {
  Value value;
  Dims loops;
};

struct Nest {
  /// Gives the location and the strategy.
  Operation *op;
  /// Whether each output just takes its input; a further input is a mask. If
  /// not, the nest computes `op`: a reduction, contraction, scan or scatter.
  bool isCopy = true;
  /// For each loop: its bound, its first position and its number of points.
  SmallVector<int64_t> capacity;
  Indices origin;
  Indices sizes;
  SmallVector<LoopOperand> inputs;
  /// Memrefs that start at `origin`. Accumulators hold their initial values.
  SmallVector<LoopOperand> outputs;
  /// The memref that holds each tile at which the chain ends.
  llvm::MapVector<Value, Value> leaves;
  /// The ops of the chain.
  SetVector<Operation *> fused;
  /// Each way in which a leaf is read.
  SmallVector<LoopOperand> reads;

  /// Whether `loop` combines elements.
  bool isReduction(int64_t loop) const {
    return !outputs.empty() && !llvm::is_contained(outputs.back().loops, loop);
  }
};

/// One step of a contraction, on scalars.
Value multiplyAdd(OpBuilder &b, ContractOp op, Value lhs, Value rhs, Value sum);

/// Whether a `linalg.generic` can say what `nest` does.
bool fitsLinalg(const Nest &nest);
Operation *emitAsLinalg(MemoryBuilder &b, const Nest &nest);

/// Emits loops over tiles of a few vectors of `lanes` elements. `extents` has
/// the valid shape of each tile in the chain.
void emitAsLoops(MemoryBuilder &b, const Nest &nest, int64_t lanes,
                 const DenseMap<Value, Indices> &extents);

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_NEST_H
