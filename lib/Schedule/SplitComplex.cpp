// Expects linalg ops on memrefs. Leaves those on complex numbers as ops on the
// real and the imaginary parts, which lie in memory as two channels do.

#include "BodyArray.h"
#include "Mask/Conversion/Passes.h"
#include "Statement.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_SPLITCOMPLEXPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

using Sizes = SmallVector<OpFoldResult>;

/// The type of one part, if `value` is or holds complex numbers that are split.
static Type getPartType(Value value) {
  auto complex = dyn_cast<ComplexType>(getElementTypeOrSelf(value));
  auto memref = dyn_cast<MemRefType>(value.getType());
  if (!complex || !(memref ? memref.isStrided() : value.getType() == complex))
    return nullptr;
  Type part = complex.getElementType();
  return isa<Float32Type, Float64Type>(part) ? part : nullptr;
}

/// `memory` with a last dimension for the two parts, or with its rows twice as
/// long. Upstream has no op for such a view, but the cast is gone once both
/// types are descriptors.
static Value viewParts(ImplicitLocOpBuilder &b, Value memory,
                       bool asLongerRows = false) {
  auto type = cast<MemRefType>(memory.getType());
  auto layout = memref::ExtractStridedMetadataOp::create(b, memory);
  auto twice = [&](OpFoldResult number) {
    return getAsOpFoldResult(b.createOrFold<arith::MulIOp>(
        getValueOrCreateConstantIndexOp(b, b.getLoc(), number),
        arith::ConstantIndexOp::create(b, 2)));
  };
  Sizes sizes = layout.getConstifiedMixedSizes();
  Sizes strides =
      llvm::map_to_vector(layout.getConstifiedMixedStrides(), twice);
  if (asLongerRows) {
    sizes.back() = twice(sizes.back());
    strides.pop_back();
  } else {
    sizes.push_back(b.getIndexAttr(2));
  }
  strides.push_back(b.getIndexAttr(1));
  OpFoldResult offset = twice(layout.getConstifiedMixedOffset());

  MemRefType::Builder parts(type);
  SmallVector<int64_t> shape = decomposeMixedValues(sizes).first;
  parts.setElementType(getPartType(memory)).setShape({}).setLayout({});
  Value base = UnrealizedConversionCastOp::create(b, MemRefType(parts),
                                                  layout.getBaseBuffer())
                   .getResult(0);
  parts.setShape(shape);
  if (!type.getLayout().isIdentity())
    parts.setLayout(StridedLayoutAttr::get(
        b.getContext(),
        getConstantIntValue(offset).value_or(ShapedType::kDynamic),
        decomposeMixedValues(strides).first));
  return memref::ReinterpretCastOp::create(b, MemRefType(parts), base, offset,
                                           sizes, strides);
}

static SmallVector<Value> getParts(ImplicitLocOpBuilder &b, Value number) {
  return {complex::ReOp::create(b, number), complex::ImOp::create(b, number)};
}

static Value join(ImplicitLocOpBuilder &b, Value real, Value imaginary) {
  return complex::CreateOp::create(b, ComplexType::get(real.getType()), real,
                                   imaginary);
}

/// The memref of `op` whose last dimension holds the parts of `array`, or null.
static Value findPairs(linalg::LinalgOp op, const BodyArray &array) {
  auto create = array.value.getDefiningOp<complex::CreateOp>();
  if (!create)
    return nullptr;
  Value pairs;
  for (auto [part, value] : llvm::enumerate(create->getOperands())) {
    auto argument = dyn_cast<BlockArgument>(value);
    if (!argument || argument.getOwner() != op.getBlock())
      return nullptr;
    OpOperand *input = op.getMatchingOpOperand(argument);
    AffineMap wanted = array.map.insertResult(
        getAffineConstantExpr(static_cast<int64_t>(part), op.getContext()),
        array.map.getNumResults());
    if (op.getMatchingIndexingMap(input) != wanted ||
        op.getShape(input).back() != 2 || (pairs && pairs != input->get()))
      return nullptr;
    pairs = input->get();
  }
  return pairs;
}

