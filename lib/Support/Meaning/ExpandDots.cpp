// Expects any IR. Leaves each `mask.dot` as its definition.

#include "Mask/IR/MaskOps.h"
#include "Mask/Transforms/Passes.h"
#include "Support/FloatBits.h"
#include "Support/TensorOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_EXPANDDOTSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

/// The factor at `place` in one operand, in the type of the result.
static Value getFactor(ImplicitLocOpBuilder &b, DotOp op, unsigned side,
                       int64_t place) {
  Value word = op.getOperand(side);
  unsigned bits = op.getFactorBits(side);
  auto shaped = [&](Type element) {
    return withElement(op.getType(), element);
  };
  word = arith::ShRUIOp::create(
      b, word,
      createScalarOrSplatConstant(b, b.getLoc(), word.getType(), place * bits));
  Value factor = word;
  if (op.getDepth() > 1)
    factor = arith::TruncIOp::create(b, shaped(b.getIntegerType(bits)), word);
  if (op.isFloat()) {
    factor = arith::BitcastOp::create(b, shaped(b.getBF16Type()), factor);
    return arith::ExtFOp::create(b, op.getType(), factor);
  }
  if (op.isUnsigned(side))
    return arith::ExtUIOp::create(b, op.getType(), factor);
  return arith::ExtSIOp::create(b, op.getType(), factor);
}

static void expand(DotOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value sum;
  for (int64_t place : llvm::seq<int64_t>(op.getDepth())) {
    Value lhs = getFactor(b, op, 0, place);
    Value rhs = getFactor(b, op, 1, place);
    if (op.isFloat()) {
      Value product = arith::MulFOp::create(b, lhs, rhs);
      sum = sum ? arith::AddFOp::create(b, sum, product) : product;
    } else {
      Value product = arith::MulIOp::create(b, lhs, rhs);
      sum = sum ? arith::AddIOp::create(b, sum, product) : product;
    }
  }
  IRRewriter(op).replaceOp(op, sum);
}

namespace {
struct ExpandDots : mask::impl::ExpandDotsPassBase<ExpandDots> {
  void runOnOperation() override {
    llvm::for_each(collectOps<DotOp>(getOperation()), expand);
  }
};
} // namespace
