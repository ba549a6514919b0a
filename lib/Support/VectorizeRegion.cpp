#include "VectorizeRegion.h"

#include "IR/Traps.h"
#include "Mask/IR/MaskOps.h"
#include "NarrowFloats.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::mask;

bool mask::holdsLoop(Block &body) {
  return body.walk([](scf::ForOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

namespace {
/// The integers that are the same in all lanes, and that a loop may need.
class Uniforms {
public:
  explicit Uniforms(Block &body) : region(*body.getParent()) {
    if (!holdsLoop(body))
      return;
    body.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto loop = dyn_cast<scf::ForOp>(op))
        inside.insert(loop.getInductionVar());
      else if (op->getNumRegions() == 0 && op->getNumResults() == 1 &&
               op->getResult(0).getType().isIntOrIndex() && !mayTrap(op) &&
               containsAll(op->getOperands()))
        inside.insert(op->getResult(0));
    });
  }

  bool containsAll(ValueRange values) const {
    return llvm::all_of(values, [&](Value value) {
      return inside.contains(value) ||
             !region.isAncestor(value.getParentRegion());
    });
  }

private:
  Region &region;
  DenseSet<Value> inside;
};
} // namespace

static ValueRange getBounds(scf::ForOp loop) {
  return loop->getOperands().take_front(loop.getNumControlOperands());
}

bool mask::hasVectorForm(Block &body) {
  Uniforms uniforms(body);
  auto check = [&](Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    bool isKnown = isa<scf::IfOp, scf::YieldOp, YieldOp>(op) ||
                   (loop && uniforms.containsAll(getBounds(loop))) ||
                   op->hasTrait<OpTrait::ConstantLike>() ||
                   OpTrait::hasElementwiseMappableTraits(op);
    auto isLane = [](Type type) { return type.isIntOrIndexOrFloat(); };
    return isKnown && llvm::all_of(op->getOperandTypes(), isLane) &&
                   llvm::all_of(op->getResultTypes(), isLane)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  };
  return !body.walk(check).wasInterrupted();
}

bool mask::hasScalableForm(Type element, const Target &target) {
  bool isSVE = target.hasFeature("sve");
  if (element.isF16())
    return isSVE || target.hasHalfArithmetic();
  if (element.isBF16())
    return isSVE || target.hasFeature("zvfbfmin");
  if (auto integer = dyn_cast<IntegerType>(element))
    return integer.getWidth() <= 64;
  return isa<IndexType, Float32Type, Float64Type>(element) || isFloat8(element);
}

bool mask::hasScalableForm(Operation *op, const Target &target) {
  auto types = llvm::to_vector(
      llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()));
  if (!llvm::all_of(types, [&](Type type) {
        return !type.isIntOrIndexOrFloat() || hasScalableForm(type, target);
      }))
    return false;
  // MLIR 22 lowers these through a wider vector that is not scalable.
  if (isa<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(op))
    return false;
  if (isa<math::MathDialect>(op->getDialect()))
    return llvm::none_of(types, llvm::IsaPred<IndexType>);
  return isa<arith::ArithDialect, MaskDialect>(op->getDialect()) ||
         !(isa<scf::ForOp>(op) || OpTrait::hasElementwiseMappableTraits(op));
}

namespace {
struct RegionVectorizer {
  Value splat(Value scalar) {
    return b.createOrFold<vector::BroadcastOp>(like.clone(scalar.getType()),
                                               scalar);
  }

  Value get(Value scalar) {
    Value vector = vectors.lookupOrNull(scalar);
    return vector ? vector : splat(scalars.lookupOrDefault(scalar));
  }

  /// A select, since `condition` may be poison where `active` is off.
  Value within(Value active, Value condition) {
    return active ? b.createOrFold<arith::SelectOp>(
                        active, condition,
                        arith::ConstantOp::create(
                            b, b.getZeroAttr(condition.getType())))
                  : condition;
  }

