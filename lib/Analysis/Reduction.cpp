#include "Reduction.h"

#include "Mask/IR/Combiners.h"
#include "Mask/IR/MaskOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::mask;

void mask::allowContraction(Value value) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_nonnull<arith::AddFOp, arith::MulFOp>(op))
    return;
  auto flagged = cast<arith::ArithFastMathInterface>(op);
  op->setAttr(flagged.getFastMathAttrName(),
              arith::FastMathFlagsAttr::get(
                  op->getContext(), flagged.getFastMathFlagsAttr().getValue() |
                                        arith::FastMathFlags::contract));
}

static void dropOverflowFlags(Operation *op) {
  if (auto wrapping = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(wrapping.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(
                    op->getContext(), arith::IntegerOverflowFlags::none));
}

void mask::allowWrapping(Region &region) { region.walk(dropOverflowFlags); }

Value Reduction::combine(OpBuilder &builder, Value otherInput,
                         Value otherAccumulator) const {
  IRMapping mapping;
  mapping.map(input, otherInput);
  mapping.map(accumulator, otherAccumulator);
  Operation *last = nullptr;
  for (Operation *op : ops)
    last = builder.clone(*op, mapping);
  dropOverflowFlags(last);
  if (isa<arith::AddFOp>(last))
    allowContraction(last->getResult(0));
  return last->getResult(0);
}

/// Matches `select(input > accumulator, input, accumulator)`, or the same with
/// `<`. It skips a NaN input and keeps a NaN accumulator, in any order.
static std::optional<Reduction> matchSelect(BlockArgument accumulator,
                                            Value next) {
  auto select = next.getDefiningOp<arith::SelectOp>();
  if (!select || !select->hasOneUse() || !accumulator.hasNUses(2) ||
      select.getFalseValue() != accumulator)
    return std::nullopt;
  auto compare = select.getCondition().getDefiningOp<arith::CmpFOp>();
  if (!compare || !compare->hasOneUse() ||
      compare.getFastmath() != arith::FastMathFlags::none ||
      compare.getLhs() != select.getTrueValue() ||
      compare.getRhs() != accumulator)
    return std::nullopt;
  bool isMax = compare.getPredicate() == arith::CmpFPredicate::OGT;
  auto type = cast<FloatType>(next.getType());
  if ((!isMax && compare.getPredicate() != arith::CmpFPredicate::OLT) ||
      !APFloat::semanticsHasInf(type.getFloatSemantics()))
    return std::nullopt;
  return Reduction{
      compare.getLhs(),
      accumulator,
      {compare, select},
      FloatAttr::get(type, APFloat::getInf(type.getFloatSemantics(), isMax)),
      /*idempotent=*/true};
}

std::optional<Reduction> mask::matchReduction(BlockArgument accumulator,
                                              unsigned result,
                                              bool associative) {
  Block &body = *accumulator.getOwner();
  Operation *op = matchCombiner(body, accumulator.getArgNumber(), result);
  std::optional<TypedAttr> neutral = op ? getNeutralValue(op) : std::nullopt;
  if (neutral) {
    Value input = op->getOperand(op->getOperand(0) == accumulator ? 1 : 0);
    return Reduction{input, accumulator, {op}, *neutral, isIdempotent(op)};
  }
  if (!associative)
    return std::nullopt;
  return matchSelect(accumulator, body.getTerminator()->getOperand(result));
}

SmallVector<Reduction> mask::matchReductions(Operation *reduce) {
  auto op = cast<ReduceOp>(reduce);
  if (!op.isReorderable())
    return {};
  SmallVector<Reduction> reductions;
  Block *body = op.getBody();
  unsigned count = op.getInputs().size();
  for (unsigned k : llvm::seq(count)) {
    std::optional<Reduction> reduction =
        matchReduction(body->getArgument(count + k), k, op.getAssociative());
    if (!reduction || reduction->input != body->getArgument(k))
      return {};
    reductions.push_back(*reduction);
  }
  return reductions;
}
