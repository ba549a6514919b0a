// Expects linalg ops on tensors or memrefs. Leaves loops over tiles of the
// sizes that each op was given, for a back end that will choose its own
// registers.

#include "Mask/Conversion/Passes.h"
#include "Schedule/LoopNest.h"

#include "IR/Traps.h"
#include "Mask/Analysis/IndexRange.h"
#include "Schedule/FusionPlan.h"
#include "Support/InFunction.h"
#include "Support/InlineBody.h"
#include "Support/RegisterTile.h"
#include "Support/Remarks.h"
#include "Support/TensorOps.h"

namespace mlir::mask {
#define GEN_PASS_DEF_TILELINALGPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

/// Whether another compiler has tiled `statement`: it stands in a loop, works
/// on slices, and is small enough to be one tile.
static bool isOneTile(const Statement &statement) {
  return statement.op->getParentOfType<LoopLikeOpInterface>() &&
         llvm::any_of(statement.op->getOperands(),
                      [](Value operand) {
                        return isa_and_present<tensor::ExtractSliceOp,
                                               memref::SubViewOp>(
                            operand.getDefiningOp());
                      }) &&
         fitsRegisterTile(statement.limits, kMostVectorElements);
}

/// Whether a tile that spans `loop` and the `taken` ones needs no more gathers
/// than without `loop`. One that spans both loops of a window, `i + k`, does.
static bool keepsAccessesPlain(const Statement &statement, unsigned loop,
                               ArrayRef<int64_t> taken) {
  for (const Access &access : llvm::make_second_range(statement.loads))
    for (Value index : access.indices)
      for (auto [other, size] : llvm::enumerate(taken))
        if (size > 0 &&
            statement.getCoefficient(index, loop).value_or(0) != 0 &&
            statement.getCoefficient(index, other).value_or(0) != 0)
          return false;
  return true;
}

/// Whether each operand is at most a matrix in a tile that spans `loop` and the
/// `taken` ones. A back end that unrolls takes minutes over a cube.
static bool keepsMatrices(const Statement &statement, unsigned loop,
                          ArrayRef<int64_t> taken) {
  return llvm::none_of(statement.loads, [&](const auto &load) {
    int rank = 0;
    for (auto [other, size] : llvm::enumerate(taken))
      rank += size > 1 && statement.varies(load.second, other);
    return rank >= 2 && statement.varies(load.second, loop);
  });
}

/// The size of the tile along each loop, or 0 if it does not span that loop.
static SmallVector<int64_t> chooseSizes(const Statement &statement) {
  SmallVector<int64_t> sizes(statement.getNumLoops());
  auto given = statement.op->getAttrOfType<DenseI64ArrayAttr>(kTileSizesAttr);
  SmallVector<unsigned> open;
  for (unsigned loop : llvm::seq(statement.getNumLoops())) {
    if (!canTile(statement, loop))
      continue;
    if (!given || given[loop] == 0)
      open.push_back(loop);
    else if (given[loop] > 1 || statement.op.hasOnlyProjectedPermutations())
      sizes[loop] = given[loop];
  }
  // The outputs' last dimensions come first, then the reduced loops.
  AffineMap output =
      statement.op.getMatchingIndexingMap(statement.op.getDpsInitOperand(0));
  auto getRank = [&](unsigned loop) {
    return std::pair(
        output.getResultPosition(getAffineDimExpr(loop, output.getContext())),
        loop);
  };
  llvm::sort(open, [&](unsigned lhs, unsigned rhs) {
    return getRank(lhs) > getRank(rhs);
  });

  // The rows of a convolution are those that share an operand, so that both of
  // its operands are matrices.
  if (!open.empty() && statement.getSummedProduct())
    if (auto *row = llvm::find(open, findReuseLoop(statement, open.front()));
        row != open.end())
      std::rotate(open.begin() + 1, row, row + 1);

  bool isWhole = isOneTile(statement);
  // A tile is a matrix, and a contraction's has a depth too.
  int64_t room = isWhole ? INT64_MAX : statement.getSummedProduct() ? 3 : 2;
  room -= llvm::count_if(sizes, [](int64_t size) { return size > 1; });
  SmallVector<int64_t> parallel{kDefaultTileRows, kDefaultTileColumns};
  SmallVector<int64_t> reduced{kDefaultTileColumns};
  if (room <= 2 && llvm::any_of(open, [&](unsigned loop) {
        return statement.isReduced(loop);
      }))
    parallel = {statement.isReduced(statement.getNumLoops() - 1)
                    ? kDefaultTileRows
                    : kDefaultTileColumns};
  for (unsigned loop : open) {
    SmallVector<int64_t> &left = statement.isReduced(loop) ? reduced : parallel;
    int64_t limit = statement.limits[loop];
    if (limit <= 1 || room <= 0 ||
        (!isWhole &&
         (left.empty() || !keepsMatrices(statement, loop, sizes))) ||
        !keepsAccessesPlain(statement, loop, sizes))
      continue;
    --room;
    sizes[loop] = isWhole ? limit : std::min(limit, left.pop_back_val());
    if (!fitsRegisterTile(sizes, kMostVectorElements))
      sizes[loop] = 0;
  }
  if (!open.empty() &&
      llvm::all_of(sizes, [](int64_t size) { return size == 0; }))
    sizes[open.front()] = 1;
  return sizes;
}

/// Whether the statement's tile may be computed although it is empty. What is
/// the same for all its lanes is not masked.
static bool isSafeIfEmpty(const Statement &statement) {
  return llvm::all_of(statement.loads,
                      [](auto &load) { return load.second.isOperand; }) &&
         llvm::none_of(statement.body.without_terminator(), [&](Operation &op) {
           return !statement.loads.count(op.getResult(0)) && mayTrap(&op);
         });
}

/// Lets each output on a tensor start from the value of its fill.
static void takeOverFills(Statement &statement) {
  for (auto [output, init] :
       llvm::zip(statement.outputs, statement.op.getDpsInitsMutable())) {
    auto fill = output.memory.getDefiningOp<linalg::FillOp>();
    if (!fill || fill.value().getType() != output.old.getType() ||
        !llvm::all_of(output.indices,
                      [&](Value index) { return statement.getLoop(index); }))
      continue;
    output.initial = fill.value();
    output.memory = fill.output();
    init.set(fill.output());
  }
}

/// Gives the strategy of `op` to the tile ops from `first` on, since a loop
/// that is left out cannot carry it.
static void passOnStrategy(Operation *op, Block::iterator first) {
  Attribute strategy = op->getAttr(kStrategyAttr);
  if (auto perLoop = dyn_cast_if_present<ArrayAttr>(strategy)) {
    const Attribute *pads = llvm::find_if(perLoop, [](Attribute name) {
      std::optional<Strategy> named = symbolizeStrategy(cast<StringAttr>(name));
      return named == Strategy::Pad || named == Strategy::PadMask;
    });
    strategy = pads == perLoop.end() ? nullptr : *pads;
  }
  for (Operation &made : llvm::make_range(first, op->getIterator()))
    made.walk([&](Operation *each) {
      if (strategy && isa<LoadOp, MapOp, ReduceOp, ContractOp>(each))
        each->setAttr(kStrategyAttr, strategy);
    });
}

static void emitTiles(Statement &statement, ArrayRef<int64_t> sizes) {
  Schedule schedule =
      getPlainSchedule(statement, statement.getNumLoops() - 1, 1);
  schedule.isPlain = true;
  schedule.tiled.clear();
  for (auto [loop, size] : llvm::enumerate(sizes)) {
    schedule.steps[loop] = std::max<int64_t>(size, 1);
    if (size > 0)
      schedule.tiled.push_back(loop);
  }
  takeOverFills(statement);
  ImplicitLocOpBuilder b(statement.op.getLoc(), statement.op);
  SmallVector<Span> spans = getSpans(b, statement);
  TileEmitter emitter(b, statement, schedule);
  for (auto [loop, span] : llvm::enumerate(spans)) {
    bool runs = getIndexRange(span.end).min > 0;
    if (statement.limits[loop] <= schedule.steps[loop] &&
        (runs || (sizes[loop] > 0 && isSafeIfEmpty(statement))))
      emitter.enter(loop, {span.begin, span.end});
  }
  Values results = emitNest(emitter, spans);
  passOnStrategy(statement.op, spans[0].begin.getDefiningOp()->getIterator());
  IRRewriter(b).replaceOp(statement.op, results);
}

/// An op without loops works on one element of each operand.
static void emitScalars(linalg::LinalgOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto locate = [&](OpOperand *operand) {
    return llvm::map_to_vector(
        op.getMatchingIndexingMap(operand).compose(ArrayRef<int64_t>()),
        [&](int64_t at) -> Value {
          return arith::ConstantIndexOp::create(b, at);
        });
  };
  Values elements;
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    Value value = operand->get();
    if (isa<TensorType>(value.getType()))
      value = tensor::ExtractOp::create(b, value, locate(operand));
    else if (isa<MemRefType>(value.getType()))
      value = memref::LoadOp::create(b, value, locate(operand));
    elements.push_back(value);
  }
  Values results;
  for (auto [value, init] : llvm::zip_equal(
           inlineBody(b, *op.getBlock(), elements), op.getDpsInitsMutable())) {
    if (isa<TensorType>(init.get().getType()))
      results.push_back(
          tensor::InsertOp::create(b, value, init.get(), locate(&init)));
    else
      memref::StoreOp::create(b, value, init.get(), locate(&init));
  }
  IRRewriter(b).replaceOp(op, results);
}

