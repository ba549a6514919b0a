// Expects linalg ops. Leaves `mask.schedule` on the root of each fusion group
// that can be vectorized. An op that runs alone may first have its loops
// merged, or get a copy for unit strides, since those have schedules of their
// own.

#include "ChooseSchedules.h"

#include "FlatWalk.h"
#include "Mask/Conversion/Passes.h"
#include "Packing.h"
#include "RowFusion.h"
#include "Scalable.h"
#include "ScheduleAttr.h"
#include "Support/InFunction.h"
#include "Support/RegisterTile.h"
#include "Support/TensorOps.h"
#include "Variants.h"

namespace mlir::mask {
#define GEN_PASS_DEF_CHOOSESCHEDULESPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

using Ops = SmallVector<linalg::LinalgOp>;

LogicalResult mask::checkTileSizes(linalg::LinalgOp op, bool isTiled) {
  if (failed(verifyIsInFunction(op)))
    return failure();
  auto given = op->getAttrOfType<DenseI64ArrayAttr>(kTileSizesAttr);
  if (!given)
    return success();
  for (auto [loop, size, length] :
       llvm::enumerate(given.asArrayRef(), op.getStaticLoopRanges())) {
    if (isTiled && size != 0 && size < length)
      return op.emitOpError("expects the tile size of loop ")
             << loop << " to cover its " << length << " iterations, but got "
             << size;
  }
  if (!fitsRegisterTile(given))
    return op.emitOpError("expects a register tile of at most ")
           << kMaxRegisterTileElements << " elements, but got " << given;
  return success();
}

static SmallVector<Schedule> choose(const FusionGroup &group,
                                    const Target &target) {
  if (target.usesScalableVectors())
    if (std::optional<Schedule> scaled = chooseScalableSchedule(group, target))
      return {*scaled};
  if (group.sharedLoops > 0)
    return chooseRowSchedules(group, target);
  Statement &root = group.getRoot();
  SmallVector<Schedule> schedules =
      chooseSchedules(root, *chooseLaneLoop(root, target), target);
  if (!root.op.hasPureBufferSemantics() || root.op->hasAttr(kTileSizesAttr))
    return schedules;
  if (canWalkFlat(root)) {
    schedules.insert(schedules.begin(), getFlatSchedule(root, target));
  } else if (std::optional<Contraction> contraction = matchContraction(root)) {
    Schedule onPanels = getPanelSchedule(root, *contraction, target);
    bool hasPanels = findPanelWidth(root, *contraction, target) != 0;
    if (hasPanels)
      schedules = {onPanels};
    onPanels.kind = Schedule::Packed;
    if (fitsPanel(root, *contraction) &&
        !(hasPanels && isReady(root, *contraction)))
      schedules.insert(schedules.begin(), onPanels);
  }
  return schedules;
}

static bool isScheduled(const FusionGroup &group) {
  return group.getRoot().op->hasAttr(kScheduleAttr);
}

SmallVector<Ops> mask::scheduleOps(ArrayRef<linalg::LinalgOp> ops,
                                   const CPURules &rules) {
  llvm::MapVector<Block *, Ops> blocks;
  DenseSet<Operation *> replaced;
  {
    FusionPlan plan(ops, rules);
    if (llvm::all_of(plan.getGroups(), isScheduled))
      return {Ops(ops)};
    Ops variants;
    for (const FusionGroup &group : plan.getGroups()) {
      SmallVector<Operation *> originals = group.getOps();
      Ops made =
          isScheduled(group) ? Ops() : replaceWithVariants(group, rules.target);
      if (!made.empty())
        replaced.insert_range(originals);
      variants.append(made);
    }
    for (linalg::LinalgOp op : ops)
      if (!replaced.contains(op))
        variants.push_back(op);
    for (linalg::LinalgOp op : variants)
      blocks[op->getBlock()].push_back(op);
  }
  for (Ops &inBlock : llvm::make_second_range(blocks)) {
    llvm::sort(inBlock, [](Operation *lhs, Operation *rhs) {
      return lhs->isBeforeInBlock(rhs);
    });
    FusionPlan plan(inBlock, rules);
    for (const FusionGroup &group : plan.getGroups())
      if (!isScheduled(group))
        setSchedules(group, choose(group, rules.target));
  }
  return llvm::to_vector(llvm::make_second_range(blocks));
}

namespace {
struct ChooseSchedules : mask::impl::ChooseSchedulesPassBase<ChooseSchedules> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::get(getOperation());
    if (failed(target))
      return signalPassFailure();
    CPURules rules(*target);
    if (target->usesScalableVectors())
      explainFixedTiles(getOperation());
    for (const Ops &ops : getOpsByBlock(getOperation())) {
      for (linalg::LinalgOp op : ops)
        if (failed(checkTileSizes(op)))
          return signalPassFailure();
      scheduleOps(ops, rules);
    }
  }
};
} // namespace
