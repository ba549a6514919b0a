// Pads a ragged load once, outside the loop that would repeat it:
//
//   for i:                       if %pays:
//     for k:                       for k: store (pad (load %b[k, j])), %copy[k]
//       load %b[k, j]     =>     for i:
//                                  for k:
//                                    %pays ? load %copy[k] : load %b[k, j]
//
// Whether it pays depends on the sizes, so that is decided at run time. Once
// the loop over `j` is peeled, only its remainder asks.

#include "Cost.h"

#include "Analysis/Aliasing.h"
#include "Support/Remarks.h"
#include "Target/Thresholds.h"
#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mask;

namespace {
/// A load in `inner` that reads the same tiles again in each trip of `outer`.
struct Reuse {
  LoadOp load;
  scf::ForOp outer;
  scf::ForOp inner;
  /// The ops in `outer` that compute the operands of the load, in their order.
  SetVector<Operation *> slice;
};
} // namespace

static bool isPlainLoop(scf::ForOp loop) {
  return loop && !loop.getUnsignedCmp() && loop.getConstantStep() &&
         loop.getInductionVar().getType().isIndex();
}

static std::optional<Reuse> findReuse(LoadOp load, const RaggedLoop &ragged) {
  auto inner = dyn_cast<scf::ForOp>(load->getParentOp());
  auto outer = dyn_cast<scf::ForOp>(load->getParentOp()->getParentOp());
  if (!isPlainLoop(inner) || !isPlainLoop(outer) ||
      !ragged.loop->isProperAncestor(outer) || !load.getInBounds() ||
      load.getMask() || !isa<MemRefType>(load.getSource().getType()) ||
      load.getSizes().empty() ||
      !outer.isDefinedOutsideOfLoop(load.getSizes().back()) ||
      !outer.isDefinedOutsideOfLoop(inner.getLowerBound()) ||
      !outer.isDefinedOutsideOfLoop(inner.getUpperBound()) ||
      mayWrite(outer, load.getSource()))
    return std::nullopt;

  Reuse reuse{load, outer, inner, {}};
  BackwardSliceOptions options;
  options.omitBlockArguments = true;
  options.inclusive = true;
  options.filter = [&](Operation *op) { return outer->isProperAncestor(op); };
  auto isKnown = [&](Value value) {
    return !isa<BlockArgument>(value) || value == inner.getInductionVar() ||
           outer.isDefinedOutsideOfLoop(value);
  };
  auto canRepeat = [&](Operation *op) {
    return (op == load || (isMemoryEffectFree(op) && !op->getNumRegions())) &&
           llvm::all_of(op->getOperands(), isKnown);
  };
  if (failed(getBackwardSlice(load.getOperation(), &reuse.slice, options)) ||
      !llvm::all_of(reuse.slice, canRepeat))
    return std::nullopt;
  return reuse;
}

