#include "Scalable.h"

#include "Analysis/Scales.h"
#include "Mask/IR/MaskOps.h"
#include "Support/Remarks.h"
#include "Support/VectorizeRegion.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mask;

std::string mask::whyNotScalable(const FusionGroup &group,
                                 const Target &target) {
  for (Statement *statement : group.statements) {
    if (!statement->op.hasPureBufferSemantics())
      return "it is on tensors";
    if (llvm::any_of(statement->loads,
                     [](const auto &load) { return load.second.panelLoop; }))
      return "an operand lies in panels";
    for (Operation &op : statement->body)
      if (!hasScalableForm(&op, target))
        return llvm::formatv("'{0}' has no scalable form for its types",
                             op.getName().getStringRef());
  }
  return {};
}

LogicalResult mask::scaleLanes(Schedule &schedule, const Target &target) {
  int64_t step = schedule.steps[schedule.getLaneLoop()];
  int64_t bits = target.getVectorBits();
  // A register holds at least two elements.
  if (!llvm::isPowerOf2_64(step) || step < bits / 64)
    return failure();
  schedule.scaling = {step * target.getBitsPerScale() / bits,
                      step * kMaxScalableBits / bits};
  return success();
}

static void explain(Operation *op, StringRef subject, StringRef reason) {
  std::unique_lock lock = lockRemarks();
  remark::missed(op->getLoc(), getRemarkOptions("Scalable"))
      << remark::reason("'{0}' keeps the least width: {1}", subject, reason);
}

std::optional<Schedule> mask::chooseScalableSchedule(const FusionGroup &group,
                                                     const Target &target) {
  Statement &root = group.getRoot();
  unsigned lane = group.sharedLoops > 0 ? root.getNumLoops() - 1
                                        : *chooseLaneLoop(root, target);
  int64_t lanes = getNaturalLanes(root, target);
  std::string reason = whyNotScalable(group, target);
  if (root.op->hasAttr(kTileSizesAttr))
    reason = "it has tile sizes of its own";
  else if (!root.hasReduction() && findTransposedLoop(root, lane))
    reason = "it transposes by shuffles, which have a fixed width";
  if (root.limits[lane] <= lanes)
    return std::nullopt;
  if (!reason.empty()) {
    explain(root.op, root.op->getName().getStringRef(), reason);
    return std::nullopt;
  }

  Schedule schedule = getPlainSchedule(root, lane, lanes);
  int64_t vectors = 1;
  std::optional<unsigned> reusing = findReuseLoop(root, lane);
  std::optional<unsigned> row = findInnermost(root, /*reduced=*/false, lane);
  if (group.sharedLoops > 0) {
    schedule.tile(root, group.sharedLoops - 1, kScalableRows);
  } else if (root.isReduced(lane) && row) {
    schedule.tile(root, *row, kScalableRows);
    if (std::optional<unsigned> other = findReuseLoop(root, lane, *row))
      schedule.tile(root, *other, kScalableRows);
  } else if (root.hasReduction() && reusing) {
    vectors = 2;
    auto outputs = static_cast<int64_t>(root.outputs.size());
    schedule.tile(root, *reusing, std::max<int64_t>(kChains / outputs, 1));
    sink(root, schedule, *reusing);
  } else {
    vectors = getUnrolling(root, lane, root.hasReduction() ? 4 : 2);
  }
  // The back end's vectors have at least two lanes for each unit of the scale.
  schedule.steps[lane] = std::max(
      vectors * lanes, 2 * target.getVectorBits() / target.getBitsPerScale());
  if (failed(scaleLanes(schedule, target)))
    return std::nullopt;
  return schedule;
}

void mask::explainFixedTiles(Operation *root) {
  if (usesScales(root))
    return;
  root->walk([](Operation *op) {
    if (!isa<LoadOp, StoreOp>(op))
      return WalkResult::advance();
    explain(op, op->getName().getStringRef(),
            "its loop is not merged, so its tiles keep their capacity");
    return WalkResult::interrupt();
  });
}
