// Expects loops that carry the result of a `mask.reduce` across lanes. Leaves
// them carrying one partial result for each element of the reduced tile, so
// that the shuffles run once, after the loop. A reduction that may be reordered
// may be so across iterations too.

#include "Analysis/Domain.h"
#include "Analysis/Reduction.h"
#include "Analysis/Scales.h"
#include "IR/Traps.h"
#include "Mask/IR/MaskOps.h"
#include "Mask/Transforms/Passes.h"
#include "Support/InlineBody.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::mask {
#define GEN_PASS_DEF_HOISTACCUMULATORSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

/// Whether `loop` passes each result of `op` straight back as its init.
static bool carries(scf::ForOp loop, ReduceOp op) {
  return llvm::all_of(
      llvm::zip(op.getInits(), op.getResults()), [&](auto pair) {
        auto [init, result] = pair;
        auto argument = dyn_cast<BlockArgument>(init);
        return argument && argument.getOwner() == loop.getBody() &&
               argument.hasOneUse() && result.hasOneUse() &&
               loop.getTiedLoopYieldedValue(argument)->get() == result;
      });
}

static Value emitMap(ImplicitLocOpBuilder &b, Type element, ValueRange inputs,
                     function_ref<Value(OpBuilder &, ValueRange)> compute) {
  return MapOp::create(b, element, inputs,
                       [&](OpBuilder &inner, Location loc, ValueRange scalars) {
                         YieldOp::create(inner, loc, compute(inner, scalars));
                       })
      .getResult(0);
}

/// Neutral values with the valid shape of `init` along the kept dimensions.
static Value start(ImplicitLocOpBuilder &b, ReduceOp op, TileType type,
                   Value init, Value neutral) {
  if (!isa<TileType>(init.getType()))
    return BroadcastOp::create(b, type, neutral);
  Value kept = emitMap(b, neutral.getType(), init,
                       [&](OpBuilder &, ValueRange) { return neutral; });
  return BroadcastOp::create(b, type, kept, op.getDimensions());
}

/// The extra mask of `op`, or else one that is true, along all dimensions.
static Value spreadMask(ImplicitLocOpBuilder &b, ReduceOp op) {
  TileType whole = op.getTileType().clone(b.getI1Type());
  Value mask = op.getExtraMask();
  return b.createOrFold<BroadcastOp>(
      whole, mask ? mask : arith::ConstantIntOp::create(b, 1, 1),
      getOtherDims(whole.getRank(), op.getMaskedDims()));
}

/// `input`, with `neutral` in the elements that `op` does not combine.
static Value clean(ImplicitLocOpBuilder &b, ReduceOp op, Value input,
                   Value neutral) {
  if (auto map = input.getDefiningOp<MapOp>()) {
    Value last = map.getBody()->getTerminator()->getOperand(
        cast<OpResult>(input).getResultNumber());
    if (last.getParentBlock() == map.getBody() &&
        last.getDefiningOp<arith::MulFOp>())
      allowContraction(last);
  }
  if (op.getExtraMask())
    input = emitMap(b, neutral.getType(), {spreadMask(b, op), input},
                    [&](OpBuilder &inner, ValueRange both) {
                      return arith::SelectOp::create(inner, b.getLoc(), both[0],
                                                     both[1], neutral);
                    });
  return PadOp::create(b, input, neutral, op.getDimensions());
}

/// Moves `op` behind `loop`, where it takes the partial results.
static void hoist(scf::ForOp loop, ReduceOp op, const Reduction &reduction,
                  DenseSet<Operation *> &hoisted) {
  ImplicitLocOpBuilder b(op.getLoc(), loop);
  auto argument = cast<BlockArgument>(op.getInits()[0]);
  OpOperand *init = loop.getTiedLoopInit(argument);
  OpResult result = loop.getTiedLoopResult(argument);
  TileType type = op.getTileType();
  Value neutral = arith::ConstantOp::create(b, reduction.neutral);
  Value first = init->get();
  // A loop may go on with the partial results of the one before it.
  auto earlier = first.getDefiningOp<ReduceOp>();
  if (earlier && hoisted.contains(earlier) && first.hasOneUse() &&
      earlier->getBlock() == loop->getBlock() &&
      earlier.getTileType() == type &&
      earlier.getDimensions() == op.getDimensions() &&
      OperationEquivalence::isRegionEquivalentTo(
          &earlier.getRegion(), &op.getRegion(),
          OperationEquivalence::IgnoreLocations)) {
    init->set(earlier.getInputs()[0]);
    first = earlier.getInits()[0];
    hoisted.erase(earlier);
    earlier.erase();
  } else {
    init->set(start(b, op, type, first, neutral));
  }
  argument.setType(type);
  result.setType(type);

  b.setInsertionPoint(op);
  op->getResult(0).replaceAllUsesWith(
      emitMap(b, neutral.getType(),
              {clean(b, op, op.getInputs()[0], neutral), argument},
              [&](OpBuilder &inner, ValueRange both) {
                return reduction.combine(inner, both[0], both[1]);
              }));

  op->moveAfter(loop);
  result.replaceAllUsesWith(op->getResult(0));
  op.getInputsMutable().assign(result);
  op.getInitsMutable().assign(first);
  op.getMaskMutable().clear();
  op.removeMaskDimsAttr();
  hoisted.insert(op);
}