static LogicalResult tile(linalg::LinalgOp op) {
  if (isOpTriviallyDead(op)) {
    op.erase();
    return success();
  }
  if (op.getNumLoops() == 0) {
    emitScalars(op);
    return success();
  }
  auto statement = Statement::build(op);
  SmallVector<int64_t> sizes =
      statement ? chooseSizes(**statement) : SmallVector<int64_t>();
  SmallVector<int64_t> capacity =
      llvm::filter_to_vector(sizes, [](int64_t size) { return size > 0; });
  if (capacity.empty()) {
    std::string reason =
        statement
            ? "none of its loops can be tiled in the order that it must keep"
            : toString(statement.takeError());
    std::unique_lock lock = lockRemarks();
    remark::missed(op.getLoc(), getRemarkOptions("Vectorize"))
        << remark::reason("'{0}' stays: {1}", op->getName().getStringRef(),
                          reason);
    return success();
  }
  if (failed(verifyIsInFunction(op)) ||
      !TileType::getChecked([&] { return op.emitOpError(); }, op.getContext(),
                            ArrayRef(capacity),
                            Type(IndexType::get(op.getContext()))))
    return failure();
  emitTiles(**statement, sizes);
  return success();
}

namespace {
struct TileLinalg : mask::impl::TileLinalgPassBase<TileLinalg> {
  void runOnOperation() override {
    // Consumers first, so that they still see the fills that they start from.
    for (const auto &ops : getOpsByBlock(getOperation()))
      for (linalg::LinalgOp op : llvm::reverse(ops))
        if (failed(tile(op)))
          return signalPassFailure();
  }
};
} // namespace
