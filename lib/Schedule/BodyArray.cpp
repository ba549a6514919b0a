#include "BodyArray.h"

#include "Analysis/Aliasing.h"
#include "FusionPlan.h"
#include "Support/Ownership.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::mask;

static bool isConstant(AffineExpr subscript) {
  return isa<AffineConstantExpr>(subscript);
}

std::optional<BodyArray> BodyArray::find(linalg::LinalgOp op, Value value) {
  BodyArray array;
  array.op = op;
  array.value = value;
  array.map = AffineMap::get(op.getNumLoops(), 0, op.getContext());
  SetVector<Value> values;
  values.insert(value);
  for (size_t next = 0; next < values.size(); ++next) {
    Value each = values[next];
    if (each.getParentBlock() != op.getBlock())
      continue;
    if (Operation *step = each.getDefiningOp()) {
      if (step->getNumRegions() > 0 || !isMemoryEffectFree(step) ||
          isa<linalg::IndexOp>(step))
        return std::nullopt;
      array.ops.push_back(step);
      values.insert_range(step->getOperands());
      continue;
    }
    OpOperand *input = op.getMatchingOpOperand(cast<BlockArgument>(each));
    AffineMap map = op.getMatchingIndexingMap(input);
    map = AffineMap::get(
        map.getNumDims(), 0,
        llvm::filter_to_vector(map.getResults(), std::not_fn(isConstant)),
        op.getContext());
    bool isFirst = array.map.getNumResults() == 0;
    if (op.isDpsInit(input) ||
        (!isFirst && map.getNumResults() > 0 && map != array.map))
      return std::nullopt;
    array.inputs.insert(isFirst ? array.inputs.begin() : array.inputs.end(),
                        input);
    if (isFirst)
      array.map = map;
  }
  llvm::sort(array.ops, std::mem_fn(&Operation::isBeforeInBlock));
  array.ops.erase(llvm::unique(array.ops), array.ops.end());
  return array;
}

Value BodyArray::getInput() const {
  bool isInput = ops.empty() && inputs.size() == 1 &&
                 op.getMatchingIndexingMap(inputs[0]) == map;
  return isInput ? inputs[0]->get() : nullptr;
}

bool BodyArray::readsGlobal() const {
  auto memory =
      inputs.empty() ? nullptr : dyn_cast<MemrefValue>(inputs[0]->get());
  return memory &&
         memref::skipViewLikeOps(memory).getDefiningOp<memref::GetGlobalOp>();
}

SmallVector<OpFoldResult> BodyArray::getSizes(ImplicitLocOpBuilder &b) const {
  SmallVector<OpFoldResult> sizes;
  if (map.getNumResults() == 0)
    return sizes;
  for (auto [dim, subscript] :
       llvm::enumerate(op.getMatchingIndexingMap(inputs[0]).getResults()))
    if (!isConstant(subscript))
      sizes.push_back(memref::getMixedSize(b, b.getLoc(), inputs[0]->get(),
                                           static_cast<int64_t>(dim)));
  return sizes;
}

std::optional<unsigned> BodyArray::findDim(unsigned loop) const {
  if (llvm::count_if(map.getResults(), [&](AffineExpr subscript) {
        return subscript.isFunctionOfDim(loop);
      }) != 1)
    return std::nullopt;
  return map.getResultPosition(getAffineDimExpr(loop, map.getContext()));
}

Value BodyArray::emit(ImplicitLocOpBuilder &b, ValueRange subscripts) const {
  IRMapping copies;
  for (OpOperand *input : inputs) {
    Value element = input->get();
    SmallVector<Value> at;
    size_t next = 0;
    for (AffineExpr subscript : op.getMatchingIndexingMap(input).getResults()) {
      auto fixed = dyn_cast<AffineConstantExpr>(subscript);
      at.push_back(fixed ? arith::ConstantIndexOp::create(b, fixed.getValue())
                         : subscripts[next++]);
    }
    if (isa<MemRefType>(element.getType()))
      element = memref::LoadOp::create(b, element, at);
    copies.map(op.getMatchingBlockArgument(input), element);
  }
  for (Operation *step : ops)
    b.clone(*step, copies);
  return copies.lookupOrDefault(value);
}

std::optional<std::array<Value, 2>>
mask::matchProductSum(linalg::LinalgOp op, StringRef sum, StringRef product) {
  if (!op.hasPureBufferSemantics() || op.getNumDpsInits() != 1 ||
      op.getNumReductionLoops() == 0 || op->hasAttr(kOrderedAttr) ||
      op->hasAttr(kScheduleAttr) || op->hasAttr(kTileSizesAttr) ||
      !op.getIndexingMapsArray().back().isProjectedPermutation() ||
      llvm::is_contained(op.getStaticLoopRanges(), 0) ||
      !llvm::all_of(op.getBlock()->getOperations(),
                    [](Operation &step) { return isMemoryEffectFree(&step); }))
    return std::nullopt;
  Value old = op.getRegionOutputArgs()[0];
  Operation *add =
      op.getBlock()->getTerminator()->getOperand(0).getDefiningOp();
  if (!add || add->getName().getStringRef() != sum || !old.hasOneUse() ||
      *old.user_begin() != add)
    return std::nullopt;
  Operation *multiply =
      add->getOperand(add->getOperand(0) == old ? 1 : 0).getDefiningOp();
  if (!multiply || multiply->getName().getStringRef() != product)
    return std::nullopt;
  return {{multiply->getOperand(0), multiply->getOperand(1)}};
}

