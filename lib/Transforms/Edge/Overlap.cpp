// Moves the last tile back to end at the edge. That repeats some elements in
// other lanes, so no result may depend on the lane that computes it, and a
// second visit must change nothing.

#include "RaggedLoop.h"

#include "Mask/Analysis/Aliasing.h"
#include "Mask/Analysis/Domain.h"
#include "Mask/Analysis/Reduction.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::mask;

/// Whether `offset` is the loop's index plus something that stays the same.
static bool followsLoop(const RaggedLoop &ragged, Value offset) {
  Value index = ragged.loop.getInductionVar();
  auto sum = offset.getDefiningOp<arith::AddIOp>();
  return offset == index ||
         (sum && (sum.getLhs() == index) != (sum.getRhs() == index));
}

/// Whether the index and what is left only ever place and size the tiles.
static bool onlyLocates(const RaggedLoop &ragged, Value value,
                        const ExtentAnalysis &extents) {
  bool isSize = value != ragged.loop.getInductionVar() &&
                !value.getDefiningOp<arith::AddIOp>();
  return llvm::all_of(value.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (user->getNumResults() == 1 &&
        (isSize ? isa<arith::MinSIOp>(user)
                : ragged.isLeft(user->getResult(0)) ||
                      followsLoop(ragged, user->getResult(0))))
      return onlyLocates(ragged, user->getResult(0), extents);
    auto access = dyn_cast<AccessOpInterface>(user);
    if (!access)
      return isSize && isa<NarrowOp>(user);
    int64_t dim = static_cast<int64_t>(use.getOperandNumber()) -
                  access.getOffsets().getBeginOperandIndex();
    if (isSize)
      return dim >= static_cast<int64_t>(access.getOffsets().size());
    for (auto [spanned, extent] :
         llvm::zip(access.getSpannedDims(), extents.getDomain(user)))
      if (spanned == dim)
        return ragged.cuts(extent);
    return false;
  });
}

/// Whether the op treats each element along `dim` as it would in another lane.
static bool ignoresLane(const RaggedLoop &ragged, RaggedLoop::Cut cut,
                        const ExtentAnalysis &extents) {
  auto [op, dim] = cut;
  // An extent that another limit may cut would be cut at a different element.
  if (extents.getDomain(op)[dim].terms.size() > 1 || isa<ScatterOp>(op))
    return false;
  if (auto access = dyn_cast<AccessOpInterface>(op))
    if (!followsLoop(ragged, access.getOffsets()[access.getSpannedDims()[dim]]))
      return false;
  return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
    if (!isa<TileType>(operand.get().getType()))
      return true;
    SmallVector<int64_t> dims = getDomainDims(operand);
    int64_t own = llvm::find(dims, cut.dim) - dims.begin();
    auto broadcast = operand.get().getDefiningOp<BroadcastOp>();
    return own == static_cast<int64_t>(dims.size()) ||
           ragged.cuts(extents.getExtent(operand.get(), own)) ||
           (broadcast && llvm::is_contained(broadcast.getAddedDims(), own));
  });
}

static bool isIdempotentReduce(Operation *op) {
  SmallVector<Reduction> reductions;
  if (isa<ReduceOp>(op))
    reductions = matchReductions(op);
  return reductions.size() == 1 && reductions[0].idempotent;
}

/// The op in the loop that takes elements into `carried`, if taking one twice
/// is harmless: a reduce, or the pad ahead of a hoisted one's partial results.
static Operation *findIdempotentSink(scf::ForOp loop, BlockArgument carried) {
  Operation *update =
      loop.getTiedLoopYieldedValue(carried)->get().getDefiningOp();
  if (!update || !update->hasOneUse() || !carried.hasOneUse() ||
      update->getNumOperands() != 2 || update->getOperand(1) != carried)
    return nullptr;
  if (isIdempotentReduce(update))
    return update;
  auto map = dyn_cast<MapOp>(update);
  auto pad = update->getOperand(0).getDefiningOp<PadOp>();
  OpResult result = loop.getTiedLoopResult(carried);
  if (!map || !pad || !pad->hasOneUse() || !result.hasOneUse() ||
      !isIdempotentReduce(*result.user_begin()))
    return nullptr;
  auto last = cast<ReduceOp>(*result.user_begin());
  bool isSame =
      last.getInputs()[0] == result && !last.getExtraMask() &&
      ArrayRef<int64_t>(pad.getPaddedDims()) == last.getDimensions() &&
      OperationEquivalence::isRegionEquivalentTo(
          &map.getRegion(), &last.getRegion(),
          OperationEquivalence::IgnoreLocations);
  Attribute fill;
  return isSame && matchPattern(pad.getValue(), m_Constant(&fill)) &&
                 fill == matchReductions(last)[0].neutral
             ? pad.getOperation()
             : nullptr;
}

