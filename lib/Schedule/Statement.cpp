#include "Statement.h"
#include "Combiners.h"

#include "IR/Traps.h"
#include "Mask/Analysis/IndexRange.h"
#include "Mask/IR/MaskOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::mask;

static llvm::Error refuse(const Twine &reason) {
  return llvm::createStringError(reason);
}

static bool isLoad(Operation *op) {
  return isa<memref::LoadOp, tensor::ExtractOp>(op);
}

static bool isLane(Type type) { return type.isSignlessIntOrIndexOrFloat(); }

static bool isPlainMemory(Value memory) {
  auto memref = dyn_cast<MemRefType>(memory.getType());
  auto tensor = dyn_cast<RankedTensorType>(memory.getType());
  return isLane(getElementTypeOrSelf(memory)) &&
         (memref ? memref.isStrided() : !tensor || !tensor.getEncoding());
}

static llvm::Error checkBodyOp(linalg::LinalgOp op, Operation *inner) {
  if (isLoad(inner)) {
    Value memory = inner->getOperand(0);
    if (!isPlainMemory(memory) ||
        op->isAncestor(memory.getParentBlock()->getParentOp()))
      return refuse(
          "it loads from memory that is not a strided array of scalars");
    return llvm::Error::success();
  }
  bool isKnown =
      isa<linalg::IndexOp, linalg::YieldOp, affine::AffineApplyOp,
          affine::AffineMinOp, affine::AffineMaxOp, scf::IfOp, scf::YieldOp>(
          inner) ||
      inner->hasTrait<OpTrait::ConstantLike>() ||
      (OpTrait::hasElementwiseMappableTraits(inner) &&
       isMemoryEffectFree(inner));
  if (isa<memref::DimOp, tensor::DimOp>(inner) &&
      getConstantIntValue(inner->getOperand(1)))
    return llvm::Error::success();
  if (!isKnown || !llvm::all_of(inner->getOperandTypes(), isLane) ||
      !llvm::all_of(inner->getResultTypes(), isLane))
    return refuse("'" + inner->getName().getStringRef() +
                  "' in its body has no vector form");
  return llvm::Error::success();
}

