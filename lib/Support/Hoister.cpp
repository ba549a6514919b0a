#include "Hoister.h"

#include "IR/Traps.h"
#include "Mask/Analysis/IndexRange.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::mask;

/// Both dominate some use, so one of them dominates the other.
bool Hoister::isLater(Value lhs, Value rhs) const {
  if (lhs.getParentBlock() != rhs.getParentBlock())
    return dominance.dominates(rhs.getParentBlock(), lhs.getParentBlock());
  Operation *left = lhs.getDefiningOp();
  Operation *right = rhs.getDefiningOp();
  return left && (!right || right->isBeforeInBlock(left));
}

static LogicalResult fold(Operation *op,
                          SmallVectorImpl<OpFoldResult> &folded) {
  if (isa<arith::ConstantOp>(op) || op->getNumResults() != 1)
    return failure();
  // A fold in place, such as that of `1 * x` to `x * 1`, prepares the next one.
  LogicalResult result = success();
  while (succeeded(result) && folded.empty())
    result = op->fold(folded);
  return result;
}

Value Hoister::place(Operation *op) {
  if (SmallVector<OpFoldResult> folded; succeeded(fold(op, folded))) {
    auto number = dyn_cast<Attribute>(folded[0]);
    if (!number || isa<IntegerAttr, FloatAttr>(number)) {
      op->erase();
      return number ? constant(cast<TypedAttr>(number))
                    : hoist(cast<Value>(folded[0]));
    }
  }

  SmallVector<const void *> key{
      op->getName().getAsOpaquePointer(),
      op->getAttrDictionary().getAsOpaquePointer(),
      op->getResult(0).getType().getAsOpaquePointer()};
  Value last;
  for (Value operand : op->getOperands()) {
    key.push_back(operand.getAsOpaquePointer());
    if (!last || isLater(operand, last))
      last = operand;
  }
  auto [entry, isNew] = known.try_emplace(key, op->getResult(0));
  if (!isNew) {
    op->erase();
    return entry->second;
  }
  auto b = OpBuilder::atBlockBegin(&function.front());
  if (last)
    b.setInsertionPointAfterValue(last);
  b.insert(op);
  return hoisted[entry->second] = entry->second;
}

Value Hoister::hoist(Value value, int depth) {
  if (Value done = hoisted.lookup(value))
    return done;
  Operation *op = value.getDefiningOp();
  if (!op || depth == 0 || op->getNumResults() != 1 ||
      !value.getType().isSignlessIntOrIndex() || mayTrap(op) ||
      !(isa_and_present<arith::ArithDialect>(op->getDialect()) ||
        isa<memref::DimOp>(op)))
    return hoisted[value] = value;
  Operation *copy = op->clone();
  for (OpOperand &operand : copy->getOpOperands())
    operand.set(hoist(operand.get(), depth - 1));
  // A fold may lead back to the value itself.
  hoisted[value] = value;
  Value result = place(copy);
  return hoisted[value] = result;
}

Value Hoister::hoist(Value value) { return hoist(value, kDeepestIndex); }

Value Hoister::get(OpFoldResult given) {
  std::optional<int64_t> number = getConstantIntValue(given);
  return number ? index(*number) : hoist(cast<Value>(given));
}

Value Hoister::constant(TypedAttr value) {
  return make<arith::ConstantOp>(value);
}

Value Hoister::index(int64_t value) {
  return make<arith::ConstantIndexOp>(value);
}

Value Hoister::boolean(bool value) {
  return constant(BoolAttr::get(function.getContext(), value));
}

Value Hoister::min(Value lhs, Value rhs) {
  if (matchPattern(isAtMost(lhs, rhs), m_One()))
    return lhs;
  if (matchPattern(isAtMost(rhs, lhs), m_One()))
    return rhs;
  return make<arith::MinSIOp>(lhs, rhs);
}

Value Hoister::isAtMost(Value lhs, Value rhs) {
  IndexRange left = getIndexRange(lhs);
  IndexRange right = getIndexRange(rhs);
  if (left.max <= right.min || left.min > right.max)
    return boolean(left.max <= right.min);
  return make<arith::CmpIOp>(arith::CmpIPredicate::sle, lhs, rhs);
}

Value Hoister::toIndex(Value value) {
  value = hoist(value);
  Type type = IndexType::get(value.getContext());
  if (value.getType() == type)
    return value;
  // Upstream would fold a cast there and back, although it drops bits.
  if (auto narrowed = value.getDefiningOp<arith::IndexCastOp>();
      narrowed && value.getType().getIntOrFloatBitWidth() < 64)
    value = make<arith::TruncIOp>(
        value.getType(),
        make<arith::IndexCastOp>(IntegerType::get(value.getContext(), 64),
                                 narrowed.getIn()));
  return make<arith::IndexCastOp>(type, value);
}

Value Hoister::dim(Value memref, int64_t dim) {
  return make<memref::DimOp>(memref, index(dim));
}

SmallVector<FunctionOpInterface> mask::prepareFunctions(Operation *root) {
  IRRewriter rewriter(root->getContext());
  (void)eraseUnreachableBlocks(rewriter, root->getRegions());
  SmallVector<FunctionOpInterface> functions;
  root->walk([&](FunctionOpInterface function) {
    if (!function.isExternal())
      functions.push_back(function);
  });
  return functions;
}

SmallVector<Operation *> mask::getOwnOps(FunctionOpInterface function) {
  SmallVector<Operation *> ops;
  function.getFunctionBody()
      .walk<WalkOrder::PreOrder, ForwardDominanceIterator<>>(
          [&](Operation *op) {
            if (op->hasTrait<OpTrait::IsIsolatedFromAbove>())
              return WalkResult::skip();
            ops.push_back(op);
            return WalkResult::advance();
          });
  return ops;
}
