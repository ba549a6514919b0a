// Expects linalg ops on memrefs or tensors. Leaves the loops over register
// tiles that their schedules describe, in which each tile states its valid
// sizes, and the ops that it reports it cannot take. An op without a schedule
// gets the one that `mask-choose-schedules` would give it.

#include "Mask/Conversion/Vectorize.h"

#include "ChooseSchedules.h"
#include "FlatWalk.h"
#include "Mask/Conversion/Passes.h"
#include "Packing.h"
#include "RowFusion.h"
#include "ScheduleAttr.h"
#include "Support/Meaning/OneOp.h"
#include "Support/Remarks.h"
#include "Support/TensorOps.h"

namespace mlir::mask {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

using Ops = SmallVector<linalg::LinalgOp>;

/// Whether `op` can be vectorized. If not, a remark says why.
static bool checkVectorizable(linalg::LinalgOp op, const CPURules &rules) {
  // A single element needs no vectors.
  if (op.getNumLoops() == 0)
    return false;
  llvm::Error error = rules.buildOrExplain(op).takeError();
  if (!error)
    return true;
  std::string reason = toString(std::move(error));
  std::unique_lock lock = lockRemarks();
  remark::missed(op.getLoc(), getRemarkOptions("Vectorize")) << remark::reason(
      "'{0}' stays scalar: {1}", op->getName().getStringRef(), reason);
  return false;
}

/// The rows that a tile should have at least, if `root` runs on constant
/// panels, or else 0. Such a contraction often has so few rows that each tile
/// counts.
static int64_t getFewestRows(const Statement &root,
                             ArrayRef<Schedule> schedules,
                             const Target &target) {
  std::optional<Contraction> contraction = matchContraction(root);
  int64_t width = contraction ? findPanelWidth(root, *contraction, target) : 0;
  auto hasRowsFirst = [&](const Schedule &each) {
    return each.tiled.front() == contraction->row && each.longest == 0;
  };
  // A lower first tile would put the others across the ends of these.
  auto hasPanelsOfRows = [&](const auto &load) {
    return load.second.panelLoop == contraction->row;
  };
  if (width == 0 || !llvm::all_of(schedules, hasRowsFirst) ||
      llvm::any_of(root.loads, hasPanelsOfRows))
    return 0;
  return kChains / (width / getNaturalLanes(root, target));
}

/// Emits `root`, with any epilogue, under the first of `schedules` that suits
/// its sizes. Returns its results, if it is on tensors.
static Values emitRoot(ImplicitLocOpBuilder &b, Statement &root,
                       ArrayRef<Schedule> schedules, ArrayRef<Span> spans,
                       const Target &target) {
  const Schedule &first = schedules.front();
  NestOptions options;
  options.fewestRows = getFewestRows(root, schedules, target);
  auto emitPart = [&](ArrayRef<Span> part) {
    unsigned lane = schedules.back().getLaneLoop();
    return emitBySize(b, schedules.drop_front(first.kind != Schedule::Direct),
                      part[lane], root.limits[lane], root.op->getResultTypes(),
                      [&](const Schedule &schedule, Span lanes) {
                        SmallVector<Span> cut(part);
                        cut[lane] = lanes;
                        return emitNest(TileEmitter(b, root, schedule), cut,
                                        options);
                      });
  };
  auto emitDirect = [&] { return emitPart(spans); };
  if (first.kind == Schedule::Direct)
    return emitDirect();
  if (first.kind == Schedule::Flat) {
    emitFlatWalk(b, root, first, spans, target, emitDirect);
    return {};
  }
  emitPacked(b, root, first, spans, target, emitPart);
  return {};
}

/// Replaces `ops`, which are in one block and have their schedules.
static LogicalResult emitGroups(RewriterBase &rewriter, const Ops &ops,
                                const CPURules &rules) {
  FusionPlan plan(ops, rules);
  SmallVector<SmallVector<Schedule>> schedules;
  for (const FusionGroup &group : plan.getGroups()) {
    FailureOr<SmallVector<Schedule>> own = getSchedules(group, rules.target);
    if (failed(own))
      return failure();
    schedules.push_back(*own);
  }
  for (auto [group, own] : llvm::zip_equal(plan.getGroups(), schedules)) {
    for (linalg::FillOp fill : group.fills)
      rewriter.eraseOp(fill);
    Operation *last = group.statements.back()->op;
    ImplicitLocOpBuilder b(group.statements.front()->op.getLoc(), last);
    Statement &root = group.getRoot();
    Values results;
    if (group.sharedLoops > 0)
      emitRowGroup(b, group, own);
    else
      results =
          emitRowBlocks(b, root, own.front(), getSpans(b, root),
                        [&, &all = own](ArrayRef<Span> spans) {
                          return emitRoot(b, root, all, spans, rules.target);
                        });
    for (Statement *statement : llvm::drop_end(group.statements))
      rewriter.eraseOp(statement->op);
    rewriter.replaceOp(last, results);
  }
  return success();
}

static LogicalResult vectorizeOps(RewriterBase &rewriter, const Ops &ops,
                                  const CPURules &rules) {
  // A statement holds its operands, so one on tensors cannot wait for another.
  SmallVector<Ops> batches(1);
  for (linalg::LinalgOp op : ops)
    for (linalg::LinalgOp part : widenAccumulators(op))
      (part->getNumResults() > 0 ? batches.emplace_back() : batches.front())
          .push_back(part);
  // A statement on memrefs may load from a tensor, so those come last.
  std::rotate(batches.begin(), batches.begin() + 1, batches.end());
  for (const Ops &batch : batches)
    for (const Ops &scheduled : scheduleOps(batch, rules))
      if (failed(emitGroups(rewriter, scheduled, rules)))
        return failure();
  return success();
}

LogicalResult mask::vectorize(RewriterBase &rewriter, linalg::LinalgOp op,
                              const Target &target,
                              const VectorizeOptions &options) {
  CPURules rules(target);
  if (failed(checkTileSizes(op, options.tiled)) ||
      !checkVectorizable(op, rules))
    return failure();
  // No later pass could tell from the tiles that the order matters.
  linalg::LinalgOp apart = orderOverlaps(op);
  return apart ? vectorizeOps(rewriter, {apart}, rules) : success();
}

namespace {
struct Vectorize : mask::impl::VectorizePassBase<Vectorize> {
  using VectorizePassBase::VectorizePassBase;

  void runOnOperation() override {
    FailureOr<Target> target = Target::get(getOperation());
    if (failed(target))
      return signalPassFailure();
    CPURules rules(*target);
    IRRewriter rewriter(&getContext());
    SmallVector<Ops> blocks = getOpsByBlock(getOperation());
    for (Ops &ops : blocks) {
      for (linalg::LinalgOp op : ops)
        if (failed(checkTileSizes(op, tiled)))
          return signalPassFailure();
      llvm::erase_if(ops,
                     [&](auto op) { return !checkVectorizable(op, rules); });
    }
    for (const Ops &ops : blocks)
      if (failed(vectorizeOps(rewriter, ops, rules)))
        return signalPassFailure();
  }
};
} // namespace