bool mask::loadsOwnOutput(linalg::LinalgOp op) {
  auto getRoot = [](Value memory) -> Value {
    auto memref = dyn_cast<MemrefValue>(memory);
    return memref ? Value(memref::skipViewLikeOps(memref)) : memory;
  };
  SmallVector<Value> roots = llvm::map_to_vector(op.getDpsInits(), getRoot);
  auto visit = [&](memref::LoadOp load) {
    return llvm::is_contained(roots, getRoot(load.getMemRef()))
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return op.getBlock()->walk(visit).wasInterrupted();
}

static llvm::Error check(linalg::LinalgOp op) {
  if (op.getNumLoops() == 0 || op.getNumDpsInits() == 0)
    return refuse("it has no loop or no output");
  if (!op.hasPureBufferSemantics() && !op.hasPureTensorSemantics())
    return refuse("it mixes tensors and memrefs");
  if (!llvm::all_of(op->getOperands(), isPlainMemory))
    return refuse("an operand is not a strided array of integers or floats");
  if (loadsOwnOutput(op))
    return refuse("its body loads from its own output");
  SmallVector<Operation *> ops;
  op.getBlock()->walk([&](Operation *inner) { ops.push_back(inner); });
  for (Operation *inner : ops)
    if (llvm::Error error = checkBodyOp(op, inner))
      return error;
  return llvm::Error::success();
}

/// Marks `access` if `map` reads panels along a parallel loop of a reduction.
static void findPanels(linalg::LinalgOp op, AffineMap map, Access &access) {
  ArrayRef<AffineExpr> subscripts = map.getResults();
  if (subscripts.empty() ||
      subscripts.back().getKind() != AffineExprKind::Mod ||
      op.getNumReductionLoops() == 0)
    return;
  auto place = cast<AffineBinaryOpExpr>(subscripts.back());
  auto loop = dyn_cast<AffineDimExpr>(place.getLHS());
  auto width = dyn_cast<AffineConstantExpr>(place.getRHS());
  if (!loop || !width || width.getValue() < 1)
    return;
  auto usesLoop = [&](auto each) {
    return each.isFunctionOfDim(loop.getPosition());
  };
  if (usesLoop(op.getIndexingMapsArray().back()) &&
      llvm::count_if(subscripts, usesLoop) == 2 &&
      llvm::is_contained(subscripts, loop.floorDiv(width))) {
    access.panelLoop = loop.getPosition();
    access.panelWidth = width.getValue();
  }
}

namespace {
/// Copies a linalg body into a statement's.
struct Flattener {
  Value load(Access access) {
    Value value =
        isa<MemRefType>(access.memory.getType())
            ? memref::LoadOp::create(b, access.memory, access.indices)
                  .getResult()
            : tensor::ExtractOp::create(b, access.memory, access.indices);
    statement.loads[value] = std::move(access);
    return value;
  }

  SmallVector<Value> apply(AffineMap map, ValueRange operands) {
    return llvm::to_vector_of<Value>(
        *affine::expandAffineMap(b, b.getLoc(), map, operands));
  }

  Access locate(OpOperand &operand, ValueRange indices) {
    linalg::LinalgOp op = statement.op;
    AffineMap map = op.getMatchingIndexingMap(&operand);
    Access access{operand.get(), {}, nullptr, /*isOperand=*/true};
    findPanels(op, map, access);
    for (AffineExpr subscript : map.getResults()) {
      if (!access.panelLoop || !subscript.isFunctionOfDim(*access.panelLoop)) {
        access.indices.push_back(
            affine::expandAffineExpr(b, b.getLoc(), subscript, indices, {}));
        continue;
      }
      // An index is not negative, which upstream's expansion allows for.
      Value index = indices[*access.panelLoop];
      Value width = arith::ConstantIndexOp::create(b, access.panelWidth);
      access.indices.push_back(
          subscript.getKind() == AffineExprKind::Mod
              ? arith::RemUIOp::create(b, index, width).getResult()
              : arith::DivUIOp::create(b, index, width).getResult());
    }
    return access;
  }

  SmallVector<Value> lookUp(ValueRange values) const {
    return llvm::map_to_vector(
        values, [&](Value value) { return copies.lookupOrDefault(value); });
  }

  void copyBranch(scf::IfOp branch, Value guard) {
    if (branch.getNumResults() == 0)
      return;
    Value taken = copies.lookupOrDefault(branch.getCondition());
    Value always = arith::ConstantIntOp::create(b, 1, 1);
    Value never = arith::ConstantIntOp::create(b, 0, 1);
    // Where the outer guard is false, the inner condition may be poison.
    auto within = [&](Value condition) -> Value {
      return guard ? arith::SelectOp::create(b, guard, condition, never)
                   : condition;
    };
    SmallVector<Value> ifTaken = copy(*branch.thenBlock(), within(taken));
    SmallVector<Value> ifNot = copy(
        *branch.elseBlock(), within(arith::XOrIOp::create(b, taken, always)));
    for (auto [result, lhs, rhs] :
         llvm::zip(branch.getResults(), ifTaken, ifNot))
      copies.map(result,
                 arith::SelectOp::create(b, taken, lhs, rhs).getResult());
  }

  void copyAffine(Operation &op) {
    SmallVector<Value> values =
        apply(op.getAttrOfType<AffineMapAttr>("map").getValue(),
              lookUp(op.getOperands()));
    for (Value value : llvm::drop_begin(values))
      values[0] = isa<affine::AffineMinOp>(op)
                      ? arith::MinSIOp::create(b, values[0], value).getResult()
                      : arith::MaxSIOp::create(b, values[0], value).getResult();
    copies.map(op.getResult(0), values[0]);
  }

  SmallVector<Value> copy(Block &block, Value guard) {
    for (Operation &op : block.without_terminator()) {
      b.setLoc(op.getLoc());
      if (auto branch = dyn_cast<scf::IfOp>(op)) {
        copyBranch(branch, guard);
      } else if (auto index = dyn_cast<linalg::IndexOp>(op)) {
        copies.map(index.getResult(), statement.getIndex(index.getDim()));
      } else if (isa<affine::AffineDialect>(op.getDialect())) {
        copyAffine(op);
      } else if (isLoad(&op)) {
        copies.map(op.getResult(0),
                   load({op.getOperand(0),
                         lookUp(op.getOperands().drop_front()), guard}));
      } else {
        Operation *copied = b.clone(op, copies);
        if (guard && mayTrap(copied))
          guardOperand(copied, guard);
      }
    }
    return lookUp(block.getTerminator()->getOperands());
  }

  Statement &statement;
  ImplicitLocOpBuilder b;
  IRMapping copies;
};
} // namespace

void Statement::spellOut() {
  Location loc = op.getLoc();
  for (unsigned loop = 0; loop < op.getNumLoops(); ++loop)
    body.addArgument(IndexType::get(op.getContext()), loc);
  SmallVector<Value> indices(body.getArguments());
  Flattener flattener{*this, ImplicitLocOpBuilder(loc, op.getContext()), {}};
  flattener.b.setInsertionPointToEnd(&body);

  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    BlockArgument argument = op.getMatchingBlockArgument(operand);
    if (op.isDpsInit(operand) || argument.use_empty())
      continue;
    Value value = operand->get();
    if (isa<ShapedType>(value.getType()))
      value = flattener.load(flattener.locate(*operand, indices));
    flattener.copies.map(argument, value);
  }
  for (OpOperand &init : op.getDpsInitsMutable()) {
    Output &output = outputs.emplace_back();
    output.memory = init.get();
    output.indices = flattener.apply(op.getMatchingIndexingMap(&init), indices);
    output.old = body.addArgument(getElementTypeOrSelf(init.get()), loc);
    if (init.getOperandNumber() < op.getBlock()->getNumArguments())
      flattener.copies.map(op.getMatchingBlockArgument(&init), output.old);
  }
  SmallVector<Value> results = flattener.copy(*op.getBlock(), nullptr);
  auto yield = linalg::YieldOp::create(flattener.b, results);
  for (auto [output, next] : llvm::zip(outputs, yield->getOpOperands())) {
    exposeCombiner(output.old, next);
    output.next = next.get();
  }
}

