// Expects linalg ops on tensors. Leaves elementwise producers inlined in the
// bodies of their consumers, where that saves a temporary and repeats no costly
// work. A producer has no side effects, so it may run wherever its value is
// needed; the consumer keeps its loops, their order and its destinations.
//
// Upstream's fusion is not used because it loses attributes, cannot fuse into a
// destination, and refuses a reduction that takes a loop bound from the fused
// operand alone.

#include "IR/Traps.h"
#include "Mask/Transforms/Passes.h"
#include "ShiftedExps.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Interfaces/CastInterfaces.h"

namespace mlir::mask {
#define GEN_PASS_DEF_FUSEELEMENTWISEPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

namespace {
/// What it costs to compute an element again.
enum class Cost {
  /// A constant, or an element of the one input, at most cast or paired up.
  Free,
  /// A little arithmetic that reads no more memory than the result takes.
  Cheap,
  Costly
};

enum class Fusion {
  None,
  Inline,
  /// The consumer also stores the producer's result, for the other users.
  InlineAndKeep
};

/// An operand of the fused op with its indexing map.
using Access = std::pair<Value, AffineMap>;

/// Builds the generic that replaces one consumer.
class Fuser {
public:
  Fuser(RewriterBase &rewriter, OpOperand &use, bool keepsResult);
  linalg::LinalgOp replaceConsumer();

private:
  Access getAccess(OpOperand &operand);
  void collectOperands();
  /// Maps the arguments of the body of `op` to those of the fused body.
  void mapArguments(linalg::LinalgOp op, ValueRange arguments,
                    IRMapping &mapping);
  Value inlineProducer(ValueRange arguments);

