// Builders and verifiers of the ops in ComputeOps.td.

#include "Mask/IR/MaskOps.h"

#include "Dims.h"
#include "Mask/IR/Combiners.h"
#include "Traps.h"
#include "Verification.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace mlir::mask;

using BodyEmitter = function_ref<void(OpBuilder &, Location, ValueRange)>;

//===----------------------------------------------------------------------===//
// Scalar regions
//===----------------------------------------------------------------------===//

static SmallVector<Type> getElementTypes(TypeRange types) {
  return llvm::map_to_vector(types, getElementTypeOf);
}

/// Fills the region of `state`, with one argument for each operand.
static void buildBody(OpBuilder &builder, OperationState &state,
                      BodyEmitter body) {
  OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(state.regions.front().get());
  for (Value operand : state.operands)
    block->addArgument(getElementTypeOf(operand.getType()), state.location);
  body(builder, state.location, block->getArguments());
}

template <typename Op>
static LogicalResult verifyInputs(Op op) {
  if (op.getInputs().empty())
    return op.emitOpError("expects at least one input");
  for (Type type : op.getInputs().getTypes())
    if (getShapeOf(type) != op.getTileType().getShape())
      return op.emitOpError("expects all inputs to have the capacity of ")
             << op.getTileType() << ", but got " << type;
  return success();
}

static LogicalResult verifyScalarOp(Operation *parent, Operation *op) {
  // A callee is checked with the symbols, and a nested op by itself.
  if (!isa<func::CallOp>(op) &&
      !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
      !isMemoryEffectFree(op))
    return parent->emitOpError("expects a region without memory effects, but ")
           << "got '" << op->getName() << "'";
  for (TypeRange types :
       {TypeRange(op->getOperandTypes()), TypeRange(op->getResultTypes())})
    for (Type type : types)
      if (!isScalarType(type))
        return parent->emitOpError("expects a region of scalar ops, but got '")
               << op->getName() << "' on " << type;
  return success();
}

/// Checks that the region takes the elements of `operands` and yields those of
/// `results`.
static LogicalResult verifyBody(Operation *op, ValueRange operands,
                                ValueRange results) {
  Block &body = op->getRegion(0).front();
  SmallVector<Type> arguments = getElementTypes(operands.getTypes());
  if (!llvm::equal(body.getArgumentTypes(), arguments))
    return op->emitOpError("expects the region to take (")
           << arguments << "), but it takes (" << body.getArgumentTypes()
           << ")";
  auto yield = dyn_cast<YieldOp>(body.back());
  if (!yield)
    return op->emitOpError("expects the region to end in 'mask.yield'");
  SmallVector<Type> yielded = getElementTypes(results.getTypes());
  if (!llvm::equal(yield.getOperandTypes(), yielded))
    return op->emitOpError("expects the region to yield (")
           << yielded << "), but it yields (" << yield.getOperandTypes() << ")";
  WalkResult walk = body.walk([&](Operation *nested) {
    return WalkResult(verifyScalarOp(op, nested));
  });
  return failure(walk.wasInterrupted());
}

/// Checks the functions that the region of `op` calls as if they were part of
/// it. A stack takes the place of recursion, as a chain of calls may be long.
static LogicalResult verifyCallees(Operation *op,
                                   SymbolTableCollection &symbols) {
  DenseSet<Operation *> entered, left;
  SmallVector<Operation *> stack{op};
  while (!stack.empty()) {
    Operation *caller = stack.back();
    if (!entered.insert(caller).second) {
      left.insert(stack.pop_back_val());
      continue;
    }
    WalkResult walk = caller->getRegion(0).walk([&](Operation *inner) {
      auto call = dyn_cast<func::CallOp>(inner);
      auto callee = call ? symbols.lookupNearestSymbolFrom<func::FuncOp>(
                               call, call.getCalleeAttr())
                         : nullptr;
      if (!callee || left.contains(callee))
        return WalkResult(caller == op ? success() : verifyScalarOp(op, inner));
      if (!callee.getBody().hasOneBlock() || entered.contains(callee))
        return WalkResult(op->emitOpError("expects a callee with a body of ")
                          << "one block that is not recursive, but got "
                          << call.getCalleeAttr());
      stack.push_back(callee);
      return WalkResult(verifyScalarOp(op, inner));
    });
    if (walk.wasInterrupted())
      return failure();
  }
  return success();
}

static Speculation::Speculatability getBodySpeculation(Block *body) {
  return llvm::any_of(llvm::make_pointer_range(*body), mayTrap)
             ? Speculation::NotSpeculatable
             : Speculation::Speculatable;
}

void MapOp::build(OpBuilder &builder, OperationState &state,
                  TypeRange resultElementTypes, ValueRange inputs,
                  BodyEmitter body) {
  auto tile = cast<TileType>(inputs.front().getType());
  state.addOperands(inputs);
  for (Type element : resultElementTypes)
    state.addTypes(tile.clone(element));
  state.addRegion();
  buildBody(builder, state, body);
}

