// Builds scalar ops once, and as far out of the loops as their operands allow.

#ifndef MASK_LIB_SUPPORT_HOISTER_H
#define MASK_LIB_SUPPORT_HOISTER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <map>

namespace mlir::mask {

/// Equal expressions are one value, so they can be compared as such. That holds
/// as long as no op of the function is moved or erased. No op may trap.
class Hoister {
public:
  explicit Hoister(FunctionOpInterface function) : function(function) {}

  template <typename Op, typename... Arguments>
  Value make(Arguments &&...arguments) {
    OpBuilder detached(function.getContext());
    return place(Op::create(detached, function.getLoc(),
                            std::forward<Arguments>(arguments)...));
  }

  /// The same integer as `value`, from ops that are built anew.
  Value hoist(Value value);
  /// The same for an index that may be a constant.
  Value get(OpFoldResult given);
  Value constant(TypedAttr value);
  Value index(int64_t value);
  Value boolean(bool value);
  Value add(Value lhs, Value rhs) { return make<arith::AddIOp>(lhs, rhs); }
  Value sub(Value lhs, Value rhs) { return make<arith::SubIOp>(lhs, rhs); }
  Value mul(Value lhs, Value rhs) { return make<arith::MulIOp>(lhs, rhs); }
  Value min(Value lhs, Value rhs);
  Value both(Value lhs, Value rhs) { return make<arith::AndIOp>(lhs, rhs); }
  /// Whether `lhs <= rhs`, for signed indices. Their ranges may decide it.
  Value isAtMost(Value lhs, Value rhs);
  /// `value` as an index, with its sign.
  Value toIndex(Value value);
  Value dim(Value memref, int64_t dim);

private:
  Value place(Operation *op);
  Value hoist(Value value, int depth);
  bool isLater(Value lhs, Value rhs) const;

  FunctionOpInterface function;
  DominanceInfo dominance;
  std::map<SmallVector<const void *>, Value> known;
  DenseMap<Value, Value> hoisted;
};

/// The functions under `root` that have a body, without the blocks that nothing
/// reaches.
SmallVector<FunctionOpInterface> prepareFunctions(Operation *root);

/// The ops of `function` in the order of the program, without those of any
/// function inside it.
SmallVector<Operation *> getOwnOps(FunctionOpInterface function);

/// Whether `value` is defined in a region of `op`.
inline bool isDefinedIn(Value value, Operation *op) {
  return op->isAncestor(value.getParentBlock()->getParentOp());
}

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_HOISTER_H
