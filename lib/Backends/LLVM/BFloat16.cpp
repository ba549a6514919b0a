#include "BFloat16.h"

#include "Support/FloatBits.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::mask;

static bool holdsBF16(Type type) {
  return isa<BFloat16Type, VectorType>(type) &&
         getElementTypeOrSelf(type).isBF16();
}

/// Gives `value` integer elements, and its users a cast back, made at `b`.
static void retype(OpBuilder &b, Value value) {
  Type type = value.getType();
  if (!holdsBF16(type))
    return;
  value.setType(withElement(type, b.getI16Type()));
  auto cast = LLVM::BitcastOp::create(b, value.getLoc(), type, value);
  value.replaceAllUsesExcept(cast, cast);
}

void mask::moveBFloat16AsIntegers(Operation *op) {
  OpBuilder b(op);
  if (auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
      function && !function.isExternal()) {
    for (Block &block : llvm::drop_begin(function.getBody())) {
      b.setInsertionPointToStart(&block);
      for (Value argument : block.getArguments())
        retype(b, argument);
    }
  }
  bool jumps =
      isa<BranchOpInterface>(op) && isa<LLVM::LLVMFuncOp>(op->getParentOp());
  if (!jumps &&
      !isa<LLVM::LoadOp, LLVM::StoreOp, LLVM::MaskedLoadOp, LLVM::MaskedStoreOp,
           LLVM::masked_gather, LLVM::masked_scatter, LLVM::SelectOp,
           LLVM::ShuffleVectorOp, LLVM::InsertElementOp, LLVM::ExtractElementOp,
           LLVM::FreezeOp>(op))
    return;
  for (OpOperand &operand : op->getOpOperands())
    if (Type type = operand.get().getType(); holdsBF16(type))
      operand.set(LLVM::BitcastOp::create(
          b, op->getLoc(), withElement(type, b.getI16Type()), operand.get()));
  b.setInsertionPointAfter(op);
  for (Value result : op->getResults())
    retype(b, result);
}