/// `a * b` is `re(a) * b + im(a) * (i * b)`. So with `b` and `i * b` in turn
/// along the depth, the parts of a complex matrix product are a real one.
static void realizeProduct(linalg::LinalgOp op) {
  auto product = matchProductSum(op, complex::AddOp::getOperationName(),
                                 complex::MulOp::getOperationName());
  Value output = product ? op.getDpsInits()[0] : Value();
  if (!output || !getPartType(output) ||
      op->hasAttrOfType<ArrayAttr>(kStrategyAttr))
    return;
  AffineMap outputMap = op.getIndexingMapsArray().back();
  auto left = BodyArray::find(op, (*product)[0]);
  auto right = BodyArray::find(op, (*product)[1]);
  if (!left || !right || outputMap.getNumResults() == 0 ||
      !cast<MemRefType>(output.getType()).isLastDimUnitStride())
    return;
  unsigned lane = outputMap.getDimPosition(outputMap.getNumResults() - 1);
  if (left->map.isFunctionOfDim(lane))
    std::swap(left, right);
  // The copy of the right operand must serve several rows, and give the sizes
  // of the depths.
  bool isReused = false;
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges())) {
    if (right->map.isFunctionOfDim(loop))
      continue;
    if (!outputMap.isFunctionOfDim(loop))
      return;
    isReused |= ShapedType::isDynamic(size) || size >= kFewestRowsToConvert;
  }
  if (!isReused || left->map.isFunctionOfDim(lane) || !right->findDim(lane) ||
      !right->map.isProjectedPermutation())
    return;

  ImplicitLocOpBuilder b(op.getLoc(), op);
  Type number = getElementTypeOrSelf(output);
  Value pairs = findPairs(op, *left);
  Value rows = left->getInput();
  if (!pairs &&
      (!rows || !isa<MemRefType>(rows.getType()) || !getPartType(rows))) {
    rows = allocateTemporary(b, left->getSizes(b), number);
    fillArrays(b, rows, [&](ValueRange at, ValueRange) {
      return SmallVector<Value>{left->emit(b, at)};
    });
  }

  unsigned laneDim = *right->findDim(lane);
  auto order = to_vector(llvm::seq<int64_t>(right->map.getNumResults()));
  std::rotate(&order[laneDim], &order[laneDim] + 1, order.end());
  Sizes sizes = applyPermutation(right->getSizes(b), order);
  size_t turn = sizes.size() - 1;
  sizes.insert(sizes.begin() + turn, b.getIndexAttr(2));
  Value columns = allocateTemporary(b, sizes, number);
  SmallVector<Value> turns{sliceAt(b, columns, turn, b.getIndexAttr(0)),
                           sliceAt(b, columns, turn, b.getIndexAttr(1))};
  fillArrays(b, turns, [&](ValueRange at, ValueRange) {
    Value element =
        right->emit(b, applyPermutation(SmallVector<Value>(at),
                                        invertPermutationVector(order)));
    SmallVector<Value> parts = getParts(b, element);
    return SmallVector<Value>{
        element, join(b, arith::NegFOp::create(b, parts[1]), parts[0])};
  });

  AffineExpr part = b.getAffineDimExpr(op.getNumLoops());
  auto withPart = [&](AffineMap map) {
    return map.shiftDims(1, map.getNumDims());
  };
  AffineMap rightMap =
      withPart(right->map.getSubMap(llvm::to_vector_of<unsigned>(order)));
  copyMaskAttrs(
      op, createSum(b,
                    {pairs ? pairs : viewParts(b, rows),
                     viewParts(b, columns, /*asLongerRows=*/true),
                     viewParts(b, output, /*asLongerRows=*/true)},
                    {withPart(left->map).insertResult(
                         part, left->map.getNumResults()),
                     rightMap.insertResult(part, turn), withPart(outputMap)},
                    [&](ValueRange both) {
                      return arith::MulFOp::create(b, both[0], both[1]);
                    }));
  op->erase();
}

/// Replaces `op` by one that takes each complex memref twice, once for each
/// part, and returns that.
static linalg::GenericOp splitOperands(linalg::GenericOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<Value> inputs, outputs;
  SmallVector<AffineMap> maps;
  DenseMap<Value, Value> views;
  for (OpOperand &operand : op->getOpOperands()) {
    SmallVector<Value> &list = op.isDpsInit(&operand) ? outputs : inputs;
    Value value = operand.get();
    AffineMap map = op.getMatchingIndexingMap(&operand);
    if (!getPartType(value)) {
      list.push_back(value);
      maps.push_back(map);
    } else if (!isa<MemRefType>(value.getType())) {
      list.append(getParts(b, value));
      maps.append(2, map);
    } else {
      Value &view = views[value];
      view = view ? view : viewParts(b, value);
      list.append(2, view);
      for (int64_t part : {0, 1})
        maps.push_back(map.insertResult(b.getAffineConstantExpr(part),
                                        map.getNumResults()));
    }
  }
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op.getRegion(), captured);
  SmallVector<std::pair<Value, SmallVector<Value>>> numbers;
  for (Value value : captured)
    if (getPartType(value) && !isa<MemRefType>(value.getType()))
      numbers.emplace_back(value, getParts(b, value));

  auto split = linalg::GenericOp::create(
      b, inputs, outputs, maps, op.getIteratorTypesArray(),
      [&](OpBuilder &, Location, ValueRange elements) {
        IRMapping copies;
        for (auto &[number, parts] : numbers)
          copies.map(number, join(b, parts[0], parts[1]));
        for (auto [operand, argument] :
             llvm::zip(op->getOperands(), op.getBody()->getArguments())) {
          bool isSplit = static_cast<bool>(getPartType(operand));
          copies.map(argument,
                     isSplit ? join(b, elements[0], elements[1]) : elements[0]);
          elements = elements.drop_front(isSplit ? 2 : 1);
        }
        for (Operation &step : op.getBody()->without_terminator())
          b.clone(step, copies);
        SmallVector<Value> results;
        for (auto [output, result] :
             llvm::zip(op.getOutputs(),
                       op.getBody()->getTerminator()->getOperands())) {
          Value copy = copies.lookupOrDefault(result);
          results.append(getPartType(output) ? getParts(b, copy)
                                             : SmallVector<Value>{copy});
        }
        linalg::YieldOp::create(b, results);
      });
  copyMaskAttrs(op, split);
  op->erase();
  return split;
}