LogicalResult MapOp::verify() {
  if (failed(verifyInputs(*this)))
    return failure();
  if (getNumResults() == 0)
    return emitOpError("expects at least one result");
  for (Type type : getResultTypes())
    if (getShapeOf(type) != getTileType().getShape())
      return emitOpError("expects all results to have the capacity of ")
             << getTileType() << ", but got " << type;
  return success();
}

LogicalResult MapOp::verifyRegions() {
  return verifyBody(*this, getInputs(), getResults());
}

LogicalResult MapOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCallees(*this, symbols);
}

Speculation::Speculatability MapOp::getSpeculatability() {
  return getBodySpeculation(getBody());
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

template <typename Op>
static LogicalResult verifyInits(Op op) {
  SmallVector<int64_t> kept =
      selectDims(op.getTileType().getShape(), op.getKeptDims());
  for (auto [input, init] :
       llvm::zip_equal(op.getInputs().getTypes(), op.getInits().getTypes())) {
    Type element = getElementTypeOf(init);
    Type expected = kept.empty() ? element : TileType::get(kept, element);
    if (init != expected)
      return op.emitOpError("expects an initial value of type ")
             << expected << ", but got " << init;
    if (op.getAssociative() && element != getElementTypeOf(input))
      return op.emitOpError("expects an associative op to accumulate the ")
             << "elements of " << input << ", but got " << init;
  }
  return success();
}

static LogicalResult verifyResultTypes(Operation *op, TypeRange expected) {
  if (llvm::equal(op->getResultTypes(), expected))
    return success();
  return op->emitOpError("expects the result types (")
         << expected << "), but got (" << op->getResultTypes() << ")";
}

/// Whether each accumulator is a known combiner of itself and its own element.
/// A region that first transforms the element cannot merge two accumulators.
template <typename Op>
static bool isReorderableReduction(Op op) {
  if (op.getOrdered())
    return false;
  if (op.getAssociative())
    return true;
  Block &body = *op.getBody();
  unsigned count = op.getInputs().size();
  return llvm::all_of(llvm::seq(count), [&](unsigned i) {
    Operation *combiner = matchCombiner(body, count + i, i);
    return combiner &&
           llvm::is_contained(combiner->getOperands(), body.getArgument(i));
  });
}

void ReduceOp::build(OpBuilder &builder, OperationState &state,
                     ValueRange inputs, ValueRange inits,
                     ArrayRef<int64_t> dimensions, BodyEmitter body) {
  build(builder, state, inits.getTypes(), inputs, inits, /*mask=*/Value(),
        dimensions, /*mask_dims=*/nullptr);
  buildBody(builder, state, body);
}

SmallVector<int64_t> ReduceOp::getKeptDims() {
  return getOtherDims(getTileType().getRank(), getDimensions());
}

bool ReduceOp::isReorderable() { return isReorderableReduction(*this); }

LogicalResult ReduceOp::verify() {
  if (failed(verifyInputs(*this)))
    return failure();
  if (getInits().size() != getInputs().size())
    return emitOpError("expects one initial value for each of the ")
           << getInputs().size() << " inputs, but got " << getInits().size();
  if (getDimensions().empty())
    return emitOpError("expects at least one dimension to reduce");
  return failure(failed(verifyDimList(*this, "the dimensions", getDimensions(),
                                      getTileType().getRank())) ||
                 failed(verifyInits(*this)) ||
                 failed(verifyResultTypes(*this, getInits().getTypes())) ||
                 failed(verifyExtraMask(*this, getMaskDimsAttr())));
}

LogicalResult ReduceOp::verifyRegions() {
  return verifyBody(*this, getOperands().take_front(2 * getInputs().size()),
                    getResults());
}

LogicalResult ReduceOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCallees(*this, symbols);
}

Speculation::Speculatability ReduceOp::getSpeculatability() {
  return getBodySpeculation(getBody());
}

static SmallVector<Type> getScanTypes(ValueRange inputs, ValueRange inits) {
  auto tile = cast<TileType>(inputs.front().getType());
  SmallVector<Type> types;
  for (Type element : getElementTypes(inits.getTypes()))
    types.push_back(tile.clone(element));
  llvm::append_range(types, inits.getTypes());
  return types;
}

void ScanOp::build(OpBuilder &builder, OperationState &state, ValueRange inputs,
                   ValueRange inits, int64_t dimension, BodyEmitter body) {
  build(builder, state, getScanTypes(inputs, inits), inputs, inits,
        builder.getI64IntegerAttr(dimension), /*ordered=*/UnitAttr(),
        /*associative=*/UnitAttr(), /*reverse=*/UnitAttr());
  buildBody(builder, state, body);
}

SmallVector<int64_t> ScanOp::getKeptDims() {
  return getOtherDims(getTileType().getRank(), getDimensionAttr().getInt());
}

