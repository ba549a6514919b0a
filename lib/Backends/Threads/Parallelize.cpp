// Expects loops on memrefs. Puts beside each outermost loop whose trips are
// independent a copy that OpenMP shares among threads, and chooses between the
// two at run time. A trip does the same in both, so no result changes.

#include "Mask/IR/MaskDialect.h"
#include "Mask/Transforms/Passes.h"
#include "Support/Atomics.h"
#include "Target/Thresholds.h"
#include "WorkEstimate.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_PARALLELIZEPASS
#include "Mask/Transforms/Passes.h.inc"

constexpr int64_t kMostThreads = 1024;

static bool hasIndependentTrips(Operation *op) {
  if (op->getNumResults() != 0)
    return false;
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return loop->hasAttr(kIndependentAttr) && !loop.getUnsignedCmp();
  if (auto loop = dyn_cast<scf::ForallOp>(op))
    return loop.getRank() > 0;
  return isa<scf::ParallelOp>(op);
}

/// Whether `op` allocates storage that only one run of `loop` uses. Its trips
/// pass nothing to each other, so it is scratch that was hoisted out of them.
static bool isScratchOf(Operation *op, Operation *loop) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(op) &&
         op->getParentOfType<LoopLikeOpInterface>() ==
             loop->getParentOfType<LoopLikeOpInterface>() &&
         llvm::all_of(op->getUsers(), [&](Operation *user) {
           return loop->isAncestor(user) || isa<memref::DeallocOp>(user);
         });
}

static SmallVector<Operation *> findScratch(Operation *loop) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(loop->getRegions(), captured);
  SmallVector<Operation *> scratch;
  for (Value value : captured)
    if (isScratchOf(value.getDefiningOp(), loop))
      scratch.push_back(value.getDefiningOp());
  return scratch;
}

/// `loop` and the loops that are all that its trips do, so that a batch of one
/// is shared too. An innermost loop is left out: its trips are too short.
static SmallVector<LoopLikeOpInterface> findNest(LoopLikeOpInterface loop) {
  SmallVector<LoopLikeOpInterface> nest{loop};
  auto isInvariant = [&](Value value) {
    return loop.isDefinedOutsideOfLoop(value);
  };
  while (nest.size() < kMostSharedLoops) {
    auto ops = nest.back()->getRegion(0).front().without_terminator();
    auto inner =
        ops.empty() ? nullptr : dyn_cast<scf::ForOp>(*std::prev(ops.end()));
    if (!inner || !hasIndependentTrips(inner) ||
        inner.getInductionVar().getType() !=
            loop.getLoopInductionVars()->front().getType() ||
        !llvm::all_of(inner->getOperands(), isInvariant) ||
        !llvm::all_of(llvm::drop_end(ops),
                      [](Operation &op) {
                        return op.getNumRegions() == 0 &&
                               isMemoryEffectFree(&op);
                      }) ||
        llvm::all_of(*inner.getBody(),
                     [](Operation &op) { return op.getNumRegions() == 0; }))
      break;
    nest.push_back(inner);
  }
  return nest;
}

/// Upstream's conversion is not used, since it takes every `scf.parallel`: the
/// inner ones and the copy for small sizes too.
static void createSharedCopy(ImplicitLocOpBuilder &b,
                             ArrayRef<LoopLikeOpInterface> loops,
                             ArrayRef<Operation *> scratch, int64_t threads) {
  auto toValues = [&](ArrayRef<OpFoldResult> bounds) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), bounds);
  };
  SmallVector<Value> variables;
  omp::LoopNestOperands nest;
  for (LoopLikeOpInterface loop : loops) {
    variables.append(*loop.getLoopInductionVars());
    nest.loopLowerBounds.append(toValues(*loop.getLoopLowerBounds()));
    nest.loopUpperBounds.append(toValues(*loop.getLoopUpperBounds()));
    nest.loopSteps.append(toValues(*loop.getLoopSteps()));
  }
  nest.collapseNumLoops =
      b.getI64IntegerAttr(static_cast<int64_t>(variables.size()));
  omp::ParallelOperands team;
  if (threads != 0)
    team.numThreads = arith::ConstantIntOp::create(b, threads, 32);

  b.createBlock(&omp::ParallelOp::create(b, team).getRegion());
  IRMapping mapping;
  for (Operation *allocation : scratch)
    b.clone(*allocation, mapping);
  // The end of the parallel region is a barrier already.
  omp::WsloopOperands sharing;
  sharing.nowait = b.getUnitAttr();
  auto shared = omp::WsloopOp::create(b, sharing);
  for (Operation *allocation : scratch)
    if (isa<memref::AllocOp>(allocation))
      memref::DeallocOp::create(b, mapping.lookup(allocation->getResult(0)));
  omp::TerminatorOp::create(b);

  b.createBlock(&shared.getRegion());
  Block *body = b.createBlock(&omp::LoopNestOp::create(b, nest).getRegion());
  for (Value variable : variables)
    mapping.map(variable,
                body->addArgument(variable.getType(), variable.getLoc()));
  for (LoopLikeOpInterface loop : loops)
    for (Operation &op : loop->getRegion(0).front().without_terminator())
      if (!llvm::is_contained(loops, &op))
        b.clone(op, mapping);
  omp::YieldOp::create(b, ValueRange());
}

static void parallelize(LoopLikeOpInterface loop, const Target &target,
                        int64_t threads) {
  // Before the estimate adds users.
  SmallVector<Operation *> scratch = findScratch(loop);
  expr::Emitter emitter(loop, target);
  ImplicitLocOpBuilder &b = emitter.builder;
  SmallVector<LoopLikeOpInterface> nest = findNest(loop);
  auto [trips, ops] = estimateWork(emitter, nest);
  expr::Expr divisible = trips > 1;
  auto choice = scf::IfOp::create(b, divisible & (ops > kLeastSharedOps),
                                  /*withElseRegion=*/true);
  b.setInsertionPointToStart(choice.thenBlock());
  createSharedCopy(b, nest, scratch, threads);
  loop->moveBefore(choice.elseYield());
  // Nothing runs beside this copy.
  loop->walk([&](memref::AtomicRMWOp op) {
    if (!op->hasAttr(kAmongTripsAttr))
      return;
    b.setInsertionPoint(op);
    op.replaceAllUsesWith(updateAlone(b, op.getKind(), op.getValue(),
                                      op.getMemref(), op.getIndices()));
    op.erase();
  });
}

namespace {
struct Parallelize : impl::ParallelizePassBase<Parallelize> {
  using Base::Base;

  void runOnOperation() override {
    if (threads < 0 || threads > kMostThreads) {
      emitError(getOperation()->getLoc())
          << "threads must be from 0 to " << kMostThreads << ", but got "
          << threads.getValue();
      return signalPassFailure();
    }
    FailureOr<Target> target = Target::get(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (threads == 1)
      return;

    SmallVector<LoopLikeOpInterface> loops;
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isa<omp::ParallelOp>(op))
        return WalkResult::skip();
      if (!hasIndependentTrips(op))
        return WalkResult::advance();
      loops.push_back(cast<LoopLikeOpInterface>(op));
      return WalkResult::skip();
    });
    for (LoopLikeOpInterface loop : loops)
      parallelize(loop, *target, threads);
  }
};
} // namespace
} // namespace mlir::mask
