// Expects linalg ops on memrefs. An index that is clamped to the edge of an
// array would be gathered in every tile, though only the first and the last few
// iterations reach the clamp. So the op is cut along that loop:
//
//   y[j] = x[max(j - 2, 0)]     =>     for j from 2 on:   y[j] = x[j - 2]
//                                      for the others:    as it was

#include "Mask/Conversion/Passes.h"
#include "Statement.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::mask {
#define GEN_PASS_DEF_SPLITCLAMPSPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

namespace {
/// `result` is `moving`, as long as that has not passed `bound`.
struct Clamp {
  Value result;
  Value moving;
  Value bound;
  bool isUpper;
};

/// How much a value grows with each loop, if no clamp holds it back.
using Slopes = SmallVector<int64_t>;

class ClampSplitter {
public:
  explicit ClampSplitter(linalg::GenericOp op) : op(op), b(op.getLoc(), op) {}
  void run();

private:
  void follow(Operation &step);
  bool isFixed(Value value) const;
  Slopes getSlopes(Value value) const;
  std::optional<unsigned> findLoop(memref::LoadOp load) const;
  SmallVector<Clamp> findClamps(unsigned loop) const;
  Value emitAtStart(Value value);
  std::pair<Value, Value> emitInterior(unsigned loop, ArrayRef<Clamp> found);
  IRMapping emitPart(unsigned loop, Value begin, Value end);

  linalg::GenericOp op;
  ImplicitLocOpBuilder b;
  /// Of the linear values of the body.
  DenseMap<Value, Slopes> slopes;
  llvm::MapVector<Value, Clamp> clamps;
  SmallVector<Value> sizes;
  IRMapping atStart;
};
} // namespace

/// The minimum or maximum that `step` is, with its operands in any order.
static std::optional<Clamp> matchClamp(Operation &step) {
  Value result = step.getResult(0);
  if (isa<arith::MinSIOp, arith::MaxSIOp>(step))
    return Clamp{result, step.getOperand(0), step.getOperand(1),
                 isa<arith::MinSIOp>(step)};
  auto select = dyn_cast<arith::SelectOp>(step);
  auto test =
      select ? select.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  if (!test)
    return std::nullopt;
  using arith::CmpIPredicate;
  CmpIPredicate predicate = test.getPredicate();
  bool isLess =
      predicate == CmpIPredicate::slt || predicate == CmpIPredicate::sle;
  std::array arms{select.getTrueValue(), select.getFalseValue()};
  if ((!isLess && predicate != CmpIPredicate::sgt &&
       predicate != CmpIPredicate::sge) ||
      !std::is_permutation(arms.begin(), arms.end(), test->operand_begin()))
    return std::nullopt;
  return Clamp{result, arms[0], arms[1], isLess == (arms[0] == test.getLhs())};
}

/// Empty if `value` is not linear.
Slopes ClampSplitter::getSlopes(Value value) const {
  return value.getParentBlock() == &op->getRegion(0).front()
             ? slopes.lookup(value)
             : Slopes(sizes.size(), 0);
}

bool ClampSplitter::isFixed(Value value) const {
  return getSlopes(value) == Slopes(sizes.size(), 0);
}

/// Finds the slopes of one op. Narrower integers than 64 bits may wrap.
void ClampSplitter::follow(Operation &step) {
  if (step.getNumResults() != 1 || step.getNumRegions() > 0)
    return;
  Value result = step.getResult(0);
  Slopes own(sizes.size(), 0);
  auto add = [&](Value operand, std::optional<int64_t> factor) {
    Slopes theirs = getSlopes(operand);
    // Small enough that no sum of their products with sizes overflows.
    if (theirs.empty() || !factor || !llvm::isInt<16>(*factor))
      return false;
    for (auto [sum, slope] : llvm::zip(own, theirs))
      sum += slope * *factor;
    return llvm::all_of(own, llvm::isInt<16>);
  };
  bool isLinear = false;
  std::optional<Clamp> clamp = matchClamp(step);
  if (auto index = dyn_cast<linalg::IndexOp>(step)) {
    own[index.getDim()] = 1;
    isLinear = true;
  } else if (llvm::all_of(step.getOperands(),
                          [&](Value each) { return isFixed(each); })) {
    isLinear = isPure(&step);
  } else if (!result.getType().isIndex() && !result.getType().isInteger(64)) {
    return;
  } else if (clamp) {
    if (isFixed(clamp->moving))
      std::swap(clamp->moving, clamp->bound);
    isLinear = isFixed(clamp->bound) && add(clamp->moving, 1);
    if (isLinear)
      clamps[result] = *clamp;
  } else if (isa<arith::IndexCastOp>(step)) {
    isLinear = add(step.getOperand(0), 1);
  } else if (isa<arith::AddIOp, arith::SubIOp>(step)) {
    isLinear = add(step.getOperand(0), 1) &&
               add(step.getOperand(1), isa<arith::AddIOp>(step) ? 1 : -1);
  } else if (isa<arith::MulIOp>(step)) {
    isLinear = add(step.getOperand(0), getConstantIntValue(step.getOperand(1)));
  }
  // Slopes that cancel still hide clamps, so such a value is not fixed.
  bool hidesClamps = own == Slopes(sizes.size(), 0) &&
                     !llvm::all_of(step.getOperands(),
                                   [&](Value each) { return isFixed(each); });
  if (isLinear && !hidesClamps)
    slopes[result] = own;
}

