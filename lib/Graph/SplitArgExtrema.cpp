// Expects linalg ops on tensors. An argmax as torch-mlir writes it must keep
// its order, since the first maximum wins, and a NaN hides all that follows it.
// Along a row, leaves reductions with the same results that may be reordered:
//
//   end  = the least i where x[i] is NaN
//   best = the greatest x[i] with i < end
//   at   = the least i where x[i] == best, if that beats the initial value

#include "Mask/IR/Combiners.h"
#include "Mask/Transforms/Passes.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::mask {
#define GEN_PASS_DEF_SPLITARGEXTREMAPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

/// Whether `beats` holds just where `combine` takes a new value.
static bool arePaired(Operation *combine, Operation *beats) {
  if (auto compare = dyn_cast<arith::CmpFOp>(beats))
    return compare.getPredicate() == CmpFPredicate::OGT
               ? isa<arith::MaximumFOp>(combine)
               : compare.getPredicate() == CmpFPredicate::OLT &&
                     isa<arith::MinimumFOp>(combine);
  auto compare = dyn_cast<arith::CmpIOp>(beats);
  auto is = [&](CmpIPredicate predicate) {
    return compare && compare.getPredicate() == predicate;
  };
  return (is(CmpIPredicate::sgt) && isa<arith::MaxSIOp>(combine)) ||
         (is(CmpIPredicate::slt) && isa<arith::MinSIOp>(combine)) ||
         (is(CmpIPredicate::ugt) && isa<arith::MaxUIOp>(combine)) ||
         (is(CmpIPredicate::ult) && isa<arith::MinUIOp>(combine));
}

namespace {
class ArgExtremum {
public:
  explicit ArgExtremum(linalg::GenericOp op) : op(op), b(op.getLoc(), op) {}

  bool match();
  void rewrite();

private:
  using Step = function_ref<Value(Value element, Value at, Value row, Value)>;

  /// Reduces each row into `start`. The step also gets the row's element of
  /// `perRow`, if there is one, and the accumulator.
  Value reduce(Value start, Value perRow, Step step);
  /// The first place in each row where `holds`, or a place past any row.
  Value findFirst(Value perRow, function_ref<Value(Value, Value)> holds);
  Value apply(Operation *model, Value element, Value accumulator);

  linalg::GenericOp op;
  ImplicitLocOpBuilder b;
  Operation *combine = nullptr, *beats = nullptr;
  /// Narrow places fill a vector of the elements' own length.
  Type placeType;
};
} // namespace

bool ArgExtremum::match() {
  if (!op.hasPureTensorSemantics() || op.getNumDpsInputs() != 1 ||
      op.getNumDpsInits() != 2 || op.getNumReductionLoops() != 1 ||
      !getMaskAttrs(op).empty())
    return false;
  unsigned last = op.getNumLoops() - 1;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (!maps[0].isIdentity() || maps[1] != maps[0].dropResult(last) ||
      maps[2] != maps[1])
    return false;
  SmallVector<int64_t> rows = op.getStaticLoopRanges();
  int64_t length = rows.pop_back_val();
  bool isStatic = ShapedType::isStatic(length);
  if (isStatic && length < kShortestSplitArgRow &&
      llvm::any_of(rows, [](int64_t size) { return size != 1; }))
    return false;
  placeType = b.getIntegerType(isStatic && length <= INT32_MAX ? 32 : 64);

  Block &body = *op.getBlock();
  Operation *yield = body.getTerminator();
  combine = yield->getOperand(0).getDefiningOp();
  auto select = yield->getOperand(1).getDefiningOp<arith::SelectOp>();
  if (!combine || !select || select.getFalseValue() != body.getArgument(2) ||
      !isMemoryEffectFree(op))
    return false;
  Value place = select.getTrueValue();
  if (auto cast = place.getDefiningOp<arith::IndexCastOp>())
    place = cast.getIn();
  auto index = place.getDefiningOp<linalg::IndexOp>();
  beats = select.getCondition().getDefiningOp();
  ValueRange pair = body.getArguments().take_front(2);
  return index && index.getDim() == last && beats &&
         arePaired(combine, beats) && llvm::equal(beats->getOperands(), pair) &&
         (llvm::equal(combine->getOperands(), pair) ||
          llvm::equal(llvm::reverse(combine->getOperands()), pair));
}

