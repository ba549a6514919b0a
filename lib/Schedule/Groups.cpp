#include "Groups.h"

#include "Analysis/Aliasing.h"
#include "BodyArray.h"
#include "Chains.h"
#include "Support/TensorOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::mask;

/// The subscripts with which `op` reaches `memory`.
static AffineMap getMap(linalg::LinalgOp op, Value memory) {
  auto number = llvm::find(op->getOperands(), memory) - op->operand_begin();
  return op.getIndexingMapsArray()[number];
}

std::optional<GroupSum> GroupSum::find(linalg::LinalgOp product) {
  Value temporary = product.getDpsInits()[0];
  Operation *next = product->getNextNode();
  while (next && canPass(*next))
    next = next->getNextNode();
  auto sum = dyn_cast_if_present<linalg::GenericOp>(next);
  linalg::FillOp fill = findFill(product);
  if (!sum || !fill || !sum.hasPureBufferSemantics() ||
      sum.getNumReductionLoops() != 1 || sum.getNumLoops() < 3 ||
      !getMaskAttrs(sum).empty() || !getMaskAttrs(product).empty() ||
      !product.hasOnlyProjectedPermutations() ||
      !cast<linalg::LinalgOp>(*sum).hasOnlyProjectedPermutations() ||
      !llvm::all_of(
          *sum.getBody(),
          [](Operation &step) { return isMemoryEffectFree(&step); }) ||
      llvm::count(sum.getInputs(), temporary) != 1 ||
      !getMap(sum, temporary).isPermutation() ||
      !isOwnedBy(temporary, {fill, product, sum}) ||
      temporary.getParentBlock() != sum->getBlock())
    return std::nullopt;
  // The sum must not write what a later group reads.
  for (Value output : sum.getOutputs())
    for (Value input : sum.getInputs())
      if (auto type = dyn_cast<MemRefType>(input.getType());
          type && (!type.isStrided() || mayAlias(output, input)))
        return std::nullopt;

  SmallVector<unsigned> reduced;
  sum.getReductionDims(reduced);
  unsigned dim =
      *getMap(sum, temporary)
           .getResultPosition(getAffineDimExpr(reduced[0], sum.getContext()));
  unsigned loop = getMap(product, temporary).getDimPosition(dim);
  auto isWrittenOnce = [&](OpOperand &output) {
    return !sum.getMatchingIndexingMap(&output).isFunctionOfDim(reduced[0]);
  };
  // A loop that only one factor has is a row or a column, and no group.
  if (!llvm::all_of(sum.getDpsInitsMutable(), isWrittenOnce) ||
      !llvm::all_of(product.getIndexingMapsArray(), [&](AffineMap map) {
        return map.getNumResults() == 0 || map.isFunctionOfDim(loop);
      }))
    return std::nullopt;
  return GroupSum{sum, temporary, dim};
}

/// A copy of `slice` whose elements lie in a row.
static Value makeDense(ImplicitLocOpBuilder &b, Value slice) {
  Value dense =
      allocateTemporary(b, memref::getMixedSizes(b, b.getLoc(), slice),
                        getElementTypeOrSelf(slice));
  linalg::CopyOp::create(b, slice, dense);
  return dense;
}

void GroupSum::emitLoop(linalg::FillOp fill) const {
  SmallVector<linalg::LinalgOp> ops;
  for (Operation *op = fill->getNextNode(); ops.empty() || ops.back() != sum;
       op = op->getNextNode())
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      ops.push_back(structured);
  ImplicitLocOpBuilder b(ops.back()->getLoc(), ops.back());
  SmallVector<OpFoldResult> sizes =
      memref::getMixedSizes(b, b.getLoc(), temporary);
  Value count = getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes[dim]);
  sizes.erase(sizes.begin() + dim);
  Value part = allocateTemporary(b, sizes, getElementTypeOrSelf(temporary));
  Value zero = arith::ConstantIndexOp::create(b, 0);
  auto groups =
      scf::ForOp::create(b, zero, count, arith::ConstantIndexOp::create(b, 1));
  Value group = groups.getInductionVar();

  b.setInsertionPointToStart(groups.getBody());
  Operation *first = linalg::FillOp::create(b, fill.value(), part);
  Operation *last = first;
  fill->erase();
  for (linalg::LinalgOp op : ops) {
    unsigned loop = getMap(op, temporary).getDimPosition(dim);
    llvm::SmallBitVector gone(op.getNumLoops());
    gone.set(loop);
    SmallVector<Value> operands = op->getOperands();
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    for (auto [operand, map] : llvm::zip(operands, maps)) {
      // Nothing may stand between a contraction and its epilogue.
      b.setInsertionPoint(first);
      if (auto own = map.getResultPosition(b.getAffineDimExpr(loop))) {
        operand =
            operand == temporary ? part : sliceAt(b, operand, *own, group);
        map = map.dropResult(*own);
        // The scales of one group are read again by each row.
        if (op == ops.back() && map.getNumResults() == 1 &&
            !cast<MemRefType>(operand.getType()).isLastDimUnitStride())
          operand = makeDense(b, operand);
      }
      map = compressDims(map, gone);
    }
    SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
    iterators.erase(iterators.begin() + loop);
    b.setInsertionPointAfter(last);
    auto copy = linalg::GenericOp::create(
        b, ValueRange(operands).take_front(op.getNumDpsInputs()),
        ValueRange(operands).take_back(op.getNumDpsInits()), maps, iterators);
    last = copy;
    copy.getRegion().takeBody(op->getRegion(0));
    for (auto index : collectOps<linalg::IndexOp>(copy)) {
      if (index.getDim() == loop)
        IRRewriter(index).replaceOp(index, group);
      else if (index.getDim() > loop)
        index.setDim(index.getDim() - 1);
    }
    op->erase();
  }
  for (Operation *dealloc : llvm::make_early_inc_range(temporary.getUsers()))
    if (isa<memref::DeallocOp>(dealloc))
      dealloc->erase();
  if (temporary.use_empty())
    temporary.getDefiningOp()->erase();
}
