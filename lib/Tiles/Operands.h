// The roles of a tile op's operands, and lists that follow their dimensions.

#ifndef MASK_LIB_TILES_OPERANDS_H
#define MASK_LIB_TILES_OPERANDS_H

#include "Analysis/Domain.h"
#include "IR/Traps.h"
#include "Mask/IR/MaskOps.h"

namespace mlir::mask::tiles {

/// For each dimension of a tile, the loop that runs along it.
using Dims = SmallVector<int64_t>;

inline Dims getIdentityDims(size_t rank) {
  return llvm::to_vector(llvm::seq<int64_t>(rank));
}

/// The dimensions of its op's domain that `result` spans; none for a scalar.
inline Dims getResultDims(OpResult result) {
  return isa<TileType>(result.getType()) ? getDomainDims(result) : Dims();
}

/// The initial values of a reduction, scan or contraction; else none.
inline MutableArrayRef<OpOperand> getInits(Operation *op) {
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return reduce.getInitsMutable();
  if (auto scan = dyn_cast<ScanOp>(op))
    return scan.getInitsMutable();
  if (auto contract = dyn_cast<ContractOp>(op))
    return contract.getAccMutable();
  return {};
}

/// The other operands that are tiles.
inline SmallVector<OpOperand *> getTileInputs(Operation *op) {
  MutableArrayRef<OpOperand> inits = getInits(op);
  SmallVector<OpOperand *> inputs;
  for (OpOperand &operand : op->getOpOperands())
    if (isa<TileType>(operand.get().getType()) &&
        !llvm::is_contained(llvm::make_pointer_range(inits), &operand))
      inputs.push_back(&operand);
  return inputs;
}

/// Whether `op`, a scalar one, takes about one instruction for each vector.
inline bool isCheap(Operation &op) {
  return op.hasTrait<OpTrait::IsTerminator>() ||
         (isa_and_present<arith::ArithDialect>(op.getDialect()) &&
          !isa<arith::DivFOp, arith::RemFOp>(op) && !mayTrap(&op));
}

inline bool isCheap(Block &body) {
  return llvm::all_of(body, [](Operation &op) { return isCheap(op); });
}

/// The entries of `values` at `dims`.
template <typename Values>
Values pick(const Values &values, const Dims &dims) {
  Values picked;
  for (int64_t dim : dims)
    picked.push_back(values[dim]);
  return picked;
}

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_OPERANDS_H
