// Verifiers of the ops in DebugOps.td.

#include "Mask/IR/MaskOps.h"

using namespace mlir;
using namespace mlir::mask;

LogicalResult PrintOp::verify() {
  Type element = getSource().getType().getElementType();
  if (element.isIntOrFloat() && element.getIntOrFloatBitWidth() > 64)
    return emitOpError("expects elements of at most 64 bits, but got ")
           << element;
  if (getLabel().contains('\0'))
    return emitOpError("expects a label without a zero byte");
  return success();
}

LogicalResult AssertOp::verify() {
  if (getCondition().getType().getElementType().isInteger(1))
    return success();
  return emitOpError("expects a tile of i1, but got ")
         << getCondition().getType();
}
