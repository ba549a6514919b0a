#include "Domain.h"

#include "IR/Indices.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::mask;

bool mask::hasDomain(Operation *op) {
  if (std::optional<IndexedAccess> access = IndexedAccess::match(op))
    return !isa<TileType>(access->memory->get().getType()) &&
           countRowDims(access->type, OperandRange(access->indices)) == 0;
  if (auto scan = dyn_cast<ScanOp>(op))
    return !scan.getReverse();
  return isa<LoadOp, StoreOp, MapOp, ReduceOp, ContractOp, BroadcastOp,
             TransposeOp, IotaOp, PadOp, NarrowOp>(op);
}

bool mask::isMove(Operation *op) {
  return isa<SliceOp, ConcatOp, FlipOp, PrintOp, AssertOp>(op) ||
         (isa<GatherOp, ScatterOp, AtomicScatterOp, ScanOp>(op) &&
          !hasDomain(op));
}

SmallVector<int64_t> mask::getDomainCapacities(Operation *op) {
  if (auto contract = dyn_cast<ContractOp>(op))
    return contract.getLoopCapacities();
  Value whole = isa<StoreOp, ScatterOp, ReduceOp>(op) ? op->getOperand(0)
                                                      : op->getResult(0);
  return to_vector(cast<TileType>(whole.getType()).getShape());
}

static SmallVector<int64_t> getDims(AffineMap map) {
  return llvm::map_to_vector(llvm::seq(map.getNumResults()), [&](unsigned k) {
    return static_cast<int64_t>(map.getDimPosition(k));
  });
}

SmallVector<int64_t> mask::getCombinedDims(Operation *op) {
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return to_vector(reduce.getDimensions());
  if (auto scan = dyn_cast<ScanOp>(op))
    return {static_cast<int64_t>(scan.getDimension())};
  if (auto contract = dyn_cast<ContractOp>(op)) {
    AffineMap kept = contract.getIndexingMapsArray().back();
    return getOtherDims(kept.getNumDims(), getDims(kept));
  }
  return {};
}

/// A tile of the domain's rank spans all of it; any other, what is kept.
static SmallVector<int64_t> getDimsByRank(Operation *op, Value tile) {
  auto rank = static_cast<int64_t>(getDomainCapacities(op).size());
  if (cast<TileType>(tile.getType()).getRank() == rank)
    return to_vector(llvm::seq(rank));
  return getOtherDims(rank, getCombinedDims(op));
}

SmallVector<int64_t> mask::getDomainDims(OpOperand &tile) {
  Operation *op = tile.getOwner();
  if (auto contract = dyn_cast<ContractOp>(op))
    return getDims(contract.getIndexingMapsArray()[tile.getOperandNumber()]);
  if (auto transpose = dyn_cast<TransposeOp>(op))
    return invertPermutationVector(transpose.getPermutation());
  if (auto broadcast = dyn_cast<BroadcastOp>(op))
    return getOtherDims(broadcast.getType().getRank(),
                        broadcast.getAddedDims());
  // A reduction's mask may also be one of its inits, and is its last operand.
  auto masked = dyn_cast<MaskableOpInterface>(op);
  if (masked && masked.getExtraMask() == tile.get() &&
      (!isa<ReduceOp>(op) ||
       tile.getOperandNumber() + 1 == op->getNumOperands()))
    return masked.getMaskedDims();
  return getDimsByRank(op, tile.get());
}

SmallVector<int64_t> mask::getDomainDims(OpResult tile) {
  if (auto contract = dyn_cast<ContractOp>(tile.getOwner()))
    return getDims(contract.getIndexingMapsArray().back());
  return getDimsByRank(tile.getOwner(), tile);
}