std::optional<unsigned> Statement::getLoop(Value value) const {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || argument.getOwner() != &body ||
      argument.getArgNumber() >= getNumLoops())
    return std::nullopt;
  return argument.getArgNumber();
}

SmallVector<Value> Statement::getInputs(Operation *user) const {
  SmallVector<Value> inputs(user->getOperands());
  if (isLoad(user))
    if (Value guard = loads.find(user->getResult(0))->second.guard)
      inputs.push_back(guard);
  llvm::erase_if(inputs, [&](Value input) { return !contains(input); });
  return inputs;
}

SmallVector<Value> Statement::getCarryInputs() const {
  llvm::SetVector<Value> inputs;
  for (Operation &user : body.without_terminator())
    if (isCarried(user.getResult(0)))
      inputs.insert_range(getInputs(&user));
  for (const Output &output : outputs)
    if (output.accumulates)
      inputs.insert(output.next);
  return llvm::filter_to_vector(inputs, [&](Value input) {
    return !isCarried(input) &&
           llvm::any_of(llvm::seq(getNumLoops()),
                        [&](unsigned loop) { return varies(input, loop); });
  });
}

Coefficient Statement::getCoefficient(Value value, unsigned loop) const {
  auto found = coefficients.find(value);
  return found == coefficients.end() ? 0 : found->second[loop];
}

bool Statement::varies(const Access &access, unsigned loop) const {
  return (access.guard && varies(access.guard, loop)) ||
         llvm::any_of(access.indices,
                      [&](Value index) { return varies(index, loop); });
}

static Coefficient add(Coefficient lhs, Coefficient rhs) {
  return lhs && rhs ? llvm::checkedAdd(*lhs, *rhs) : std::nullopt;
}

static Coefficient multiply(Coefficient lhs, Coefficient rhs) {
  if (lhs == 0 || rhs == 0)
    return 0;
  return lhs && rhs ? llvm::checkedMul(*lhs, *rhs) : std::nullopt;
}

