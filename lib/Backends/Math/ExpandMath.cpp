// Expects `math` ops on scalars and vectors. Leaves those that the CPU has an
// instruction for, and those that need the C library for their accuracy.
// Upstream's approximations are not used: they lose subnormal numbers, or all
// accuracy at large arguments, and most take only `f32`.

#include "Analysis/Scales.h"
#include "Mask/Transforms/Passes.h"
#include "MathFunctions.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::mask {
#define GEN_PASS_DEF_EXPANDMATHPASS
#include "Mask/Transforms/Passes.h.inc"

using expr::Expr;
using Unary = Expr (*)(Expr);
using Binary = Expr (*)(Expr, Expr);

static Unary findRounding(StringRef name) {
  return llvm::StringSwitch<Unary>(name)
      .Case("ceil", expr::ceil)
      .Case("floor", expr::floor)
      .Case("round", expr::round)
      .Case("roundeven", expr::roundEven)
      .Case("trunc", expr::trunc)
      .Default(nullptr);
}

static Unary findUnary(Operation *op, const Target &target) {
  StringRef name = op->getName().stripDialect();
  bool canRound = !target.getTriple().isX86() || target.hasFeature("sse4.1");
  return llvm::StringSwitch<Unary>(name)
      .Case("acos", expr::acos)
      .Case("acosh", expr::acosh)
      .Case("asin", expr::asin)
      .Case("asinh", expr::asinh)
      .Case("atan", expr::atan)
      .Case("atanh", expr::atanh)
      .Case("cbrt", expr::cbrt)
      .Case("cos", expr::cos)
      .Case("cosh", expr::cosh)
      .Case("erf", expr::erf)
      .Case("erfc", expr::erfc)
      .Case("exp",
            op->hasAttr(kNonPositiveAttr) ? expr::expOfNonPositive : expr::exp)
      .Case("exp2", expr::exp2)
      .Case("expm1", expr::expm1)
      .Case("log", expr::log)
      .Case("log10", expr::log10)
      .Case("log1p", expr::log1p)
      .Case("log2", expr::log2)
      .Case("sin", expr::sin)
      .Case("sinh", expr::sinh)
      .Case("tan", expr::tan)
      .Case("tanh", expr::tanh)
      .Default(canRound ? nullptr : findRounding(name));
}

static Binary findBinary(Operation *op) {
  return llvm::StringSwitch<Binary>(op->getName().stripDialect())
      .Case("atan2", expr::atan2)
      .Cases({"fpowi", "ipowi"}, expr::powInteger)
      .Case("powf", expr::pow)
      .Default(nullptr);
}

/// Upstream's expansion swaps the two bounds.
static Expr clamp(ArrayRef<Expr> x) {
  Value below = x[0].emit<arith::MinimumFOp>(Value(x[0]), Value(x[2]));
  return x[0].emit<arith::MaximumFOp>(below, Value(x[1]));
}

/// LLVM would round each lane by a library call.
static bool isSlowHalfFMA(Operation *op, const Target &target) {
  return isa<math::FmaOp>(op) &&
         getElementTypeOrSelf(op->getResult(0)).isF16() &&
         !target.hasHalfArithmetic();
}

static void expand(Operation *op, const Target &target) {
  auto replace = [&](Value result, function_ref<Expr(ArrayRef<Expr>)> build) {
    expr::replaceElementwise(result, op->getOperands(), target, build);
  };
  if (auto pair = dyn_cast<math::SincosOp>(op)) {
    replace(pair.getSin(), [](ArrayRef<Expr> x) { return expr::sin(x[0]); });
    replace(pair.getCos(), [](ArrayRef<Expr> x) { return expr::cos(x[0]); });
  } else if (Unary unary = findUnary(op, target)) {
    replace(op->getResult(0), [&](ArrayRef<Expr> x) { return unary(x[0]); });
  } else if (Binary binary = findBinary(op)) {
    replace(op->getResult(0),
            [&](ArrayRef<Expr> x) { return binary(x[0], x[1]); });
  } else if (isa<math::RsqrtOp>(op) &&
             getElementTypeOrSelf(op->getResult(0)).isF16()) {
    // LLVM would round the root before it divides.
    replace(op->getResult(0), [](ArrayRef<Expr> x) { return 1 / sqrt(x[0]); });
  } else if (isa<math::ClampFOp>(op)) {
    replace(op->getResult(0), clamp);
  } else if (isSlowHalfFMA(op, target)) {
    replace(op->getResult(0),
            [](ArrayRef<Expr> x) { return mulAdd(x[0], x[1], x[2]); });
  } else {
    return;
  }
  op->erase();
}

/// The C library takes one lane at a time, and nothing can unroll a scalable
/// vector.
static void loopOverLanes(Operation *op) {
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  if (!type || !type.isScalable() || type.getRank() != 1)
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value one = arith::ConstantIndexOp::create(b, 1);
  auto loop = scf::ForOp::create(
      b, zero, createScaled(b, type.getNumElements()), one, op->getOperand(0),
      [&](OpBuilder &, Location, Value lane, ValueRange vector) {
        SmallVector<Value> scalars;
        for (Value operand : op->getOperands())
          scalars.push_back(vector::ExtractOp::create(b, operand, lane));
        Value result =
            clone(b, op, type.getElementType(), scalars)->getResult(0);
        scf::YieldOp::create(
            b, Value(vector::InsertOp::create(b, result, vector[0], lane)));
      });
  IRRewriter(op).replaceOp(op, loop);
}

namespace {
struct ExpandMath : impl::ExpandMathPassBase<ExpandMath> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::get(getOperation());
    if (failed(target))
      return signalPassFailure();
    // What an expansion emits comes before the op, so the walk never meets it.
    getOperation()->walk([&](Operation *op) {
      if (isa_and_present<math::MathDialect>(op->getDialect()) &&
          !expr::isInTileOp(op) &&
          llvm::all_of(op->getOperandTypes(), [&](Type type) {
            return expr::isFlattenable(type, *target);
          }))
        expand(op, *target);
    });
    if (target->hasScalableVectors())
      getOperation()->walk([](Operation *op) {
        if (isa<math::SinOp, math::CosOp, math::TanOp, math::PowFOp,
                arith::RemFOp>(op))
          loopOverLanes(op);
      });
  }
};
} // namespace
} // namespace mlir::mask
