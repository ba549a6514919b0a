// Assertions that tell the two numbers that they compared.

#ifndef MASK_LIB_SUPPORT_ASSERTIONS_H
#define MASK_LIB_SUPPORT_ASSERTIONS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

namespace mlir::mask {

/// On a `cf.assert` of an `arith.cmpi` of indices: the message goes on with
/// both. A plain `cf.assert` keeps the IR in dialects that any back end knows.
constexpr StringLiteral kShowsOperandsAttr = "mask.shows_operands";

/// `message` after `file:line:column: `.
std::string withPlace(Location loc, const Twine &message);

/// Asserts `lhs predicate rhs`. The message starts with the builder's location.
cf::AssertOp createComparingAssert(ImplicitLocOpBuilder &b,
                                   arith::CmpIPredicate predicate, Value lhs,
                                   Value rhs, const Twine &message);

/// The two values that `op` should tell, or none.
SmallVector<Value, 2> getShownOperands(cf::AssertOp op);

/// For a comparison of two constants that is about to be folded: writes them
/// into the message of each assertion that would show them.
void keepShownOperands(arith::CmpIOp compare);

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_ASSERTIONS_H
