// Warns of `%acc = mask.map { arith.addf } %acc, %t` in a loop whose last `%t`
// may be short. That is valid, but hardly ever meant.

#include "Analysis/Domain.h"
#include "Mask/Analysis/IndexRange.h"
#include "Mask/IR/MaskOps.h"
#include "Mask/Transforms/Passes.h"
#include "Support/Hoister.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mask {
#define GEN_PASS_DEF_WARNSHORTTILESPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

static bool changesIn(Value value, scf::ForOp loop, int depth = 4) {
  Operation *op = value.getDefiningOp();
  return isDefinedIn(value, loop) &&
         (!op || depth == 0 ||
          llvm::any_of(op->getOperands(), [&](Value operand) {
            return changesIn(operand, loop, depth - 1);
          }));
}

/// Whether the place or the size that `op` is given can cut `dim` in one trip
/// of `loop`, and not in another.
static bool cutsByTrip(Operation *op, int64_t dim, scf::ForOp loop) {
  auto load = dyn_cast<LoadOp>(op);
  auto narrow = dyn_cast<NarrowOp>(op);
  if (!load && !narrow)
    return false;
  int64_t capacity = getShapeOf(op->getResult(0).getType())[dim];
  ValueRange sizes = load ? load.getSizes() : narrow.getSizes();
  if (!sizes.empty() && changesIn(sizes[dim], loop) &&
      getIndexRange(sizes[dim]).min < capacity)
    return true;
  if (!load || load.getInBounds())
    return false;
  int64_t along = load.getSpannedDims()[dim];
  Value offset = load.getOffsets()[along];
  int64_t size = getShapeOf(load.getSource().getType())[along];
  bool isInside = ShapedType::isStatic(size) && size % capacity == 0 &&
                  isMultipleOf(offset, capacity) &&
                  getIndexRange(offset).max < size;
  return changesIn(offset, loop) && !isInside;
}

/// The op that may make `tile` short in some trips of `loop`.
static Operation *findCut(Value tile, scf::ForOp loop) {
  llvm::SetVector<std::pair<Value, int64_t>> found;
  for (int64_t dim : llvm::seq<int64_t>(getShapeOf(tile.getType()).size()))
    found.insert({tile, dim});
  for (size_t next = 0; next < found.size() && next < kMostOpsPerQuery;
       ++next) {
    auto [value, own] = found[next];
    Operation *op = value.getDefiningOp();
    if (!op || !isDefinedIn(value, loop) || !hasDomain(op))
      continue;
    int64_t dim = getDomainDims(cast<OpResult>(value))[own];
    if (auto pad = dyn_cast<PadOp>(op);
        pad && llvm::is_contained(pad.getPaddedDims(), dim))
      continue;
    if (cutsByTrip(op, dim, loop))
      return op;
    for (OpOperand &operand : op->getOpOperands())
      if (isa<TileType>(operand.get().getType()))
        for (auto [k, spanned] : llvm::enumerate(getDomainDims(operand)))
          if (spanned == dim)
            found.insert({operand.get(), k});
  }
  return nullptr;
}

static void check(scf::ForOp loop, BlockArgument carried) {
  Value next = loop.getTiedLoopYieldedValue(carried)->get();
  llvm::SetVector<Value> chain;
  chain.insert(next);
  for (size_t k = 0; k < chain.size() && k < kMostOpsPerQuery; ++k)
    if (auto map = chain[k].getDefiningOp<MapOp>();
        map && loop->isAncestor(map))
      chain.insert_range(map.getInputs());
  Operation *cut = chain.contains(carried) ? findCut(next, loop) : nullptr;
  if (!cut)
    return;
  InFlightDiagnostic warning =
      emitWarning(next.getLoc())
      << "'mask.map' cuts the accumulator of its loop to a tile that may be "
         "shorter; use 'mask.reduce', or 'mask.pad' that tile first";
  warning.attachNote(cut->getLoc()) << "the tile may be short here";
}

namespace {
struct WarnShortTiles : mask::impl::WarnShortTilesPassBase<WarnShortTiles> {
  void runOnOperation() override {
    getOperation()->walk([](scf::ForOp loop) {
      for (BlockArgument carried : loop.getRegionIterArgs())
        if (isa<TileType>(carried.getType()))
          check(loop, carried);
    });
    markAllAnalysesPreserved();
  }
};
} // namespace