/// The loop that walks the last long dimension of a load, if the op can be cut
/// along it.
std::optional<unsigned> ClampSplitter::findLoop(memref::LoadOp load) const {
  ArrayRef<int64_t> shape = load.getMemRefType().getShape();
  if (shape.size() > 1 && ShapedType::isStatic(shape.back()) &&
      shape.back() <= kMostInterleaved)
    shape = shape.drop_back();
  if (shape.empty())
    return std::nullopt;
  linalg::GenericOp generic = op;
  Slopes along = getSlopes(load.getIndices()[shape.size() - 1]);
  for (unsigned loop : llvm::reverse(llvm::seq<unsigned>(along.size()))) {
    AffineExpr index = getAffineDimExpr(loop, generic.getContext());
    auto canCut = [&](AffineMap map) {
      return llvm::all_of(map.getResults(), [&](AffineExpr subscript) {
        return subscript == index || !subscript.isFunctionOfDim(loop);
      });
    };
    auto writesAlong = [&](OpOperand &output) {
      return generic.getMatchingIndexingMap(&output).isFunctionOfDim(loop);
    };
    if (along[loop] > 0 &&
        llvm::all_of(generic.getIndexingMapsArray(), canCut) &&
        llvm::all_of(generic.getDpsInitsMutable(), writesAlong))
      return loop;
  }
  return std::nullopt;
}

/// The clamps that `loop` runs into, or none if one cannot be solved by a
/// shift.
SmallVector<Clamp> ClampSplitter::findClamps(unsigned loop) const {
  SmallVector<Clamp> found;
  for (const Clamp &clamp : llvm::make_second_range(clamps)) {
    int64_t slope = getSlopes(clamp.moving)[loop];
    if (slope == 0)
      continue;
    if (slope < 0 || !llvm::isPowerOf2_64(slope))
      return {};
    found.push_back(clamp);
  }
  return found;
}

/// A linear value in the first iteration, without its clamps.
Value ClampSplitter::emitAtStart(Value value) {
  Operation *step = value.getDefiningOp();
  if (atStart.contains(value) || !slopes.contains(value))
    return atStart.lookupOrDefault(value);
  if (isa<linalg::IndexOp>(step)) {
    atStart.map(value, arith::ConstantIndexOp::create(b, 0).getResult());
  } else if (const auto *clamp = clamps.find(value); clamp != clamps.end()) {
    atStart.map(value, emitAtStart(clamp->second.moving));
  } else {
    for (Value operand : step->getOperands())
      emitAtStart(operand);
    b.clone(*step, atStart);
  }
  return atStart.lookup(value);
}

/// The iterations of `loop` in which no clamp acts, whatever the other loops
/// do. In 128 bits, since the program's own offsets may be anything.
std::pair<Value, Value> ClampSplitter::emitInterior(unsigned loop,
                                                    ArrayRef<Clamp> found) {
  Type wide = b.getIntegerType(128);
  auto widen = [&](Value value) {
    return convertScalarToDtype(
        b, b.getLoc(),
        getValueOrCreateCastToIndexLike(b, b.getLoc(), b.getI64Type(), value),
        wide, /*isUnsignedCast=*/false);
  };
  auto number = [&](int64_t value) -> Value {
    return arith::ConstantOp::create(
        b, b.getIntegerAttr(wide, APInt(128, value, /*isSigned=*/true)));
  };
  Value size = widen(sizes[loop]);
  Value begin = number(0), end = size;
  for (const Clamp &clamp : found) {
    Slopes along = getSlopes(clamp.moving);
    Value reach = widen(emitAtStart(clamp.moving));
    for (auto [other, slope] : llvm::enumerate(along))
      if (other != loop && (clamp.isUpper ? slope > 0 : slope < 0))
        reach = arith::AddIOp::create(
            b, reach,
            arith::MulIOp::create(
                b, arith::SubIOp::create(b, widen(sizes[other]), number(1)),
                number(slope)));
    Value room =
        arith::SubIOp::create(b, widen(emitAtStart(clamp.bound)), reach);
    Value steps = arith::ShRSIOp::create(
        b, arith::AddIOp::create(b, room, number(along[loop] - !clamp.isUpper)),
        number(llvm::Log2_64(along[loop])));
    if (clamp.isUpper)
      end = arith::MinSIOp::create(b, end, steps);
    else
      begin = arith::MaxSIOp::create(b, begin, steps);
  }
  begin = arith::MinSIOp::create(b, begin, size);
  end = arith::MaxSIOp::create(b, begin, end);
  auto narrow = [&](Value value) -> Value {
    return arith::IndexCastOp::create(
        b, b.getIndexType(), arith::TruncIOp::create(b, b.getI64Type(), value));
  };
  return {narrow(begin), narrow(end)};
}

