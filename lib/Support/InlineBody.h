// Copies the body of a scalar region into other code.

#ifndef MASK_LIB_SUPPORT_INLINEBODY_H
#define MASK_LIB_SUPPORT_INLINEBODY_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace mlir::mask {

/// Clones `body` with `arguments`, and returns what it yields. `mapping` may
/// replace values from outside it.
inline SmallVector<Value> inlineBody(OpBuilder &b, Block &body,
                                     ValueRange arguments,
                                     IRMapping mapping = {}) {
  mapping.map(body.getArguments(), arguments);
  for (Operation &op : body.without_terminator())
    b.clone(op, mapping);
  return llvm::map_to_vector(
      body.getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

/// Combines two partial results of a reduction that has no neutral value. Each
/// ends in an `i1` that says whether it holds anything, and so does the result.
inline SmallVector<Value> combineFlagged(ImplicitLocOpBuilder &b, Block &body,
                                         ValueRange lhs, ValueRange rhs) {
  SmallVector<Value> arguments(lhs.drop_back());
  llvm::append_range(arguments, rhs.drop_back());
  SmallVector<Value> results = inlineBody(b, body, arguments);
  for (auto [result, left, right] : llvm::zip(results, lhs, rhs))
    result = arith::SelectOp::create(
        b, lhs.back(), arith::SelectOp::create(b, rhs.back(), result, left),
        right);
  results.push_back(arith::OrIOp::create(b, lhs.back(), rhs.back()));
  return results;
}

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_INLINEBODY_H
