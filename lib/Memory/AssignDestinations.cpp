// Expects linalg ops on tensors, after fusion. Leaves destinations that
// One-Shot Bufferize can use in place. Only destinations whose contents nothing
// reads are exchanged, so no value changes.

#include "IR/Traps.h"
#include "InsertChains.h"
#include "Mask/Transforms/Passes.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/SubsetOpInterface.h"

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

/// Whether `user` leads to a memref of its operand. Bufferization does not see
/// the later reads of that.
static bool exposesMemory(Operation *user) {
  return isa<bufferization::ToBufferOp>(user) ||
         (isa<tensor::CastOp, tensor::ExtractSliceOp, tensor::CollapseShapeOp,
              tensor::ExpandShapeOp, tensor::ReshapeOp, arith::SelectOp>(
              user) &&
          llvm::any_of(user->getUsers(), exposesMemory));
}

/// Whether every other use of the value ends earlier in the same block.
static bool isLastUse(OpOperand &use) {
  Operation *op = use.getOwner();
  return llvm::all_of(use.get().getUses(), [&](OpOperand &other) {
    Operation *user = op->getBlock()->findAncestorOpInBlock(*other.getOwner());
    return &other == &use || (user && user->isBeforeInBlock(op) &&
                              !exposesMemory(other.getOwner()));
  });
}

/// Whether every other use of the value only asks for its shape.
static bool isOnlyUse(OpOperand &use) {
  return llvm::all_of(use.get().getUses(), [&](OpOperand &other) {
    return &other == &use || isa<tensor::DimOp>(other.getOwner());
  });
}

/// Moves the ops that `values` depend on to before `point`, unless one of them
/// needs `point` itself or must stay where it is.
static LogicalResult hoistBefore(ValueRange values, Operation *point,
                                 DominanceInfo &dominance) {
  BackwardSliceOptions options([&](Operation *op) {
    return !dominance.properlyDominates(op, point, /*enclosingOpOk=*/false);
  });
  options.inclusive = true;
  options.omitBlockArguments = true;
  options.omitUsesFromAbove = false;
  SetVector<Operation *> later;
  for (Value value : values) {
    if (dominance.properlyDominates(value, point))
      continue;
    if (isa<BlockArgument>(value) ||
        failed(getBackwardSlice(value, &later, options)))
      return failure();
  }
  if (llvm::any_of(later, [&](Operation *op) {
        return op == point || op->getBlock() != point->getBlock() ||
               !isPure(op) || mayTrap(op);
      }))
    return failure();
  for (Operation *op : later)
    op->moveBefore(point);
  return success();
}

namespace {
/// Lets ops work in place, as they are visited in program order.
class StorageReuser {
public:
  explicit StorageReuser(DominanceInfo &dominance) : dominance(dominance) {}
  void visit(Operation *op);

private:
  void reuseInput(linalg::LinalgOp op, OpOperand &init);

  DominanceInfo &dominance;
  /// The latest value in each temporary, with the use of its `tensor.empty`.
  /// That is null once the temporary has been reshaped.
  DenseMap<Value, OpOperand *> temporaries;
  /// How many ops have written the storage of a value, one after the other.
  DenseMap<Value, size_t> numWrites;
};
} // namespace

void StorageReuser::reuseInput(linalg::LinalgOp op, OpOperand &init) {
  Value dest = init.get();
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value value = input->get();
    if (!temporaries.contains(value) || value.getType() != dest.getType() ||
        value.getParentBlock() != op->getBlock() ||
        op.getMatchingIndexingMap(input) != op.getMatchingIndexingMap(&init) ||
        numWrites.lookup(value) >= kMostReuses || !isLastUse(*input))
      continue;
    // The temporary's whole life moves into a destination that is the user's.
    if (!dest.getDefiningOp<tensor::EmptyOp>()) {
      OpOperand *start = temporaries.at(value);
      if (!start || !isOnlyUse(init) ||
          failed(hoistBefore(dest, start->getOwner(), dominance)))
        continue;
      start->set(dest);
      temporaries.erase(value);
    }
    init.set(value);
    return;
  }
}

/// Reads `init` in place of each input that is the same element. In an op with
/// a reduction, bufferization would take the two for a conflict.
static void readInPlace(linalg::GenericOp op, OpOperand &init) {
  for (OpOperand *input : op.getDpsInputOperands())
    if (input->get() == init.get() &&
        op.getMatchingIndexingMap(input) == op.getMatchingIndexingMap(&init))
      op.getMatchingBlockArgument(input).replaceAllUsesWith(
          op.getMatchingBlockArgument(&init));
}

