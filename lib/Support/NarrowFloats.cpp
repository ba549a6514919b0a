// An `f32` has more than twice the bits of these types, so a sum, a product, a
// quotient or a root that is rounded to it first still ends as the nearest
// narrow float. Upstream's emulation pass lets a rounding between two ops fold
// away, so it is not used.

#include "NarrowFloats.h"
#include "FloatBits.h"

#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::mask;

bool mask::isFloat8(Type type) {
  auto real = dyn_cast<FloatType>(type);
  return real && real.getWidth() == 8 &&
         APFloat::semanticsHasZero(real.getFloatSemantics());
}

static bool holds(Type type, EmulatedTypes isEmulated) {
  return isa<FloatType, VectorType>(type) &&
         isEmulated(getElementTypeOrSelf(type));
}

static bool touches(Operation *op, EmulatedTypes isEmulated) {
  auto isOne = [&](Type type) { return holds(type, isEmulated); };
  return llvm::any_of(op->getOperandTypes(), isOne) ||
         llvm::any_of(op->getResultTypes(), isOne);
}

/// Whether `narrow` has every value that `wide` can take.
static bool isExact(Value wide, FloatType narrow, int depth) {
  const llvm::fltSemantics &format = narrow.getFloatSemantics();
  APFloat constant(0.0);
  if (matchPattern(wide, m_ConstantFloat(&constant))) {
    APFloat rounded = constant;
    bool losesInfo = false;
    rounded.convert(format, APFloat::rmNearestTiesToEven, &losesInfo);
    return !losesInfo && rounded.isNegative() == constant.isNegative();
  }
  Operation *op = wide.getDefiningOp();
  if (!op || op->getNumOperands() == 0 || depth == 0)
    return false;
  Type source = getElementTypeOrSelf(op->getOperand(0));
  if (isa<arith::ExtFOp>(op))
    return source == narrow;
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    return source.getIntOrFloatBitWidth() - isa<arith::SIToFPOp>(op) <=
           narrow.getFPMantissaWidth();
  // These can make a -0, which some types lack.
  bool keeps = isa<arith::NegFOp, math::CopySignOp, math::FloorOp, math::CeilOp,
                   math::TruncOp, math::RoundOp, math::RoundEvenOp>(op) &&
               !isFloat8(narrow);
  keeps |= isa<math::AbsFOp, arith::MaximumFOp, arith::MinimumFOp,
               arith::MaxNumFOp, arith::MinNumFOp, arith::SelectOp>(op);
  return keeps &&
         llvm::all_of(op->getOperands().drop_front(isa<arith::SelectOp>(op)),
                      [&](Value operand) {
                        return isExact(operand, narrow, depth - 1);
                      });
}

/// `narrow` as `f32`, from before its rounding if that changes nothing.
static Value extend(OpBuilder &b, Location loc, Value narrow,
                    arith::FastMathFlagsAttr contracts = {}) {
  Type wide = withElement(narrow.getType(), b.getF32Type());
  auto rounding = narrow.getDefiningOp<arith::TruncFOp>();
  if (rounding && rounding.getIn().getType() == wide &&
      isExact(rounding.getIn(), cast<FloatType>(getElementTypeOrSelf(narrow)),
              kDeepestExactValue))
    return rounding.getIn();
  return b.createOrFold<arith::ExtFOp>(loc, wide, narrow, contracts);
}

/// Only a product and a sum that both allow it can do without the rounding
/// between them. Upstream's fold drops it if both conversions have this flag.
template <typename... Ops>
static arith::FastMathFlagsAttr getContraction(Operation *op) {
  using arith::FastMathFlags;
  if (!isa<Ops...>(op) ||
      !bitEnumContainsAny(cast<arith::ArithFastMathInterface>(op)
                              .getFastMathFlagsAttr()
                              .getValue(),
                          FastMathFlags::contract))
    return {};
  return arith::FastMathFlagsAttr::get(op->getContext(),
                                       FastMathFlags::contract);
}

static bool computes(Operation *op) {
  // A select only moves its operands, but would hide their roundings.
  if (isa<arith::SelectOp>(op))
    return llvm::any_of(op->getOperands(),
                        [](Value operand) {
                          return operand.hasOneUse() &&
                                 operand.getDefiningOp<arith::TruncFOp>();
                        }) &&
           llvm::all_of(op->getUsers(), [](Operation *user) {
             return isa<arith::AddFOp, arith::SubFOp, arith::MulFOp,
                        arith::DivFOp, arith::ExtFOp>(user);
           });
  if (isa_and_present<arith::ArithDialect, math::MathDialect>(op->getDialect()))
    return !isa<arith::ConstantOp, arith::BitcastOp, arith::TruncFOp,
                arith::ExtFOp>(op);
  return isa<vector::FMAOp, vector::ReductionOp>(op) &&
         !isa<vector::MaskOp>(op->getParentOp());
}

