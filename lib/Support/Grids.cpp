#include "Grids.h"

#include "InlineBody.h"
#include "Mask/IR/MaskDialect.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::mask;

bool mask::isGrid(Operation *op) {
  return isa<scf::ParallelOp>(op) ||
         (isa<scf::ForallOp>(op) && op->getNumResults() == 0);
}

/// Upstream's conversions refuse an `scf.parallel` that reduces.
SmallVector<scf::ForOp> mask::toForLoops(Operation *grid) {
  IRRewriter rewriter(grid);
  auto loop = cast<LoopLikeOpInterface>(grid);
  auto get = [&](std::optional<SmallVector<OpFoldResult>> bounds) {
    return getValueOrCreateConstantIndexOp(rewriter, grid->getLoc(), *bounds);
  };
  SmallVector<Value> begins = get(loop.getLoopLowerBounds());
  SmallVector<Value> ends = get(loop.getLoopUpperBounds());
  SmallVector<Value> steps = get(loop.getLoopSteps());
  auto parallel = dyn_cast<scf::ParallelOp>(grid);
  Block &body = grid->getRegion(0).front();
  auto fill = [&](OpBuilder &b, Location, ValueRange indices, ValueRange sums) {
    Operation *terminator = body.getTerminator();
    rewriter.inlineBlockBefore(&body, b.getBlock(), b.getInsertionPoint(),
                               indices);
    scf::ValueVector next;
    for (auto [sum, term, region] :
         llvm::zip(sums, terminator->getOperands(), terminator->getRegions()))
      next.push_back(inlineBody(b, region.front(), {sum, term})[0]);
    terminator->erase();
    return next;
  };
  OpBuilder b(grid);
  scf::LoopNest nest = scf::buildLoopNest(
      b, grid->getLoc(), begins, ends, steps,
      parallel ? ValueRange(parallel.getInitVals()) : ValueRange(), fill);
  for (scf::ForOp each : nest.loops)
    each->setDiscardableAttrs(grid->getDiscardableAttrDictionary());
  rewriter.replaceOp(grid, nest.results);
  return SmallVector<scf::ForOp>(nest.loops);
}

void mask::makeSequential(Operation *op) {
  op->removeDiscardableAttr(kIndependentAttr);
  if (isGrid(op))
    toForLoops(op);
}