Value ArgExtremum::apply(Operation *model, Value element, Value accumulator) {
  Operation *copy = b.clone(*model);
  copy->setOperands({element, accumulator});
  return copy->getResult(0);
}

Value ArgExtremum::reduce(Value start, Value perRow, Step step) {
  SmallVector<Value> inputs{op.getInputs()[0]};
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (perRow)
    inputs.push_back(perRow);
  else
    maps.pop_back();
  auto body = [&](OpBuilder &, Location, ValueRange values) {
    Value at = arith::IndexCastOp::create(
        b, placeType, linalg::IndexOp::create(b, op.getNumLoops() - 1));
    linalg::YieldOp::create(b, step(values[0], at, values[1], values.back()));
  };
  return linalg::GenericOp::create(b, start.getType(), inputs, start, maps,
                                   op.getIteratorTypesArray(), body)
      .getResult(0);
}

Value ArgExtremum::findFirst(Value perRow,
                             function_ref<Value(Value, Value)> holds) {
  Value never = arith::ConstantOp::create(
      b, b.getIntegerAttr(placeType, APInt::getSignedMaxValue(
                                         placeType.getIntOrFloatBitWidth())));
  Value empty = createEmptyLike(b, b.getLoc(), op.getOutputs()[0], placeType);
  return reduce(linalg::FillOp::create(b, never, empty).getResult(0), perRow,
                [&](Value element, Value at, Value row, Value first) -> Value {
                  Value found = arith::SelectOp::create(b, holds(element, row),
                                                        at, never);
                  return arith::MinSIOp::create(b, found, first);
                });
}

void ArgExtremum::rewrite() {
  Value start = op.getOutputs()[0], oldPlace = op.getOutputs()[1];
  Value extremum = reduce(start, nullptr,
                          [&](Value element, Value, Value, Value accumulator) {
                            return apply(combine, element, accumulator);
                          });
  Value best = extremum;
  auto type = dyn_cast<FloatType>(getElementTypeOrSelf(start));
  if (type) {
    Value end = findFirst(nullptr, [&](Value element, Value) -> Value {
      return arith::CmpFOp::create(b, CmpFPredicate::UNO, element, element);
    });
    Value neutral = arith::ConstantOp::create(b, *getNeutralValue(combine));
    best =
        reduce(start, end, [&](Value element, Value at, Value row, Value acc) {
          Value counts = arith::CmpIOp::create(b, CmpIPredicate::slt, at, row);
          return apply(combine,
                       arith::SelectOp::create(b, counts, element, neutral),
                       acc);
        });
  }
  Value first = findFirst(best, [&](Value element, Value row) -> Value {
    if (type)
      return arith::CmpFOp::create(b, CmpFPredicate::OEQ, element, row);
    return arith::CmpIOp::create(b, CmpIPredicate::eq, element, row);
  });

  unsigned rank = op.getNumLoops() - 1;
  auto choice = linalg::GenericOp::create(
      b, oldPlace.getType(), ValueRange{best, start, first}, oldPlace,
      SmallVector(4, b.getMultiDimIdentityMap(rank)),
      SmallVector(rank, utils::IteratorType::parallel),
      [&](OpBuilder &, Location loc, ValueRange values) {
        Value at = getValueOrCreateCastToIndexLike(b, loc, values[3].getType(),
                                                   values[2]);
        Value wins = apply(beats, values[0], values[1]);
        linalg::YieldOp::create(
            b, Value(arith::SelectOp::create(b, wins, at, values[3])));
      });
  IRRewriter(op).replaceOp(op, {extremum, choice.getResult(0)});
}

namespace {
struct SplitArgExtrema : mask::impl::SplitArgExtremaPassBase<SplitArgExtrema> {
  void runOnOperation() override {
    for (auto op : collectOps<linalg::GenericOp>(getOperation()))
      if (ArgExtremum found(op); found.match())
        found.rewrite();
  }
};
} // namespace