/// Copies the op for some iterations of `loop`.
IRMapping ClampSplitter::emitPart(unsigned loop, Value begin, Value end) {
  Value count = arith::SubIOp::create(b, end, begin);
  SmallVector<Value> operands = op->getOperands();
  for (auto [operand, map] : llvm::zip(operands, op.getIndexingMapsArray())) {
    if (!map.isFunctionOfDim(loop))
      continue;
    SmallVector<OpFoldResult> lengths =
        memref::getMixedSizes(b, b.getLoc(), operand);
    SmallVector<OpFoldResult> offsets(lengths.size(), b.getIndexAttr(0));
    for (auto [dim, subscript] : llvm::enumerate(map.getResults()))
      if (subscript.isFunctionOfDim(loop)) {
        offsets[dim] = begin;
        lengths[dim] = count;
      }
    operand = memref::SubViewOp::create(
        b, operand, offsets, lengths,
        SmallVector<OpFoldResult>(lengths.size(), b.getIndexAttr(1)));
  }
  IRMapping copies;
  Operation *part = b.clone(*op, copies);
  part->setOperands(operands);
  for (auto index : collectOps<linalg::IndexOp>(part)) {
    if (index.getDim() != loop)
      continue;
    OpBuilder after(index->getNextNode());
    auto moved = arith::AddIOp::create(after, index.getLoc(), index, begin);
    index.getResult().replaceAllUsesExcept(moved, moved);
  }
  return copies;
}

void ClampSplitter::run() {
  sizes.resize(op.getNumLoops());
  for (Operation &step : *op.getBody())
    follow(step);
  std::optional<unsigned> loop;
  SmallVector<Clamp> found;
  for (auto load : op.getBody()->getOps<memref::LoadOp>()) {
    loop = findLoop(load);
    if (loop)
      found = findClamps(*loop);
    if (!found.empty())
      break;
  }
  if (found.empty() || found.size() > kMostClamps)
    return;

  for (auto [size, range] : llvm::zip(
           sizes, cast<linalg::LinalgOp>(*op).createLoopRanges(b, b.getLoc())))
    size = getValueOrCreateConstantIndexOp(b, b.getLoc(), range.size);
  auto [begin, end] = emitInterior(*loop, found);
  IRMapping interior = emitPart(*loop, begin, end);
  for (const Clamp &clamp : found) {
    Operation *copy = interior.lookup(clamp.result).getDefiningOp();
    OperandRange all = clamp.result.getDefiningOp()->getOperands();
    copy->replaceAllUsesWith(ValueRange(
        copy->getOperand(llvm::find(all, clamp.moving) - all.begin())));
  }

  // One copy of the code serves both margins.
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  auto sides = scf::ForOp::create(b, index(0), index(2), index(1));
  b.setInsertionPointToStart(sides.getBody());
  Value isFirst = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                        sides.getInductionVar(), index(0));
  Value from = arith::SelectOp::create(b, isFirst, index(0), end);
  emitPart(*loop, from,
           arith::SelectOp::create(b, isFirst, begin, sizes[*loop]));
  op->erase();
}

static bool maySplit(linalg::GenericOp op) {
  Block &body = *op.getBody();
  return op.hasPureBufferSemantics() && op.hasIndexSemantics() &&
         !op->hasAttr(kScheduleAttr) &&
         !body.getOps<memref::LoadOp>().empty() &&
         llvm::hasNItemsOrLess(body, kMostClampedOps) && !loadsOwnOutput(op) &&
         llvm::all_of(op->getOperands(),
                      [](Value operand) {
                        auto type = dyn_cast<MemRefType>(operand.getType());
                        return !type || type.isStrided();
                      }) &&
         llvm::all_of(body, [](Operation &step) {
           return isa<memref::LoadOp>(step) || isMemoryEffectFree(&step);
         });
}

namespace {
struct SplitClamps : mask::impl::SplitClampsPassBase<SplitClamps> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateAffineToStdConversionPatterns(patterns);
    FrozenRewritePatternSet frozen(std::move(patterns));
    for (auto op : collectOps<linalg::GenericOp>(getOperation())) {
      if (!maySplit(op))
        continue;
      SmallVector<Operation *> affine;
      for (Operation &step : *op.getBody())
        if (isa<affine::AffineDialect>(step.getDialect()))
          affine.push_back(&step);
      if (failed(applyOpPatternsGreedily(
              affine, frozen,
              GreedyRewriteConfig().setStrictness(
                  GreedyRewriteStrictness::ExistingOps))))
        return signalPassFailure();
      ClampSplitter(op).run();
    }
  }
};
} // namespace