static StringRef findLaneDependence(const RaggedLoop &ragged,
                                    const ExtentAnalysis &extents) {
  DenseSet<Operation *> sinks;
  for (BlockArgument carried : ragged.loop.getRegionIterArgs()) {
    Operation *sink = findIdempotentSink(ragged.loop, carried);
    if (!sink)
      return "a repeated element would count twice";
    sinks.insert(sink);
  }
  DenseSet<Operation *> cutOps;
  for (auto [op, dim] : ragged.cutOps) {
    auto pad = dyn_cast<PadOp>(op);
    bool merges = llvm::is_contained(
        pad ? pad.getPaddedDims() : getCombinedDims(op), dim);
    if (merges != sinks.contains(op) || !cutOps.insert(op).second ||
        !ignoresLane(ragged, {op, dim}, extents))
      return "a result depends on its place in the tile";
  }
  WalkResult opaque = ragged.loop.getBody()->walk([&](Operation *op) {
    bool isClear = isa<StoreOp>(op)
                       ? cutOps.contains(op)
                       : hasDomain(op) ||
                             isa<scf::SCFDialect>(op->getDialect()) ||
                             (llvm::none_of(op->getOperandTypes(),
                                            llvm::IsaPred<TileType>) &&
                              wouldOpBeTriviallyDead(op)) ||
                             op->hasTrait<OpTrait::IsTerminator>();
    return isClear && !isa<ScatterOp>(op) ? WalkResult::advance()
                                          : WalkResult::interrupt();
  });
  if (opaque.wasInterrupted() || !llvm::set_is_subset(sinks, cutOps) ||
      !onlyLocates(ragged, ragged.loop.getInductionVar(), extents))
    return "a result depends on its place in the tile";
  return {};
}

OverlapPlan mask::planOverlap(const RaggedLoop &ragged,
                              const ExtentAnalysis &extents) {
  if (StringRef obstacle = findPeelObstacle(ragged); !obstacle.empty())
    return {obstacle};
  if (!ragged.isSimple())
    return {"the loop's end is not the only limit of its tiles"};
  if (ragged.getLength().max <= ragged.step)
    return {"there is no full tile to overlap"};
  if (StringRef obstacle = findLaneDependence(ragged, extents);
      !obstacle.empty())
    return {obstacle};

  SmallVector<StoreOp> stores;
  SmallVector<std::pair<Operation *, Value>> reads;
  ragged.loop.getBody()->walk([&](Operation *op) {
    if (auto store = dyn_cast<StoreOp>(op))
      stores.push_back(store);
    else if (auto effects = dyn_cast<MemoryEffectOpInterface>(op))
      for (Value operand : op->getOperands())
        if (effects.getEffectOnValue<MemoryEffects::Read>(operand))
          reads.emplace_back(op, operand);
  });
  OverlapPlan plan;
  bool canWait = ragged.loop.getNumResults() == 0;
  for (StoreOp store : stores) {
    canWait &= store->getParentOp() == ragged.loop;
    for (auto [op, memory] : reads) {
      if (!mayAlias(store.getDest(), memory))
        continue;
      plan.computesFirst = true;
      canWait =
          canWait &&
          ragged.loop.getBody()->findAncestorOpInBlock(*op)->isBeforeInBlock(
              store);
    }
  }
  if ((plan.computesFirst && !canWait) ||
      ((plan.computesFirst || stores.size() > 1) &&
       !ragged.loop->hasAttr(kIndependentAttr)))
    return {"the loop may read or write again what it has written"};
  return plan;
}

void mask::overlap(const RaggedLoop &ragged, const OverlapPlan &plan) {
  scf::ForOp loop = ragged.loop;
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Value end = loop.getUpperBound();
  Value last = arith::SubIOp::create(
      b, arith::MaxSIOp::create(b, end, loop.getLowerBound()), loop.getStep());
  Value hasFullTile = arith::CmpIOp::create(b, arith::CmpIPredicate::sge, last,
                                            loop.getLowerBound());
  auto branch = scf::IfOp::create(b, loop.getResultTypes(), hasFullTile,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  loop->replaceAllUsesWith(branch);

  // Below one tile there is nothing to overlap.
  b.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(
      b, emitShortIteration(b, ragged, loop.getLowerBound(), loop.getInitArgs(),
                            {0, ragged.step - 1}, chooseVersions(ragged)));

  loop->moveBefore(branch.thenBlock(), branch.thenBlock()->end());
  b.setInsertionPointAfter(loop);
  SmallVector<Value> results = cloneIteration(
      b, ragged, last, loop.getResults(), {ragged.step, ragged.step});
  if (plan.computesFirst)
    for (Operation &op :
         llvm::make_early_inc_range(llvm::drop_begin(*branch.thenBlock())))
      if (!isa<StoreOp>(op))
        op.moveBefore(loop);
  b.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(b, results);
  assumeFull(ragged);
  loop.setUpperBound(last);
}