  RewriterBase &rewriter;
  OpOperand &use;
  linalg::LinalgOp producer, consumer;
  bool keepsResult;
  /// From the consumer's loops to the producer's.
  AffineMap toProducerLoops;
  SmallVector<Access> inputs, outputs;
};
} // namespace

static int64_t countOps(linalg::LinalgOp op) {
  int64_t count = 0;
  op.getBlock()->walk([&](Operation *) { ++count; });
  return count;
}

static Cost getCost(linalg::LinalgOp op) {
  int64_t arithmetic = 0;
  for (Operation &nested : op.getBlock()->without_terminator()) {
    if (isa<CastOpInterface, arith::ConstantOp, complex::CreateOp>(nested))
      continue;
    if (!isa<arith::ArithDialect, linalg::LinalgDialect>(nested.getDialect()) ||
        isa<arith::DivFOp, arith::RemFOp>(nested) || mayTrap(&nested))
      return Cost::Costly;
    ++arithmetic;
  }
  int64_t fullReads =
      llvm::count_if(op->getOpOperands(), [&](OpOperand &operand) {
        return op.payloadUsesValueFromOperand(&operand) &&
               op.getRank(&operand) >= std::max(op.getNumLoops(), 1U);
      });
  if (arithmetic == 0)
    return Cost::Free;
  return arithmetic <= kMaxRepeatedOps && fullReads <= 1 ? Cost::Cheap
                                                         : Cost::Costly;
}

/// The op that computes `value` element by element, if there is one.
static linalg::LinalgOp getElementwiseProducer(Value value) {
  auto op = value.getDefiningOp<linalg::LinalgOp>();
  if (!op || op->getNumResults() != 1 || !op.hasPureTensorSemantics() ||
      !writesEachElementOnce(op, *op.getDpsInitOperand(0)))
    return {};
  return isMemoryEffectFree(op) ? op : nullptr;
}

/// Whether `use` reads each element once, in a linalg op next to its producer.
static bool readsOnce(OpOperand &use) {
  auto user = dyn_cast<linalg::LinalgOp>(use.getOwner());
  return user && user->getBlock() == use.get().getParentBlock() &&
         user.getMatchingIndexingMap(&use).isPermutation() &&
         (user.isDpsInput(&use) || writesEachElementOnce(user, use));
}

/// Whether fusing would override what the user asked of `producer`.
static bool hasOwnSchedule(linalg::LinalgOp producer, Operation *consumer) {
  Attribute strategy = producer->getAttr(kStrategyAttr);
  return producer->hasAttr(kScheduleAttr) ||
         (strategy && strategy != consumer->getAttr(kStrategyAttr)) ||
         (producer->hasAttr(kTileSizesAttr) &&
          !consumer->hasAttr(kTileSizesAttr));
}

/// Whether `op` transposes an operand.
static bool changesLayout(linalg::LinalgOp op) {
  AffineMap toLoops = inversePermutation(op.getIndexingMapsArray().back());
  return llvm::any_of(op.getIndexingMapsArray(), [&](AffineMap map) {
    return !map.compose(toLoops).isMinorIdentity();
  });
}

/// From the loops of the op that has `use` to those of the op that computes it.
static AffineMap getLoopMap(OpOperand &use) {
  auto producer = use.get().getDefiningOp<linalg::LinalgOp>();
  auto consumer = cast<linalg::LinalgOp>(use.getOwner());
  return inversePermutation(producer.getIndexingMapsArray().back())
      .compose(consumer.getMatchingIndexingMap(&use));
}

/// Whether a subscript such as `i + j` would become a bare `i`. Its dimension,
/// which may have elements to spare, would then give that loop its length.
static bool baresSubscript(linalg::LinalgOp producer, OpOperand &use) {
  AffineMap toProducerLoops = getLoopMap(use);
  for (AffineMap map : producer.getIndexingMapsArray())
    for (auto [before, after] : llvm::zip_equal(
             map.getResults(), map.compose(toProducerLoops).getResults()))
      if (!isa<AffineDimExpr>(before) && isa<AffineDimExpr>(after))
        return true;
  return false;
}

/// Whether `producer` makes a wide operand of a contraction from narrow
/// elements, as dequantizing does. The operand must run along the result's
/// rows, so that this happens in vectors.
static bool widensWeights(linalg::LinalgOp producer, OpOperand &use) {
  auto consumer = cast<linalg::LinalgOp>(use.getOwner());
  AffineMap result = consumer.getIndexingMapsArray().back();
  auto getBits = [](Value value) {
    Type element = getElementTypeOrSelf(value);
    return element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 64;
  };
  return use.get().hasOneUse() && linalg::isaContractionOpInterface(consumer) &&
         result.getNumResults() > 0 &&
         llvm::is_contained(consumer.getMatchingIndexingMap(&use).getResults(),
                            result.getResults().back()) &&
         llvm::any_of(producer.getDpsInputOperands(), [&](OpOperand *input) {
           return producer.getMatchingIndexingMap(input).isPermutation() &&
                  getBits(input->get()) < getBits(use.get());
         });
}

/// Whether `op` makes a matrix from its indices and from vectors, as a causal
/// mask is made. Storing that would take far more memory than its operands do.
static bool isTable(linalg::LinalgOp op) {
  return op.getNumLoops() > 1 &&
         llvm::none_of(op->getOpOperands(), [&](OpOperand &operand) {
           return op.payloadUsesValueFromOperand(&operand) &&
                  op.getRank(&operand) > 1;
         });
}

static Fusion chooseFusion(OpOperand &use, LateReads reads) {
  auto consumer = cast<linalg::LinalgOp>(use.getOwner());
  linalg::LinalgOp producer = getElementwiseProducer(use.get());
  if (!producer || !reads.canMove(producer, consumer) ||
      hasOwnSchedule(producer, consumer) || baresSubscript(producer, use) ||
      countOps(producer) + countOps(consumer) > kMaxFusedOps ||
      producer->getNumOperands() + consumer->getNumOperands() >
          kMaxFusedOperands)
    return Fusion::None;

  Cost cost = getCost(producer);
  bool isInput = consumer.isDpsInput(&use);
  // A window sweeps its operand many times, and needs it in its own layout.
  if (isInput && cost == Cost::Free &&
      (consumer.getNumReductionLoops() == 0 ||
       consumer.hasOnlyProjectedPermutations() || !changesLayout(producer)))
    return Fusion::Inline;
  if (isInput && cost == Cost::Cheap &&
      (widensWeights(producer, use) ||
       (isTable(producer) && consumer.getNumReductionLoops() == 0 &&
        !use.get().hasNUsesOrMore(kMaxRepeats + 1))))
    return Fusion::Inline;
  if (!readsOnce(use))
    return Fusion::None;
  if (llvm::all_of(producer->getUsers(),
                   [&](Operation *user) { return user == consumer; }) &&
      llvm::all_of(producer->getUses(), readsOnce))
    return Fusion::Inline;
  if (!isInput)
    return isa<linalg::FillOp>(producer) ? Fusion::Inline : Fusion::None;
  if (use.get().hasNUsesOrMore(kMaxRepeats + 1))
    return Fusion::None;
  if (cost == Cost::Cheap && llvm::all_of(producer->getUses(), readsOnce))
    return Fusion::Inline;

  bool isFirstUser = llvm::all_of(producer->getUses(), [&](OpOperand &other) {
    Operation *user =
        consumer->getBlock()->findAncestorOpInBlock(*other.getOwner());
    return &other == &use || !user || consumer->isBeforeInBlock(user);
  });
  return isFirstUser && consumer.getNumReductionLoops() > 0
             ? Fusion::InlineAndKeep
             : Fusion::None;
}

Fuser::Fuser(RewriterBase &rewriter, OpOperand &use, bool keepsResult)
    : rewriter(rewriter), use(use),
      producer(use.get().getDefiningOp<linalg::LinalgOp>()),
      consumer(cast<linalg::LinalgOp>(use.getOwner())),
      keepsResult(keepsResult), toProducerLoops(getLoopMap(use)) {}

Access Fuser::getAccess(OpOperand &operand) {
  if (operand.getOwner() == consumer)
    return {operand.get(), consumer.getMatchingIndexingMap(&operand)};
  return {operand.get(),
          producer.getMatchingIndexingMap(&operand).compose(toProducerLoops)};
}

void Fuser::collectOperands() {
  Access fused = getAccess(use);
  Access storage = getAccess(*producer.getDpsInitOperand(0));
  for (OpOperand &init : consumer.getDpsInitsMutable())
    outputs.push_back(getAccess(init) == fused && readsOnce(init)
                          ? storage
                          : getAccess(init));
  if (keepsResult)
    outputs.push_back(storage);

  SetVector<Access> read, unread;
  auto add = [&](linalg::LinalgOp op, OpOperand &operand) {
    Access access = getAccess(operand);
    if (access != fused && isa<ShapedType>(access.first.getType()))
      (op.payloadUsesValueFromOperand(&operand) ? read : unread).insert(access);
  };
  for (OpOperand *operand : consumer.getDpsInputOperands())
    add(consumer, *operand);
  for (OpOperand &operand : producer->getOpOperands())
    add(producer, operand);
  inputs = read.takeVector();

  // An operand that is not read stays only if a loop needs it for its bound.
  llvm::SmallBitVector bounded(consumer.getNumLoops());
  auto addBounds = [&](const Access &access) {
    size_t before = bounded.count();
    for (AffineExpr subscript : access.second.getResults())
      if (auto loop = dyn_cast<AffineDimExpr>(subscript))
        bounded.set(loop.getPosition());
    return bounded.count() != before;
  };
  for (const Access &access : llvm::concat<Access>(inputs, outputs))
    addBounds(access);
  for (const Access &access : unread)
    if (addBounds(access))
      inputs.push_back(access);
}

void Fuser::mapArguments(linalg::LinalgOp op, ValueRange arguments,
                         IRMapping &mapping) {
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    BlockArgument argument = op.getMatchingBlockArgument(operand);
    const auto *input = llvm::find(inputs, getAccess(*operand));
    if (op == consumer && op.isDpsInit(operand))
      mapping.map(argument,
                  arguments[inputs.size() + operand->getOperandNumber() -
                            op.getNumDpsInputs()]);
    else if (input != inputs.end())
      mapping.map(argument, arguments[input - inputs.begin()]);
    else if (!isa<ShapedType>(operand->get().getType()))
      mapping.map(argument, operand->get());
  }
}