void StorageReuser::visit(Operation *op) {
  if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op) &&
      isLastUse(op->getOpOperand(0)) && temporaries.erase(op->getOperand(0))) {
    temporaries[op->getResult(0)] = nullptr;
    numWrites.try_emplace(op->getResult(0),
                          numWrites.lookup(op->getOperand(0)));
  }
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || !structured.hasPureTensorSemantics())
    return;
  for (OpOperand &init : structured.getDpsInitsMutable()) {
    if (structured.getMatchingIndexingMap(&init).isPermutation()) {
      if (!structured.payloadUsesValueFromOperand(&init))
        reuseInput(structured, init);
      if (auto generic = dyn_cast<linalg::GenericOp>(op))
        readInPlace(generic, init);
    }
    numWrites.try_emplace(structured.getTiedOpResult(&init),
                          numWrites.lookup(init.get()) + 1);
    OpOperand *start = temporaries.lookup_or(init.get(), &init);
    if (init.get().getDefiningOp<tensor::EmptyOp>() ||
        temporaries.erase(init.get()))
      temporaries[structured.getTiedOpResult(&init)] = start;
  }
}

/// A producer can write into a slice only if the slice's place is known by
/// then, but a concatenation or a pad allocates after its parts are computed.
static void hoistInsertionPlace(tensor::InsertSliceOp insert,
                                DominanceInfo &dominance) {
  Operation *first = nullptr;
  Value part = insert.getSource();
  while (auto producer = part.getDefiningOp<linalg::LinalgOp>()) {
    first = producer;
    part = producer.getDpsInitOperand(cast<OpResult>(part).getResultNumber())
               ->get();
  }
  if (first && part.getDefiningOp<tensor::EmptyOp>())
    (void)hoistBefore(insert->getOperands().drop_front(), first, dominance);
}

/// Whether the storage of the used tensor holds nothing that another op needs
/// or may overwrite, all the way from its `tensor.empty`.
static bool hasStorageToItself(OpOperand *use) {
  while (isOnlyUse(*use)) {
    auto result = dyn_cast<OpResult>(use->get());
    Operation *op = result ? result.getOwner() : nullptr;
    if (auto styled = dyn_cast_if_present<DestinationStyleOpInterface>(op))
      use = styled.getTiedOpOperand(result);
    else if (auto loop = dyn_cast_if_present<scf::ForOp>(op))
      use = loop.getTiedLoopInit(result);
    else if (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                             tensor::ExpandShapeOp>(op))
      use = &op->getOpOperand(0);
    else
      return isa_and_present<tensor::EmptyOp>(op);
  }
  return false;
}

/// Under `restrict`, upstream computes a tensor right in the memref that it is
/// stored to, and then lets the tensor's later users overwrite that memref.
static void protectStoredTensor(bufferization::MaterializeInDestinationOp op) {
  if (op.getRestrict() && !hasStorageToItself(&op.getSourceMutable()))
    op.setRestrict(false);
}

/// Lets ops compute a tensor in the place that it is inserted or copied into.
/// Left to itself, upstream takes an op's results for known inside that op.
static LogicalResult computeInPlace(RewriterBase &rewriter, Operation *root,
                                    DominanceInfo &dominance) {
  bool hasFunctions = isa<ModuleOp>(root);
  bufferization::OneShotBufferizationOptions options;
  options.bufferizeFunctionBoundaries = hasFunctions;
  options.allowReturnAllocsFromLoops = true;
  bufferization::OneShotAnalysisState state(root, options);
  if (failed(hasFunctions ? bufferization::analyzeModuleOp(root, state)
                          : bufferization::analyzeOp(root, state)))
    return failure();
  auto getPlace = [&](RewriterBase &builder, SubsetInsertionOpInterface insert,
                      tensor::EmptyOp empty, Operation *user) -> Value {
    if (failed(hoistBefore(insert.getValuesNeededToBuildSubsetExtraction(),
                           user, dominance)))
      return nullptr;
    return bufferization::buildSubsetExtraction(builder, insert, empty, user);
  };
  return bufferization::eliminateEmptyTensors(rewriter, root, state, getPlace);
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

    DominanceInfo dominance(root);
    StorageReuser reuser(dominance);
    for (Operation *op : collectOps<Operation *>(root))
      reuser.visit(op);
    bool hasLongChain = hasLongInsertChain(root);
    if (!hasLongChain)
      for (auto insert : collectOps<tensor::InsertSliceOp>(root))
        hoistInsertionPlace(insert, dominance);
    root->walk(protectStoredTensor);
    // This runs the whole analysis of bufferization, which is not linear.
    if (!hasLongChain &&
        !collectOps<SubsetInsertionOpInterface>(root).empty() &&
        failed(computeInPlace(rewriter, root, dominance)))
      return signalPassFailure();
    RewritePatternSet patterns(&getContext());
    linalg::populateEraseUnusedOperandsAndResultsPatterns(patterns);
    simplifyTensorOps(root, std::move(patterns));
  }
};
} // namespace
