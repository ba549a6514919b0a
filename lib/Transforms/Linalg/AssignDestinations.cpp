// Expects linalg ops on tensors, after fusion. Leaves destinations that
// One-Shot Bufferize can use in place. Only destinations whose contents nothing
// reads are exchanged, so no value changes.

#include "Mask/Transforms/Passes.h"
#include "Utils.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_ASSIGNDESTINATIONSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

/// Front ends share one `tensor.empty`, or one fill of it, between many ops.
/// Filling again is cheaper than the copy that a second writer would need, and
/// the vectorizer folds a fill into the op right after it.
static void unshareDestinations(RewriterBase &rewriter, linalg::LinalgOp op) {
  rewriter.setInsertionPoint(op);
  SmallVector<Operation *> fills;
  for (OpOperand &operand : op->getOpOperands()) {
    OpOperand *storage = &operand;
    auto fill = operand.get().getDefiningOp<linalg::FillOp>();
    if (fill && op.isDpsInit(&operand) &&
        fill.output().getDefiningOp<tensor::EmptyOp>()) {
      fill = cast<linalg::FillOp>(rewriter.clone(*fill));
      fills.push_back(fill);
      operand.set(fill.getResult(0));
      storage = fill.getDpsInitOperand(0);
    }
    if (auto empty = storage->get().getDefiningOp<tensor::EmptyOp>()) {
      Operation *own = rewriter.clone(*empty);
      storage->set(own->getResult(0));
    }
  }
  for (Operation *fill : fills)
    rewriter.moveOpBefore(fill, op);
}

/// Whether every other use of the value comes earlier in the same block.
static bool isLastUse(OpOperand &use) {
  Operation *op = use.getOwner();
  return llvm::all_of(use.get().getUses(), [&](OpOperand &other) {
    Operation *user = op->getBlock()->findAncestorOpInBlock(*other.getOwner());
    return &other == &use || (user && user->isBeforeInBlock(op));
  });
}

/// Whether every other use of the value only asks for its shape.
static bool isOnlyUse(OpOperand &use) {
  return llvm::all_of(use.get().getUses(), [&](OpOperand &other) {
    return &other == &use || isa<tensor::DimOp>(other.getOwner());
  });
}

namespace {
/// Lets elementwise ops work in place, as they are visited in program order.
class StorageReuser {
public:
  explicit StorageReuser(Operation *root) : dominance(root) {}
  void visit(linalg::LinalgOp op);

private:
  void reuseInput(linalg::LinalgOp op, OpOperand &init);

  DominanceInfo dominance;
  /// For each result that lives in a temporary, the use of that `tensor.empty`.
  DenseMap<Value, OpOperand *> temporaries;
};
} // namespace

void StorageReuser::reuseInput(linalg::LinalgOp op, OpOperand &init) {
  Value dest = init.get();
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value value = input->get();
    OpOperand *temporary = temporaries.lookup(value);
    if (!temporary || value.getType() != dest.getType() ||
        value.getParentBlock() != op->getBlock() ||
        op.getMatchingIndexingMap(input) != op.getMatchingIndexingMap(&init) ||
        !isLastUse(*input))
      continue;
    // The temporary's whole life moves into a destination that is the user's.
    if (!dest.getDefiningOp<tensor::EmptyOp>()) {
      if (!isOnlyUse(init) ||
          !dominance.properlyDominates(dest, temporary->getOwner()))
        continue;
      temporary->set(dest);
      temporaries.erase(value);
    }
    init.set(value);
    // Bufferization sees no conflict in a read of the destination itself.
    if (isa<linalg::GenericOp>(op))
      op.getMatchingBlockArgument(input).replaceAllUsesWith(
          op.getMatchingBlockArgument(&init));
    return;
  }
}

void StorageReuser::visit(linalg::LinalgOp op) {
  for (OpOperand &init : op.getDpsInitsMutable()) {
    if (op.getMatchingIndexingMap(&init).isPermutation() &&
        !op.payloadUsesValueFromOperand(&init))
      reuseInput(op, init);
    OpOperand *temporary = init.get().getDefiningOp<tensor::EmptyOp>()
                               ? &init
                               : temporaries.lookup(init.get());
    // Only the last of the values in one temporary may pass it on.
    if (temporary && (temporary == &init || temporaries.erase(init.get())))
      temporaries[op.getTiedOpResult(&init)] = temporary;
  }
}

/// A producer can write into a slice only if the slice's place is known by
/// then, but a concatenation or a pad allocates after its parts are computed.
static void hoistInsertionPlace(RewriterBase &rewriter,
                                tensor::InsertSliceOp insert,
                                DominanceInfo &dominance) {
  Operation *first = nullptr;
  Value part = insert.getSource();
  while (auto producer = part.getDefiningOp<linalg::LinalgOp>()) {
    first = producer;
    part = producer.getDpsInitOperand(cast<OpResult>(part).getResultNumber())
               ->get();
  }
  if (first && first->getBlock() == insert->getBlock() &&
      part.getDefiningOp<tensor::EmptyOp>())
    (void)moveValueDefinitions(rewriter, insert->getOperands().drop_front(),
                               first, dominance);
}

namespace {
struct AssignDestinations
    : mask::impl::AssignDestinationsPassBase<AssignDestinations> {
  void runOnOperation() override {
    Operation *root = getOperation();
    IRRewriter rewriter(&getContext());
    for (auto op : collectOps<linalg::LinalgOp>(root))
      if (op.hasPureTensorSemantics())
        unshareDestinations(rewriter, op);
    simplifyTensorOps(root);

    StorageReuser reuser(root);
    for (auto op : collectOps<linalg::LinalgOp>(root))
      if (op.hasPureTensorSemantics())
        reuser.visit(op);

    DominanceInfo dominance(root);
    for (auto insert : collectOps<tensor::InsertSliceOp>(root))
      hoistInsertionPlace(rewriter, insert, dominance);
    if (failed(bufferization::eliminateEmptyTensors(rewriter, root)))
      return signalPassFailure();
    RewritePatternSet patterns(&getContext());
    linalg::populateEraseUnusedOperandsAndResultsPatterns(patterns);
    simplifyTensorOps(root, std::move(patterns));
  }
};
} // namespace