/// Emits the copy, which is made if the tile ends in a partial vector, `outer`
/// has at least `uses` trips, and `inner` has at most `room`.
static void hoistCopy(Reuse &reuse, int64_t lanes, int64_t uses, int64_t room) {
  auto &[load, outer, inner, slice] = reuse;
  ImplicitLocOpBuilder b(load.getLoc(), outer);
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  auto getStep = [](scf::ForOp loop) {
    return loop.getConstantStep()->getSExtValue();
  };
  auto getLength = [&](scf::ForOp loop) {
    // The difference of the bounds of an empty loop may wrap.
    Value begin = loop.getLowerBound();
    return b.createOrFold<arith::SubIOp>(
        b.createOrFold<arith::MaxSIOp>(loop.getUpperBound(), begin), begin);
  };
  TileType type = load.getType();
  Value size = load.getSizes().back();
  Value pays = arith::ConstantIntOp::create(b, 1, 1);
  auto need = [&](arith::CmpIPredicate predicate, Value lhs, int64_t rhs) {
    pays = b.createOrFold<arith::AndIOp>(
        b.createOrFold<arith::CmpIOp>(predicate, lhs, index(rhs)), pays);
  };
  need(arith::CmpIPredicate::sgt, getLength(outer),
       (uses - 1) * getStep(outer));
  need(arith::CmpIPredicate::ule, getLength(inner), room * getStep(inner));
  need(arith::CmpIPredicate::slt, size, type.getShape().back());
  need(arith::CmpIPredicate::ne,
       b.createOrFold<arith::AndIOp>(size, index(lanes - 1)), 0);

  SmallVector<int64_t> shape{room};
  llvm::append_range(shape, type.getShape());
  Value copy =
      memref::AllocaOp::create(b, MemRefType::get(shape, type.getElementType()),
                               b.getI64IntegerAttr(kStorageAlignment));
  auto locate = [&, loop = inner](Value position) mutable {
    SmallVector<Value> offsets(shape.size(), index(0));
    offsets[0] = b.createOrFold<arith::DivUIOp>(
        b.createOrFold<arith::SubIOp>(position, loop.getLowerBound()),
        index(getStep(loop)));
    return offsets;
  };
  b.setInsertionPointToStart(
      scf::IfOp::create(b, pays, /*withElseRegion=*/false).thenBlock());
  auto fill = scf::ForOp::create(b, inner.getLowerBound(),
                                 inner.getUpperBound(), index(getStep(inner)));
  b.setInsertionPointToStart(fill.getBody());
  IRMapping mapping;
  mapping.map(inner.getInductionVar(), fill.getInductionVar());
  for (Operation *op : slice)
    b.clone(*op, mapping);
  Value zero =
      arith::ConstantOp::create(b, b.getZeroAttr(type.getElementType()));
  StoreOp::create(b, PadOp::create(b, mapping.lookup(load.getResult()), zero),
                  copy, locate(fill.getInductionVar()), {}, {},
                  /*inBounds=*/true);

  b.setInsertionPoint(load);
  auto choice = scf::IfOp::create(b, type, pays, /*withElseRegion=*/true);
  load.getResult().replaceAllUsesWith(
      NarrowOp::create(b, choice.getResult(0), load.getSizes()));
  b.setInsertionPointToEnd(choice.thenBlock());
  Value whole = LoadOp::create(b, type, copy, locate(inner.getInductionVar()),
                               {}, {}, /*inBounds=*/true);
  scf::YieldOp::create(b, whole);
  b.setInsertionPointToEnd(choice.elseBlock());
  load->moveBefore(scf::YieldOp::create(b, load.getResult()));
}

bool mask::padReusedLoads(ArrayRef<RaggedLoop> loops, Strategy option,
                          const Target &target) {
  bool hasPadded = false;
  for (const RaggedLoop &ragged : loops) {
    Strategy request = ragged.getRequest(option);
    bool isAsked = request == Strategy::Pad || request == Strategy::PadMask;
    if (!ragged.hasEdge() || (!isAsked && request != Strategy::Auto))
      continue;
    for (auto [op, dim] : ragged.cutOps) {
      auto load = dyn_cast<LoadOp>(op);
      if (!load || dim + 1 != load.getType().getRank())
        continue;
      Type element = load.getType().getElementType();
      // The copy takes a partial load and a store.
      double partial = getPartialCost(AccessKind::MaskedLoad, element, target);
      double saving = partial - kPaddedUseCost;
      int64_t room =
          kMostPaddedBytes / load.getType().getNumElements() /
          static_cast<int64_t>(DataLayout::closest(op).getTypeSize(element));
      std::optional<Reuse> reuse = room > 1 && (isAsked || saving > 0)
                                       ? findReuse(load, ragged)
                                       : std::nullopt;
      if (!reuse)
        continue;
      int64_t uses =
          isAsked ? 2 : static_cast<int64_t>((partial + 1) / saving) + 1;
      hoistCopy(*reuse, target.getLanes(element), uses, room);
      hasPadded = true;
      // The request is met. A second copy, in each trip, would undo the gain.
      if (isAsked)
        ragged.loop->setAttr(
            kStrategyAttr, StringAttr::get(op->getContext(),
                                           stringifyStrategy(Strategy::Peel)));
      auto cost = [](double value) {
        return llvm::formatv("cost {0:f0}", value).str();
      };
      std::unique_lock lock = lockRemarks();
      remark::passed(load.getLoc(), getRemarkOptions("Edge"))
          << remark::add("pad for a load that is repeated {0} times or more",
                         uses)
          << remark::metric("copy", cost(partial + 1))
          << remark::metric("padded", cost(kPaddedUseCost))
          << remark::metric("partial", cost(partial));
    }
  }
  return hasPadded;
}