Value Fuser::inlineProducer(ValueRange arguments) {
  IRMapping mapping;
  mapArguments(producer, arguments, mapping);
  Block *body = producer.getBlock();
  SmallVector<OpFoldResult> loops;
  if (producer.hasIndexSemantics())
    for (unsigned loop : llvm::seq(consumer.getNumLoops()))
      loops.push_back(linalg::IndexOp::create(rewriter, producer.getLoc(), loop)
                          .getResult());
  for (Operation &op : body->without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(op))
      mapping.map(index.getResult(),
                  affine::makeComposedAffineApply(
                      rewriter, index.getLoc(),
                      toProducerLoops.getSubMap(index.getDim()), loops)
                      .getResult());
    else
      rewriter.clone(op, mapping);
  }
  return mapping.lookupOrDefault(body->getTerminator()->getOperand(0));
}

linalg::LinalgOp Fuser::replaceConsumer() {
  collectOperands();
  SmallVector<AffineMap> maps;
  for (const Access &access : llvm::concat<Access>(inputs, outputs))
    maps.push_back(access.second);
  auto inits = llvm::to_vector(llvm::make_first_range(outputs));

  rewriter.setInsertionPoint(consumer);
  auto fused = linalg::GenericOp::create(
      rewriter, consumer.getLoc(), TypeRange(inits),
      llvm::to_vector(llvm::make_first_range(inputs)), inits, maps,
      consumer.getIteratorTypesArray(),
      [&](OpBuilder &, Location, ValueRange arguments) {
        Value element = inlineProducer(arguments);
        IRMapping mapping;
        mapArguments(consumer, arguments, mapping);
        for (OpOperand *operand : consumer.getOpOperandsMatchingBBargs())
          if (getAccess(*operand) == getAccess(use) &&
              (consumer.isDpsInput(operand) || readsOnce(*operand)))
            mapping.map(consumer.getMatchingBlockArgument(operand), element);
        Operation *yield = nullptr;
        for (Operation &op : *consumer.getBlock())
          yield = rewriter.clone(op, mapping);
        if (keepsResult)
          yield->insertOperands(yield->getNumOperands(), element);
      });
  copyMaskAttrs(consumer, fused);

  // Among several blocks, the pass may come to a producer after its consumer.
  bool isVisited = producer->getBlock() == consumer->getBlock() ||
                   producer->getParentRegion()->hasOneBlock();
  rewriter.replaceOp(consumer,
                     fused.getResults().take_front(consumer->getNumResults()));
  if (keepsResult)
    rewriter.replaceOp(producer, fused.getResults().back());
  else if (producer->use_empty() && isVisited)
    rewriter.eraseOp(producer);
  return fused;
}