Coefficient Statement::getStride(const Access &access, unsigned loop) const {
  auto type = cast<ShapedType>(access.memory.getType());
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    memref = MemRefType::get(type.getShape(), type.getElementType());
  if (access.panelLoop == loop) {
    int64_t last = memref.getStridesAndOffset().first.back();
    return ShapedType::isDynamic(last) ? Coefficient() : last;
  }
  Coefficient sum = 0;
  for (auto [index, stride] :
       llvm::zip(access.indices, memref.getStridesAndOffset().first))
    sum = add(sum,
              multiply(getCoefficient(index, loop),
                       ShapedType::isDynamic(stride) ? Coefficient() : stride));
  return sum;
}

/// Only 64-bit arithmetic has coefficients: narrower values may wrap within a
/// tile.
static Coefficient findCoefficient(const Statement &statement, Operation *op,
                                   unsigned loop) {
  if (llvm::none_of(statement.getInputs(op),
                    [&](Value input) { return statement.varies(input, loop); }))
    return 0;
  auto isWide = [](Type type) { return type.isIndex() || type.isInteger(64); };
  if (!llvm::all_of(op->getOperands(),
                    [&](Value operand) {
                      return isWide(operand.getType()) &&
                             statement.getCoefficient(operand, loop);
                    }) ||
      !llvm::all_of(op->getResultTypes(), isWide))
    return std::nullopt;
  auto coefficient = [&](unsigned k) {
    return statement.getCoefficient(op->getOperand(k), loop);
  };
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op))
    return coefficient(0);
  if (isa<arith::AddIOp>(op))
    return add(coefficient(0), coefficient(1));
  if (isa<arith::SubIOp>(op))
    return add(coefficient(0), multiply(coefficient(1), -1));
  if (isa<arith::MulIOp>(op))
    return add(
        multiply(coefficient(0), getConstantIntValue(op->getOperand(1))),
        multiply(coefficient(1), getConstantIntValue(op->getOperand(0))));
  return std::nullopt;
}

void Statement::findCoefficients() {
  for (BlockArgument argument : body.getArguments()) {
    bool isIndex = getLoop(argument).has_value();
    coefficients[argument].assign(getNumLoops(),
                                  isIndex ? Coefficient(0) : Coefficient());
    if (isIndex)
      coefficients[argument][argument.getArgNumber()] = 1;
  }
  for (Operation &each : body.without_terminator()) {
    SmallVector<Coefficient> found =
        llvm::map_to_vector(llvm::seq(getNumLoops()), [&](unsigned loop) {
          return findCoefficient(*this, &each, loop);
        });
    for (Value result : each.getResults())
      coefficients[result] = found;
  }
}

llvm::Error Statement::classifyOutputs() {
  reduced.assign(getNumLoops(), false);
  for (auto [k, output] : llvm::enumerate(outputs)) {
    AffineMap map = op.getMatchingIndexingMap(
        op.getDpsInitOperand(static_cast<int64_t>(k)));
    // A constant subscript picks a channel.
    SmallVector<AffineExpr> moving(map.getResults());
    llvm::erase_if(moving, llvm::IsaPred<AffineConstantExpr>);
    if (!AffineMap::get(map.getNumDims(), 0, moving, map.getContext())
             .isProjectedPermutation())
      return refuse("an output's subscripts are not plain loop indices");
    SmallVector<bool> missing =
        llvm::map_to_vector(llvm::seq(getNumLoops()), [&](unsigned loop) {
          return !map.isFunctionOfDim(loop);
        });
    output.accumulates = llvm::is_contained(missing, true);
    if (!output.accumulates)
      continue;
    if (hasReduction() && missing != reduced)
      return refuse("its outputs are reduced along different loops");
    reduced = missing;
    carried.insert(output.old);
    if (!op->hasAttr(kOrderedAttr))
      output.reduction =
          matchReduction(output.old, k, op->hasAttr(kAssociativeAttr));
  }
  for (Operation &each : body.without_terminator())
    if (llvm::any_of(getInputs(&each), [&](Value in) { return isCarried(in); }))
      carried.insert_range(each.getResults());

  // One that reads another's accumulator sees the order after all.
  for (Output &output : outputs)
    if (output.reduction && isCarried(output.reduction->input))
      output.reduction.reset();
  if (isReorderable())
    for (Output &output : outputs)
      if (output.reduction && contains(output.reduction->input) &&
          isa<arith::AddFOp>(output.reduction->ops.back()) &&
          output.reduction->input.getDefiningOp<arith::MulFOp>())
        allowContraction(output.reduction->input);
  return llvm::Error::success();
}

