// Expects `arith` ops on scalars and vectors. Leaves the same values, bit for
// bit but for the payload of a NaN, in forms that the CPU runs faster.

#include "Extrema.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

namespace mlir::mask {
#define GEN_PASS_DEF_TUNEARITHPASS
#include "Mask/Transforms/Passes.h.inc"

using expr::Expr;
using expr::Extremum;

static std::optional<Extremum> getExtremum(Operation *op) {
  using vector::CombiningKind;
  auto reduction = dyn_cast<vector::ReductionOp>(op);
  auto reduces = [&](CombiningKind kind) {
    return reduction && reduction.getKind() == kind && !reduction.isMasked();
  };
  if (isa<arith::MaximumFOp>(op) || reduces(CombiningKind::MAXIMUMF))
    return Extremum{/*isMaximum=*/true, /*propagatesNaN=*/true};
  if (isa<arith::MinimumFOp>(op) || reduces(CombiningKind::MINIMUMF))
    return Extremum{/*isMaximum=*/false, /*propagatesNaN=*/true};
  if (isa<arith::MaxNumFOp>(op) || reduces(CombiningKind::MAXNUMF))
    return Extremum{/*isMaximum=*/true, /*propagatesNaN=*/false};
  if (isa<arith::MinNumFOp>(op) || reduces(CombiningKind::MINNUMF))
    return Extremum{/*isMaximum=*/false, /*propagatesNaN=*/false};
  return std::nullopt;
}

static void tuneExtremum(Operation *op, Extremum kind, const Target &target) {
  // With these flags LLVM needs one instruction.
  auto flags = cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr();
  if (flags &&
      bitEnumContainsAll(flags.getValue(), arith::FastMathFlags::nnan |
                                               arith::FastMathFlags::nsz))
    return;
  expr::replaceCombiner(op, target,
                        [&](Expr a, Expr b) { return extremum(kind, a, b); });
}

/// A quotient that is no integer lies at least `1 / divisor` from one. A float
/// with more bits than the operands errs by less, so it truncates the same.
template <typename ToFloat, typename ToInt>
static Expr divideAsFloats(Expr dividend, Expr divisor) {
  Builder &b = dividend.getBuilder();
  Type floats = dividend.getWidth() <= 16 ? b.getF32Type() : b.getF64Type();
  Expr numerator = dividend.cast<ToFloat>(floats);
  Expr quotient = numerator / divisor.cast<ToFloat>(floats);
  return quotient.cast<ToInt>(dividend.getElementType());
}

/// Whether LLVM would divide `op` one lane at a time. It turns a constant
/// divisor into a multiplication.
static bool isSlowDivision(Operation *op, const Target &target) {
  if (!isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
           arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op))
    return false;
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  return type && expr::isFlattenable(type, target) &&
         type.getElementTypeBitWidth() <= 32 &&
         !matchPattern(op->getOperand(1), m_Constant());
}

static Expr divide(Operation *op, Expr dividend, Expr divisor) {
  bool isUnsigned = isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op);
  Expr quotient =
      isUnsigned
          ? divideAsFloats<arith::UIToFPOp, arith::FPToUIOp>(dividend, divisor)
          : divideAsFloats<arith::SIToFPOp, arith::FPToSIOp>(dividend, divisor);
  if (isa<arith::DivSIOp, arith::DivUIOp>(op))
    return quotient;
  Expr remainder = dividend - quotient * divisor;
  if (isa<arith::RemSIOp, arith::RemUIOp>(op))
    return remainder;

  // The quotient was rounded towards zero, which is the wrong way on one side.
  Expr wrongWay = remainder != 0;
  bool down = isa<arith::FloorDivSIOp>(op);
  if (!isUnsigned) {
    Expr signs = dividend.emit<arith::XOrIOp>(Value(dividend), Value(divisor));
    wrongWay = wrongWay & (down ? signs < 0 : signs > -1);
  }
  return select(wrongWay, quotient + (down ? -1 : 1), quotient);
}

namespace {
struct TuneArith : impl::TuneArithPassBase<TuneArith> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::get(getOperation());
    if (failed(target))
      return signalPassFailure();
    bool slowExtrema = target->getTriple().isX86() && !target->hasIEEEMaximum();
    getOperation()->walk([&](Operation *op) {
      if (expr::isInTileOp(op))
        return;
      if (std::optional<Extremum> kind = getExtremum(op)) {
        if (slowExtrema &&
            expr::isFlattenable(op->getOperand(0).getType(), *target))
          tuneExtremum(op, *kind, *target);
      } else if (!target->hasScalableVectors() && isSlowDivision(op, *target)) {
        expr::replaceElementwise(
            op->getResult(0), op->getOperands(), *target,
            [&](ArrayRef<Expr> x) { return divide(op, x[0], x[1]); });
        op->erase();
      }
    });
  }
};
} // namespace
} // namespace mlir::mask