/// The same for a combiner without a neutral value. The loop carries one more
/// tile, which tells the lanes that hold a partial result.
static void hoistWithFlags(scf::ForOp loop, ReduceOp op) {
  allowWrapping(op.getRegion());
  ImplicitLocOpBuilder b(op.getLoc(), loop);
  auto zero = [&](Value tile) -> Value {
    return arith::ConstantOp::create(
        b, b.getZeroAttr(getElementTypeOf(tile.getType())));
  };
  SmallVector<Value> firsts, partials;
  for (auto [input, init] : llvm::zip(op.getInputs(), op.getInits())) {
    OpOperand *first = loop.getTiedLoopInit(cast<BlockArgument>(init));
    firsts.push_back(first->get());
    first->set(start(b, op, cast<TileType>(input.getType()), first->get(),
                     zero(input)));
  }
  Value no = arith::ConstantIntOp::create(b, 0, 1);
  Value none =
      start(b, op, op.getTileType().clone(b.getI1Type()), firsts[0], no);
  IRRewriter rewriter(loop);
  loop = cast<scf::ForOp>(**loop.replaceWithAdditionalYields(
      rewriter, none, /*replaceInitOperandUsesInLoop=*/false,
      [](OpBuilder &, Location, ArrayRef<BlockArgument> flags) {
        return SmallVector<Value>{flags[0]};
      }));

  b.setInsertionPoint(op);
  SmallVector<Value> inputs = op.getInputs();
  inputs.push_back(spreadMask(b, op));
  inputs.back() =
      emitMap(b, b.getI1Type(), inputs,
              [](OpBuilder &, ValueRange all) { return all.back(); });
  for (Value &input : inputs)
    input = PadOp::create(b, input, zero(input), op.getDimensions());
  size_t count = inputs.size();
  SmallVector<Value> carried = op.getInits();
  carried.push_back(loop.getRegionIterArgs().back());
  SmallVector<Type> elements;
  for (auto [argument, input] : llvm::zip(carried, inputs)) {
    partials.push_back(loop.getTiedLoopResult(cast<BlockArgument>(argument)));
    argument.setType(input.getType());
    partials.back().setType(input.getType());
    elements.push_back(getElementTypeOf(input.getType()));
  }
  inputs.append(carried);
  auto next = MapOp::create(
      b, elements, inputs, [&](OpBuilder &, Location, ValueRange lanes) {
        YieldOp::create(b, combineFlagged(b, *op.getBody(),
                                          lanes.take_front(count),
                                          lanes.drop_front(count)));
      });
  for (auto [argument, value] : llvm::zip(carried, next.getResults()))
    loop.getTiedLoopYieldedValue(cast<BlockArgument>(argument))->set(value);

  op->moveAfter(loop);
  for (auto [partial, result] : llvm::zip(partials, op.getResults()))
    partial.replaceAllUsesWith(result);
  op.setExtraMask(partials.pop_back_val(),
                  llvm::to_vector(llvm::seq(op.getTileType().getRank())));
  op.getInputsMutable().assign(partials);
  op.getInitsMutable().assign(firsts);
}

/// The scale that bounds the lanes of each of `ops`, or 0.
static SmallVector<int64_t> findScales(Operation *root,
                                       ArrayRef<ReduceOp> ops) {
  if (ops.empty() || !usesScales(root))
    return SmallVector<int64_t>(ops.size());
  ExtentAnalysis extents(root);
  return llvm::map_to_vector(ops, [&](ReduceOp op) {
    return findScale(extents.getDomain(op).back());
  });
}

/// Partial results past the scaled width are all neutral. Saying so lets them
/// stay in scalable vectors.
static void narrowToScale(ReduceOp op, int64_t scale) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<Value> sizes;
  for (int64_t capacity : op.getTileType().getShape().drop_back())
    sizes.push_back(arith::ConstantIndexOp::create(b, capacity));
  sizes.push_back(createScaled(b, scale));
  op->setOperand(0, NarrowOp::create(b, op.getInputs()[0], sizes));
}

namespace {
struct HoistAccumulators
    : mask::impl::HoistAccumulatorsPassBase<HoistAccumulators> {
  void runOnOperation() override {
    SmallVector<ReduceOp> ops;
    getOperation()->walk([&](ReduceOp op) {
      if (op.isReorderable() && !mayTrap(op) &&
          op.getDimensions().back() == op.getTileType().getRank() - 1)
        ops.push_back(op);
    });
    DenseSet<Operation *> hoisted;
    for (auto [each, scale] : llvm::zip(ops, findScales(getOperation(), ops))) {
      ReduceOp op = each;
      SmallVector<Reduction> reductions = matchReductions(op);
      auto getLoop = [&] { return dyn_cast<scf::ForOp>(op->getParentOp()); };
      // Narrowed partial results neither go on with others, nor are gone on
      // with.
      DenseSet<Operation *> own;
      while (getLoop() && carries(getLoop(), op)) {
        if (reductions.size() == 1)
          hoist(getLoop(), op, reductions[0], scale > 0 ? own : hoisted);
        else
          hoistWithFlags(getLoop(), op);
      }
      if (!own.empty())
        narrowToScale(op, scale);
    }
  }
};
} // namespace
