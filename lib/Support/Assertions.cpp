#include "Assertions.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

std::string mask::withPlace(Location loc, const Twine &message) {
  std::string text;
  llvm::raw_string_ostream os(text);
  if (auto place = loc->findInstanceOf<FileLineColLoc>())
    os << place.getFilename().getValue() << ":" << place.getLine() << ":"
       << place.getColumn();
  else
    os << loc;
  os << ": " << message;
  return text;
}

cf::AssertOp mask::createComparingAssert(ImplicitLocOpBuilder &b,
                                         arith::CmpIPredicate predicate,
                                         Value lhs, Value rhs,
                                         const Twine &message) {
  auto op =
      cf::AssertOp::create(b, arith::CmpIOp::create(b, predicate, lhs, rhs),
                           withPlace(b.getLoc(), message));
  op->setAttr(kShowsOperandsAttr, b.getUnitAttr());
  return op;
}

SmallVector<Value, 2> mask::getShownOperands(cf::AssertOp op) {
  auto compare = op.getArg().getDefiningOp<arith::CmpIOp>();
  if (!op->hasAttr(kShowsOperandsAttr) || !compare ||
      !compare.getLhs().getType().isIndex())
    return {};
  // The canonicalizer moves a constant to the right, and mirrors `sge`.
  if (compare.getPredicate() == arith::CmpIPredicate::sle)
    return {compare.getRhs(), compare.getLhs()};
  return compare->getOperands();
}

void mask::keepShownOperands(arith::CmpIOp compare) {
  for (Operation *user : compare->getUsers()) {
    auto op = dyn_cast<cf::AssertOp>(user);
    auto values = getConstantIntValues(
        getAsOpFoldResult(op ? getShownOperands(op) : SmallVector<Value, 2>()));
    if (values && !values->empty())
      op.setMsg(llvm::formatv("{0}, but got {1} and {2}", op.getMsg(),
                              values->front(), values->back())
                    .str());
  }
}