linalg::FillOp mask::findFill(linalg::LinalgOp op) {
  Value output = op.getDpsInits()[0];
  Operation *before = op->getPrevNode();
  for (int left = kFillReach;
       before && (canPass(*before) || !mayAccess(before, output)); --left)
    before = left > 0 ? before->getPrevNode() : nullptr;
  auto fill = dyn_cast_if_present<linalg::FillOp>(before);
  auto mayRead = [&](Value input) {
    return isa<MemRefType>(input.getType()) && mayAlias(output, input);
  };
  return fill && fill.output() == output &&
                 llvm::none_of(op.getDpsInputs(), mayRead)
             ? fill
             : nullptr;
}

Value mask::sliceAt(ImplicitLocOpBuilder &b, Value memory, unsigned dim,
                    OpFoldResult index) {
  SmallVector<OpFoldResult> sizes =
      memref::getMixedSizes(b, b.getLoc(), memory);
  SmallVector<OpFoldResult> offsets(sizes.size(), b.getIndexAttr(0));
  SmallVector<OpFoldResult> steps(sizes.size(), b.getIndexAttr(1));
  offsets[dim] = index;
  sizes[dim] = b.getIndexAttr(1);
  MemRefType full = memref::SubViewOp::inferResultType(
      cast<MemRefType>(memory.getType()), offsets, sizes, steps);
  auto [strides, offset] = full.getStridesAndOffset();
  SmallVector<int64_t> shape(full.getShape());
  shape.erase(shape.begin() + dim);
  strides.erase(strides.begin() + dim);
  auto type =
      MemRefType::get(shape, full.getElementType(),
                      StridedLayoutAttr::get(b.getContext(), offset, strides),
                      full.getMemorySpace());
  return memref::SubViewOp::create(b, type, memory, offsets, sizes, steps);
}

Value mask::allocateTemporary(ImplicitLocOpBuilder &b,
                              ArrayRef<OpFoldResult> sizes, Type element) {
  auto storage = memref::AllocOp::create(b, sizes, element);
  storage.setAlignment(kStorageAlignment);
  OpBuilder atEnd = OpBuilder::atBlockTerminator(b.getBlock());
  Operation *dealloc = memref::DeallocOp::create(atEnd, b.getLoc(), storage);
  dealloc->setAttr(kTemporaryAttr, b.getUnitAttr());
  // At the end of the block, what follows would come after the dealloc.
  b.setInsertionPointAfter(storage);
  return storage;
}

/// Gives `op` the body that `build` emits from its arguments.
static void fillBody(ImplicitLocOpBuilder &b, linalg::GenericOp op,
                     function_ref<SmallVector<Value>(ValueRange)> build) {
  OpBuilder::InsertionGuard restore(b);
  Block *body = b.createBlock(&op.getRegion());
  for (Value operand : op->getOperands())
    body->addArgument(getElementTypeOrSelf(operand), b.getLoc());
  linalg::YieldOp::create(b, build(body->getArguments()));
}

void mask::fillArrays(
    ImplicitLocOpBuilder &b, ValueRange arrays,
    function_ref<SmallVector<Value>(ValueRange, ValueRange)> compute) {
  int64_t rank = cast<MemRefType>(arrays[0].getType()).getRank();
  auto op = linalg::GenericOp::create(
      b, ValueRange(), arrays,
      SmallVector(arrays.size(), b.getMultiDimIdentityMap(rank)),
      SmallVector(rank, utils::IteratorType::parallel));
  fillBody(b, op, [&](ValueRange old) {
    SmallVector<Value> subscripts;
    for (int64_t dim : llvm::seq(rank))
      subscripts.push_back(linalg::IndexOp::create(b, dim));
    return compute(subscripts, old);
  });
}

linalg::GenericOp mask::createSum(ImplicitLocOpBuilder &b, ValueRange operands,
                                  ArrayRef<AffineMap> maps,
                                  function_ref<Value(ValueRange)> term) {
  SmallVector<utils::IteratorType> iterators;
  for (unsigned loop : llvm::seq(maps.back().getNumDims()))
    iterators.push_back(maps.back().isFunctionOfDim(loop)
                            ? utils::IteratorType::parallel
                            : utils::IteratorType::reduction);
  auto op = linalg::GenericOp::create(b, operands.drop_back(), operands.back(),
                                      maps, iterators);
  fillBody(b, op, [&](ValueRange elements) -> SmallVector<Value> {
    Value added = term(elements.drop_back());
    if (isa<FloatType>(added.getType()))
      return {arith::AddFOp::create(b, elements.back(), added)};
    return {arith::AddIOp::create(b, elements.back(), added)};
  });
  return op;
}