bool ScanOp::isReorderable() { return isReorderableReduction(*this); }

LogicalResult ScanOp::verify() {
  // The accessors split the operands evenly, so count the operands themselves.
  if (getNumOperands() % 2 != 0)
    return emitOpError("expects one initial value for each input, but got ")
           << getNumOperands() << " operands";
  return failure(
      failed(verifyInputs(*this)) ||
      failed(verifyDim(*this, getDimensionAttr().getInt(), getTileType())) ||
      failed(verifyInits(*this)) ||
      failed(verifyResultTypes(*this, getScanTypes(getInputs(), getInits()))));
}

LogicalResult ScanOp::verifyRegions() {
  return verifyBody(*this, getOperands(), getCarries());
}

LogicalResult ScanOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCallees(*this, symbols);
}

Speculation::Speculatability ScanOp::getSpeculatability() {
  return getBodySpeculation(getBody());
}

//===----------------------------------------------------------------------===//
// Contractions
//===----------------------------------------------------------------------===//

void ContractOp::build(OpBuilder &builder, OperationState &state, Value lhs,
                       Value rhs, Value acc, ArrayRef<AffineMap> maps) {
  build(builder, state, acc.getType(), lhs, rhs, acc,
        builder.getAffineMapArrayAttr(maps));
}

SmallVector<AffineMap> ContractOp::getIndexingMapsArray() {
  return llvm::to_vector(getIndexingMaps().getAsValueRange<AffineMapAttr>());
}

SmallVector<int64_t> ContractOp::getLoopCapacities() {
  SmallVector<AffineMap> maps = getIndexingMapsArray();
  SmallVector<int64_t> capacities(maps.front().getNumDims());
  for (auto [map, type] : llvm::zip_equal(maps, getOperandTypes()))
    for (auto [dim, size] : llvm::enumerate(getShapeOf(type)))
      capacities[map.getDimPosition(dim)] = size;
  return capacities;
}

static LogicalResult verifyLoops(ContractOp op) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (failed(verifyLoopMaps(op, maps)))
    return failure();
  for (auto [map, type] : llvm::zip_equal(maps, op.getOperandTypes()))
    if (failed(verifyOnePerDim(op, "map result", map.getNumResults(), type)))
      return failure();
  SmallVector<int64_t> capacities = op.getLoopCapacities();
  for (auto [map, type] : llvm::zip_equal(maps, op.getOperandTypes()))
    for (auto [dim, size] : llvm::enumerate(getShapeOf(type)))
      if (unsigned loop = map.getDimPosition(dim); capacities[loop] != size)
        return op.emitOpError("expects one capacity for loop ")
               << loop << ", but got " << size << " and " << capacities[loop];
  return success();
}

/// Whether `from` is `to`, or a narrower type of the same kind.
static bool extendsTo(Type from, Type to) {
  return from == to ||
         (from.isIntOrFloat() && to.isIntOrFloat() &&
          from.isInteger() == to.isInteger() &&
          from.getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth());
}

LogicalResult ContractOp::verify() {
  if (auto tile = dyn_cast<TileType>(getType()); tile && tile.getRank() == 0)
    return emitOpError("expects a scalar accumulator if no dimension is kept, ")
           << "but got " << tile;
  Type sum = getElementTypeOf(getType());
  for (TileType factor : {getLhs().getType(), getRhs().getType()})
    if (!extendsTo(factor.getElementType(), sum))
      return emitOpError("expects elements that extend to ")
             << sum << ", but got " << factor;
  if ((getLhsUnsigned() || getRhsUnsigned()) && !sum.isInteger())
    return emitOpError("expects unsigned operands to be integers, but got ")
           << sum;
  return verifyLoops(*this);
}

//===----------------------------------------------------------------------===//
// DotOp
//===----------------------------------------------------------------------===//

unsigned DotOp::getFactorBits(unsigned side) {
  return getElementTypeOrSelf(getOperand(side)).getIntOrFloatBitWidth() /
         getDepth();
}

bool DotOp::isFloat() { return getElementTypeOrSelf(getType()).isF32(); }

LogicalResult DotOp::verify() {
  for (unsigned side : {0, 1}) {
    Type word = getOperand(side).getType();
    unsigned bits = getFactorBits(side);
    if (isa<VectorType>(word) != isa<VectorType>(getType()))
      return emitOpError("expects only scalars, or only vectors");
    if ((bits != 8 && bits != 16) ||
        !getElementTypeOrSelf(word).isInteger(bits * getDepth()))
      return emitOpError("expects words of ")
             << getDepth() << " factors of 8 or 16 bits, but got " << word;
    if (isFloat() && (getDepth() != 2 || bits != 16 || isUnsigned(side)))
      return emitOpError("expects two bf16 in each word, for a float result");
  }
  if (getFlush() && !isFloat())
    return emitOpError("expects 'flush' only with a float result");
  return success();
}
