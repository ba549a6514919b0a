// Expects loops over register tiles whose accesses are `in_bounds`. Chooses a
// strategy for every ragged loop, says why, and then rewrites them from the
// inside out. Whatever is still ragged afterwards is masked by the lowering.

#include "Choice.h"

#include "Mask/Transforms/CostModel.h"
#include "Mask/Transforms/Edge.h"
#include "Mask/Transforms/Passes.h"
#include "Support/Internal.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"

#include <mutex>

namespace mlir::mask {
#define GEN_PASS_DEF_APPLYSTRATEGIESPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

/// Left to itself, the lowering avoids a mask that the target makes slow.
static void insistOnMasks(const RaggedLoop &ragged) {
  for (auto [op, dim] : ragged.cutOps)
    if (auto access = dyn_cast<AccessOpInterface>(op);
        access && dim + 1 == access.getTileType().getRank())
      op->setAttr(
          kStrategyAttr,
          StringAttr::get(op->getContext(), stringifyStrategy(Strategy::Mask)));
}

static void apply(const RaggedLoop &ragged, const Decision &decision) {
  SmallVector<int64_t> versions =
      splitRemainders(ragged, decision.treatment.numVersions);
  switch (decision.treatment.strategy) {
  case Strategy::Auto:
    return assumeFull(ragged);
  case Strategy::Mask:
    return;
  case Strategy::Peel:
    peel(ragged, versions);
    return;
  case Strategy::Overlap:
    return overlap(ragged, decision.overlap, versions);
  case Strategy::Pad:
  case Strategy::PadMask:
    return pad(ragged, versions,
               /*keepsMask=*/decision.treatment.strategy == Strategy::PadMask);
  }
}

void mask::applyStrategies(Operation *root, Strategy option,
                           const Target &target, const CostModel &costModel) {
  std::optional<ExtentAnalysis> extents(std::in_place, root);
  SmallVector<RaggedLoop> loops = findRaggedLoops(root, *extents, &target);
  if (padReusedLoads(loops, option, target))
    loops = findRaggedLoops(root, extents.emplace(root), &target);
  SmallVector<Decision> decisions =
      chooseTreatments(loops, option, *extents, target, costModel);
  for (auto [ragged, decision] : llvm::zip_equal(loops, decisions))
    if (decision.isRequested && decision.treatment.strategy == Strategy::Mask)
      insistOnMasks(ragged);
  for (auto [ragged, decision] : llvm::zip_equal(loops, decisions))
    apply(ragged, decision);
}

namespace {
struct ApplyStrategies : mask::impl::ApplyStrategiesPassBase<ApplyStrategies> {
  using ApplyStrategiesPassBase::ApplyStrategiesPassBase;

  CostModel costModel;

  void runOnOperation() override {
    Operation *root = getOperation();
    std::optional<Strategy> option = symbolizeStrategy(strategy);
    if (!option) {
      emitError(root->getLoc()) << "unknown strategy '" << strategy
                                << "'; the choices are " << listStrategies();
      return signalPassFailure();
    }
    FailureOr<Target> target = Target::get(root);
    if (failed(target))
      return signalPassFailure();

    applyStrategies(root, *option, *target, costModel);
    root->walk([](func::FuncOp each) { each->removeAttr(kRareAttr); });
  }
};
} // namespace

std::unique_ptr<Pass> mask::createApplyStrategiesPass(StringRef strategy,
                                                      CostModel costModel) {
  auto pass = std::make_unique<ApplyStrategies>(
      ApplyStrategiesPassOptions{strategy.str()});
  // The pass runs on several functions at once, but a host need not know that.
  if (costModel)
    pass->costModel = [model = std::move(costModel),
                       mutex =
                           std::make_shared<std::mutex>()](auto... arguments) {
      std::scoped_lock lock(*mutex);
      return model(arguments...);
    };
  return pass;
}