/// Gives `op` `f32` in the place of each emulated operand and result.
static void computeInF32(Operation *op, EmulatedTypes isEmulated) {
  IRRewriter b(op);
  Location loc = op->getLoc();
  auto widen = [&](Type type) {
    return holds(type, isEmulated) ? withElement(type, b.getF32Type()) : type;
  };
  SmallVector<Value> operands = op->getOperands();
  for (Value &operand : operands)
    if (holds(operand.getType(), isEmulated))
      operand = extend(b, loc, operand,
                       getContraction<arith::AddFOp, arith::SubFOp>(op));
  SmallVector<Value> results =
      clone(b, op, llvm::map_to_vector(op->getResultTypes(), widen), operands)
          ->getResults();
  for (auto [result, type] : llvm::zip(results, op->getResultTypes()))
    if (holds(type, isEmulated))
      result = arith::TruncFOp::create(b, loc, type, result, nullptr,
                                       getContraction<arith::MulFOp>(op));
  b.replaceOp(op, results);
}

/// What is normal depends on the type, and so cannot be asked of the `f32`.
static void expandIsNormal(math::IsNormalOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value x = op.getOperand();
  auto type = cast<FloatType>(getElementTypeOrSelf(x));
  Value size = math::AbsFOp::create(b, extend(b, op.getLoc(), x));
  auto compare = [&](arith::CmpFPredicate predicate, const APFloat &bound) {
    return arith::CmpFOp::create(
        b, predicate, size,
        createNumber(b, size.getType(), bound.convertToDouble()));
  };
  Value isLarge =
      compare(arith::CmpFPredicate::OGE,
              APFloat::getSmallestNormalized(type.getFloatSemantics()));
  Value isFinite = compare(arith::CmpFPredicate::OLE,
                           APFloat::getLargest(type.getFloatSemantics()));
  IRRewriter(op).replaceOpWithNewOp<arith::AndIOp>(op, isLarge, isFinite);
}

static void expandConversion(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value value = op->getOperand(0);
  Type from = getElementTypeOrSelf(value);
  Type to = getElementTypeOrSelf(op->getResult(0));
  auto isOwn = [](Type type) { return type.isBF16() || isFloat8(type); };
  if ((!isOwn(from) && !isOwn(to)) || from.getIntOrFloatBitWidth() > 64)
    return;
  Type singles = withElement(value.getType(), b.getF32Type());
  if (isOwn(from))
    value = extendByBits(b, value);
  else if (from.isF16())
    value = arith::ExtFOp::create(b, singles, value);
  else if (from.isF64())
    value = roundToOdd(b, value);

  if (isOwn(to))
    value = roundByBits(b, value, cast<FloatType>(to));
  else if (to.isF16())
    value = arith::TruncFOp::create(b, op->getResult(0).getType(), value);
  else if (!to.isF32())
    value = arith::ExtFOp::create(b, op->getResult(0).getType(), value);
  IRRewriter(op).replaceOp(op, value);
}

void mask::emulateNarrowFloats(Operation *root, EmulatedTypes isEmulated) {
  auto forEachOp = [&](function_ref<void(Operation *)> visit) {
    SmallVector<Operation *> ops;
    root->walk([&](Operation *op) {
      if (touches(op, isEmulated))
        ops.push_back(op);
    });
    llvm::for_each(ops, visit);
    return !ops.empty();
  };
  bool found = forEachOp([&](Operation *op) {
    if (auto test = dyn_cast<math::IsNormalOp>(op)) {
      expandIsNormal(test);
    } else if (computes(op)) {
      computeInF32(op, isEmulated);
    } else if (isa<arith::ExtFOp>(op) &&
               getElementTypeOrSelf(op->getResult(0)).isF32()) {
      IRRewriter b(op);
      b.replaceOp(op, extend(b, op->getLoc(), op->getOperand(0)));
    }
  });
  if (found)
    forEachOp([](Operation *op) {
      if (!isa<arith::ExtFOp, arith::TruncFOp>(op))
        return;
      if (op->use_empty())
        op->erase();
      else
        expandConversion(op);
    });
}