/// Leaves complex numbers in the body only where they pass a branch or a call.
static LogicalResult splitBody(linalg::GenericOp op,
                               const FrozenRewritePatternSet &arithmetic) {
  ConversionTarget target(*op.getContext());
  target.addLegalDialect<arith::ArithDialect, math::MathDialect>();
  target.addLegalOp<complex::CreateOp, complex::ReOp, complex::ImOp>();
  if (failed(applyPartialConversion(op, target, arithmetic)))
    return failure();

  DenseMap<Value, Value> views;
  op.getBody()->walk([&](Operation *step) {
    if (!isa<arith::SelectOp, memref::LoadOp>(step) ||
        !isa<ComplexType>(step->getResult(0).getType()) ||
        !getPartType(step->getResult(0)))
      return;
    ImplicitLocOpBuilder b(step->getLoc(), step);
    SmallVector<Value> parts;
    if (auto select = dyn_cast<arith::SelectOp>(step)) {
      parts = getParts(b, select.getTrueValue());
      for (auto [part, other] :
           llvm::zip(parts, getParts(b, select.getFalseValue())))
        part = arith::SelectOp::create(b, select.getCondition(), part, other);
    } else if (Value memory = step->getOperand(0);
               getPartType(memory) &&
               !op.getRegion().isAncestor(memory.getParentRegion())) {
      ImplicitLocOpBuilder outside(op.getLoc(), op);
      Value &view = views[memory];
      view = view ? view : viewParts(outside, memory);
      for (int64_t part : {0, 1}) {
        SmallVector<Value> at(step->getOperands().drop_front());
        at.push_back(arith::ConstantIndexOp::create(b, part));
        parts.push_back(memref::LoadOp::create(b, view, at));
      }
    } else {
      return;
    }
    IRRewriter(step).replaceOp(step, join(b, parts[0], parts[1]));
  });

  SmallVector<Operation *> steps;
  op.getBody()->walk([&](Operation *step) { steps.push_back(step); });
  return applyOpPatternsGreedily(steps, FrozenRewritePatternSet());
}

static bool shouldSplit(linalg::LinalgOp op) {
  bool found = llvm::any_of(op->getOperands(), getPartType);
  op->getRegion(0).walk([&](Operation *step) {
    found |= llvm::any_of(step->getOperands(), getPartType);
  });
  // The casts would hide that an op loads its own output.
  return found && !loadsOwnOutput(op) && op.hasPureBufferSemantics() &&
         !op->hasAttr(kScheduleAttr);
}

namespace {
struct SplitComplex : mask::impl::SplitComplexPassBase<SplitComplex> {
  void runOnOperation() override {
    auto findOps = [&] {
      SmallVector<linalg::LinalgOp> ops;
      getOperation()->walk<WalkOrder::PreOrder>([&](linalg::LinalgOp op) {
        if (shouldSplit(op))
          ops.push_back(op);
        return WalkResult::skip();
      });
      return ops;
    };
    SmallVector<linalg::LinalgOp> ops = findOps();
    if (ops.empty())
      return markAllAnalysesPreserved();
    llvm::for_each(ops, realizeProduct);

    RewritePatternSet patterns(&getContext());
    populateComplexToStandardConversionPatterns(patterns);
    FrozenRewritePatternSet arithmetic(std::move(patterns));
    for (linalg::LinalgOp op : findOps()) {
      IRRewriter rewriter(op);
      if (failed(
              splitBody(splitOperands(generalize(rewriter, op)), arithmetic)))
        return signalPassFailure();
    }
  }
};
} // namespace