/// Fuses one producer into `consumer`. Returns the new op, or null.
static linalg::LinalgOp fuseOneProducer(RewriterBase &rewriter,
                                        linalg::LinalgOp consumer,
                                        LateReads reads) {
  for (OpOperand &use : consumer->getOpOperands())
    if (Fusion fusion = chooseFusion(use, reads); fusion != Fusion::None)
      return Fuser(rewriter, use, fusion == Fusion::InlineAndKeep)
          .replaceConsumer();
  return {};
}

/// Whether `expand` undoes the merging of a contraction's batch dimensions.
/// With those apart again, it has the same rows as the ops around it.
static bool splitsBatch(tensor::ExpandShapeOp expand) {
  auto op = expand.getSrc().getDefiningOp<linalg::LinalgOp>();
  if (!op || !expand.getSrc().hasOneUse() || !getMaskAttrs(op).empty() ||
      !linalg::isaContractionOpInterface(op) ||
      expand.getSrcType().getRank() != 3)
    return false;
  SmallVector<ReassociationIndices> groups = expand.getReassociationIndices();
  return groups[1].size() == 1 && groups[2].size() == 1 &&
         llvm::all_of(op.getDpsInputs(), [&](Value input) {
           auto collapse = input.getDefiningOp<tensor::CollapseShapeOp>();
           return collapse &&
                  llvm::equal(collapse.getReassociationIndices(), groups);
         });
}

/// Whether to give the op on one side of a reshape the higher rank, where `use`
/// joins that op and the reshape. That pays if the two sides can then fuse.
static bool shouldExpand(OpOperand *use, LateReads reads) {
  Operation *reshape = isa<tensor::ExpandShapeOp>(use->getOwner())
                           ? use->getOwner()
                           : use->get().getDefiningOp();
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(use->getOwner());
      expand && !reads.viewsMemory && splitsBatch(expand))
    return true;
  Value source = reshape->getOperand(0);
  linalg::LinalgOp producer = getElementwiseProducer(source);
  if (!producer || !source.hasOneUse() || !reshape->hasOneUse() ||
      !readsOnce(*reshape->use_begin()) ||
      !reads.canMove(producer, *reshape->user_begin()))
    return false;
  // Upstream would lose the attributes.
  return getMaskAttrs(reshape == use->getOwner() ? producer : use->getOwner())
      .empty();
}

namespace {
struct FuseElementwise : mask::impl::FuseElementwisePassBase<FuseElementwise> {
  void runOnOperation() override {
    LateReads reads(getOperation());
    // Fusion may compute the `x` of a softmax in several places.
    if (!reads.viewsMemory)
      markShiftedExps(getOperation());
    // This also removes each `tensor.dim` that would count as one more user.
    RewritePatternSet patterns(&getContext());
    linalg::populateFoldReshapeOpsByExpansionPatterns(
        patterns, [&](OpOperand *use) { return shouldExpand(use, reads); });
    populateReshapedEmptyPatterns(patterns);
    linalg::FillOp::getCanonicalizationPatterns(patterns, &getContext());
    simplifyTensorOps(getOperation(), std::move(patterns));
    IRRewriter rewriter(&getContext());
    for (auto op : collectOps<linalg::LinalgOp>(getOperation()))
      if (op.hasPureTensorSemantics() && isMemoryEffectFree(op))
        while (op)
          op = fuseOneProducer(rewriter, op, reads);
    simplifyTensorOps(getOperation());
  }
};
} // namespace