bool Statement::isReorderable() const {
  return llvm::all_of(outputs, [](const Output &output) {
    return !output.accumulates || output.reduction;
  });
}

Factor Factor::of(Value operand) {
  Operation *op = operand.getDefiningOp();
  if (isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(op))
    return {op->getOperand(0), isa<arith::ExtUIOp>(op)};
  return {operand};
}

Operation *Statement::getSummedProduct() const {
  const Output &output = outputs[0];
  if (outputs.size() != 1 || !output.reduction ||
      !isa<arith::AddFOp, arith::AddIOp>(output.reduction->ops.back()) ||
      !contains(output.reduction->input))
    return nullptr;
  Operation *product = output.reduction->input.getDefiningOp();
  return isa_and_present<arith::MulFOp, arith::MulIOp>(product) ? product
                                                                : nullptr;
}

bool Statement::seesTiles(unsigned loop) const {
  // LLVM may use such freedom in one way for a full tile, and in another for a
  // short one.
  using arith::FastMathFlags;
  for (auto flagged : op.getBlock()->getOps<arith::ArithFastMathInterface>())
    if (arith::FastMathFlagsAttr flags = flagged.getFastMathFlagsAttr();
        flags && bitEnumClear(flags.getValue(),
                              FastMathFlags::nnan | FastMathFlags::ninf) !=
                     FastMathFlags::none)
      return true;
  return isReduced(loop) && llvm::any_of(outputs, [](const Output &output) {
           // The other extrema of floats may take either of two zeros.
           return output.reduction && isa<FloatType>(output.next.getType()) &&
                  !isa<arith::MaximumFOp, arith::MinimumFOp>(
                      output.reduction->ops.back());
         });
}

/// A bound on the dynamic dimension `dim` of `shaped`.
static int64_t findLimit(Value shaped, unsigned dim) {
  int64_t limit = INT64_MAX;
  if (!shaped.getDefiningOp())
    return limit;
  auto slice = shaped.getDefiningOp<OffsetSizeAndStrideOpInterface>();
  // The sizes of an insertion are not those of its result.
  if (slice && !isa<tensor::InsertSliceOp>(*slice) &&
      slice.getMixedSizes().size() ==
          cast<ShapedType>(shaped.getType()).getShape().size())
    if (auto size = dyn_cast<Value>(slice.getMixedSizes()[dim]))
      limit = getIndexRange(size).max;
  FailureOr<int64_t> bound = ValueBoundsConstraintSet::computeConstantBound(
      presburger::BoundType::UB, {shaped, dim}, nullptr, /*closedUB=*/true);
  return std::max<int64_t>(0, std::min(limit, bound.value_or(limit)));
}

llvm::Expected<std::unique_ptr<Statement>>
Statement::build(linalg::LinalgOp op) {
  if (llvm::Error error = check(op))
    return error;
  std::unique_ptr<Statement> statement(new Statement(op));
  for (unsigned loop : llvm::seq(op.getNumLoops())) {
    SmallVector<std::pair<Value, unsigned>> dims;
    op.mapIterationSpaceDimToAllOperandDims(loop, dims);
    int64_t &limit = statement->limits.emplace_back(INT64_MAX);
    for (auto [operand, dim] : dims) {
      int64_t size = cast<ShapedType>(operand.getType()).getDimSize(dim);
      limit = std::min(
          limit, ShapedType::isDynamic(size) ? findLimit(operand, dim) : size);
    }
  }
  statement->spellOut();
  statement->findCoefficients();
  if (llvm::Error error = statement->classifyOutputs())
    return error;
  return statement;
}