  void convertBranch(scf::IfOp branch, function_ref<Value()> getActive) {
    if (branch.getNumResults() == 0)
      return;
    Value taken = get(branch.getCondition());
    SmallVector<Value> ifTaken = convert(
        *branch.thenBlock(), [&] { return within(getActive(), taken); });
    SmallVector<Value> ifNot = convert(*branch.elseBlock(), [&] {
      Value always = splat(arith::ConstantIntOp::create(b, 1, 1));
      return within(getActive(), arith::XOrIOp::create(b, taken, always));
    });
    for (auto [result, lhs, rhs] :
         llvm::zip(branch.getResults(), ifTaken, ifNot))
      vectors.map(result, b.createOrFold<arith::SelectOp>(taken, lhs, rhs));
  }

  void convertLoop(scf::ForOp loop, function_ref<Value()> getActive) {
    SmallVector<Value> bounds =
        llvm::map_to_vector(getBounds(loop), [&](Value each) {
          return scalars.lookupOrDefault(each);
        });
    // If no lane is on, the bounds may be anything.
    if (Value active = loop.getStaticTripCount() ? Value() : getActive()) {
      if (auto type = dyn_cast<VectorType>(active.getType()))
        active = vector::ReductionOp::create(
            b, vector::CombiningKind::OR,
            b.createOrFold<vector::ShapeCastOp>(
                VectorType::get(type.getNumElements(), b.getI1Type()), active));
      Value one =
          arith::ConstantOp::create(b, b.getOneAttr(bounds[0].getType()));
      for (Value &bound : bounds)
        bound = arith::SelectOp::create(b, active, bound, one);
    }
    SmallVector<Value> inits = llvm::map_to_vector(
        loop.getInitArgs(), [&](Value init) { return get(init); });
    // The body is filled once it is in the function, where constants can go.
    auto wide = scf::ForOp::create(
        b, bounds[0], bounds[1], bounds[2], inits,
        [](OpBuilder &, Location, Value, ValueRange) {}, loop.getUnsignedCmp());
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(wide.getBody());
    scalars.map(loop.getInductionVar(), wide.getInductionVar());
    vectors.map(loop.getRegionIterArgs(), wide.getRegionIterArgs());
    scf::YieldOp::create(b, convert(*loop.getBody(), getActive));
    vectors.map(loop.getResults(), wide.getResults());
  }

  void convertElementwise(Operation &op, function_ref<Value()> getActive) {
    SmallVector<Value> operands = llvm::map_to_vector(
        op.getOperands(), [&](Value operand) { return get(operand); });
    Value active = mayTrap(&op) ? getActive() : Value();
    SmallVector<Type> types;
    for (Type type : op.getResultTypes())
      types.push_back(like.clone(type));
    Operation *wide =
        b.OpBuilder::create(op.getLoc(), op.getName().getIdentifier(), operands,
                            types, op.getAttrs());
    if (active)
      guardOperand(wide, active);
    vectors.map(op.getResults(), wide->getResults());
  }

  SmallVector<Value> convert(Block &body, function_ref<Value()> getActive) {
    for (Operation &op : body.without_terminator()) {
      if (auto branch = dyn_cast<scf::IfOp>(op))
        convertBranch(branch, getActive);
      else if (auto loop = dyn_cast<scf::ForOp>(op))
        convertLoop(loop, getActive);
      else if (uniforms.containsAll(op.getResults()))
        b.clone(op, scalars);
      else if (op.hasTrait<OpTrait::ConstantLike>())
        vectors.map(op.getResult(0), splat(b.clone(op)->getResult(0)));
      else
        convertElementwise(op, getActive);
    }
    return llvm::map_to_vector(body.getTerminator()->getOperands(),
                               [&](Value result) { return get(result); });
  }

  ImplicitLocOpBuilder &b;
  /// Has the shape of all vectors.
  VectorType like;
  Uniforms uniforms;
  IRMapping vectors;
  IRMapping scalars;
};
} // namespace

SmallVector<Value> mask::vectorizeRegion(ImplicitLocOpBuilder &b, Block &body,
                                         ValueRange arguments,
                                         function_ref<Value()> getActive) {
  RegionVectorizer vectorizer{
      b, cast<VectorType>(arguments[0].getType()), Uniforms(body), {}, {}};
  vectorizer.vectors.map(body.getArguments(), arguments);
  return vectorizer.convert(body, getActive);
}
