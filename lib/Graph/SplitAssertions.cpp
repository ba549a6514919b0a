// Expects linalg ops on tensors or memrefs. Takes each `cf.assert` out of a
// body that has no other effect, and leaves before the op a reduction of its
// condition and one assertion of the total. Both ops can then run in vectors.
//
// The checks keep their order, since an assertion often guards a load that the
// next one depends on.

#include "Mask/Transforms/Passes.h"
#include "Support/TensorOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_SPLITASSERTIONSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

namespace {
/// What one assertion depends on.
class Check {
public:
  Check(linalg::GenericOp op, cf::AssertOp assertion);

  /// False if the condition depends on what an earlier iteration has written.
  bool canRunFirst() const;
  /// Emits the check before the op, and erases the assertion.
  void emit();

private:
  void need(Value value);
  /// Copies what is needed of `block`. Returns the condition, which is true on
  /// a path that passes the assertion by.
  Value copyCondition(ImplicitLocOpBuilder &b, Block &block,
                      IRMapping &mapping) const;
  Value reduceCondition(ImplicitLocOpBuilder &b, ArrayRef<Value> sizes) const;

  mutable linalg::GenericOp op;
  mutable cf::AssertOp assertion;
  DenseSet<Operation *> needed;
  SetVector<OpOperand *> operands;
  /// The loops along which the condition may change.
  llvm::SmallBitVector loops;
};
} // namespace

Check::Check(linalg::GenericOp op, cf::AssertOp assertion)
    : op(op), assertion(assertion), loops(op.getNumLoops()) {
  need(assertion.getArg());
  for (Operation *outer = assertion->getParentOp(); outer != op;
       outer = outer->getParentOp())
    need(cast<scf::IfOp>(outer).getCondition());
  for (OpOperand *operand : operands)
    for (unsigned loop : llvm::seq(op.getNumLoops()))
      if (op.getMatchingIndexingMap(operand).isFunctionOfDim(loop))
        loops.set(loop);
}

void Check::need(Value value) {
  SmallVector<Value> pending{value};
  while (!pending.empty()) {
    value = pending.pop_back_val();
    Operation *source = value.getDefiningOp();
    if (!source && value.getParentBlock() == op.getBlock())
      operands.insert(op.getMatchingOpOperand(cast<BlockArgument>(value)));
    if (!source || !op->isAncestor(source) || !needed.insert(source).second)
      continue;
    llvm::append_range(pending, source->getOperands());
    visitUsedValuesDefinedAbove(source->getRegions(), [&](OpOperand *use) {
      pending.push_back(use->get());
    });
    source->walk([&](linalg::IndexOp index) { loops.set(index.getDim()); });
  }
}

bool Check::canRunFirst() const {
  return llvm::all_of(operands, [&](OpOperand *operand) {
    return op.isDpsInput(operand) || writesEachElementOnce(op, *operand);
  });
}

Value Check::copyCondition(ImplicitLocOpBuilder &b, Block &block,
                           IRMapping &mapping) const {
  Operation *last = block.findAncestorOpInBlock(*assertion);
  if (!last)
    return arith::ConstantIntOp::create(b, 1, 1);
  for (Operation &each : llvm::make_range(block.begin(), last->getIterator()))
    if (needed.contains(&each))
      b.clone(each, mapping);
  if (last == assertion)
    return mapping.lookupOrDefault(assertion.getArg());

  auto branch = cast<scf::IfOp>(last);
  auto copy = scf::IfOp::create(b, b.getI1Type(),
                                mapping.lookupOrDefault(branch.getCondition()),
                                /*withElseRegion=*/true);
  OpBuilder::InsertionGuard restore(b);
  for (auto [from, to] : llvm::zip(branch->getRegions(), copy->getRegions())) {
    b.setInsertionPointToEnd(&to.front());
    scf::YieldOp::create(b, from.empty()
                                ? arith::ConstantIntOp::create(b, 1, 1)
                                : copyCondition(b, from.front(), mapping));
  }
  return copy.getResult(0);
}

/// An input that only gives a loop its size.
static Value createRuler(ImplicitLocOpBuilder &b, Value size, Value cell) {
  if (!cell)
    return tensor::EmptyOp::create(b, getAsOpFoldResult(size), b.getI1Type());
  auto type = MemRefType::get(
      ShapedType::kDynamic, b.getI1Type(),
      b.getAttr<StridedLayoutAttr>(0, ArrayRef<int64_t>(int64_t{0})));
  OpFoldResult zero = b.getIndexAttr(0);
  return memref::ReinterpretCastOp::create(b, type, cell, zero,
                                           OpFoldResult(size), zero);
}

Value Check::reduceCondition(ImplicitLocOpBuilder &b,
                             ArrayRef<Value> sizes) const {
  bool isOnTensors = op.hasPureTensorSemantics();
  Value yes = arith::ConstantIntOp::create(b, 1, 1), total;
  if (isOnTensors) {
    total = tensor::FromElementsOp::create(
        b, RankedTensorType::get({}, b.getI1Type()), yes);
  } else {
    total = memref::AllocOp::create(b, MemRefType::get({}, b.getI1Type()));
    memref::StoreOp::create(b, yes, total);
  }

  llvm::SmallBitVector dropped = ~loops;
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  for (OpOperand *operand : operands) {
    inputs.push_back(operand->get());
    maps.push_back(compressDims(op.getMatchingIndexingMap(operand), dropped));
  }
  unsigned depth = loops.count();
  SmallVector<unsigned> renumbered(loops.size());
  for (auto [position, loop] : llvm::enumerate(loops.set_bits())) {
    renumbered[loop] = position;
    AffineExpr index = b.getAffineDimExpr(position);
    if (llvm::any_of(maps, [&](AffineMap map) {
          return llvm::is_contained(map.getResults(), index);
        }))
      continue;
    inputs.push_back(
        createRuler(b, sizes[loop], isOnTensors ? nullptr : total));
    maps.push_back(AffineMap::get(depth, 0, index));
  }
  maps.push_back(AffineMap::get(depth, 0, b.getContext()));

  auto reduction = linalg::GenericOp::create(
      b, isOnTensors ? TypeRange(ValueRange(total)) : TypeRange(), inputs,
      total, maps, SmallVector(depth, utils::IteratorType::reduction),
      [&](OpBuilder &, Location, ValueRange elements) {
        IRMapping mapping;
        for (auto [operand, element] : llvm::zip(operands, elements))
          mapping.map(op.getMatchingBlockArgument(operand), element);
        Value holds = copyCondition(b, *op.getBlock(), mapping);
        linalg::YieldOp::create(
            b, Value(arith::AndIOp::create(b, elements.back(), holds)));
      });
  reduction.walk(
      [&](linalg::IndexOp index) { index.setDim(renumbered[index.getDim()]); });
  if (isOnTensors)
    return tensor::ExtractOp::create(b, reduction.getResult(0), ValueRange());
  Value result = memref::LoadOp::create(b, total);
  memref::DeallocOp::create(b, total);
  return result;
}

void Check::emit() {
  ImplicitLocOpBuilder b(assertion.getLoc(), op);
  SmallVector<Value> sizes;
  // An op with an empty loop runs nothing, and may not have what it would load.
  Value runs = arith::ConstantIntOp::create(b, 1, 1);
  for (auto [loop, range] : llvm::enumerate(
           cast<linalg::LinalgOp>(*op).createLoopRanges(b, b.getLoc()))) {
    sizes.push_back(getValueOrCreateConstantIndexOp(b, b.getLoc(), range.size));
    if (loops[loop])
      continue;
    Value isLong =
        b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sgt, sizes.back(),
                                      arith::ConstantIndexOp::create(b, 0));
    runs = b.createOrFold<arith::AndIOp>(isLong, runs);
  }
  if (!matchPattern(runs, m_One()))
    b.setInsertionPointToStart(scf::IfOp::create(b, runs).thenBlock());
  cf::AssertOp::create(b, reduceCondition(b, sizes), assertion.getMsg());
  assertion.erase();
}

/// Whether the body only reads memory that it does not write, and asserts.
static bool onlyAsserts(linalg::GenericOp op) {
  auto getRoot = [](Value memory) -> Value {
    auto memref = dyn_cast<MemrefValue>(memory);
    return memref ? Value(memref::skipViewLikeOps(memref)) : memory;
  };
  SmallVector<Value> written = llvm::map_to_vector(op.getDpsInits(), getRoot);
  auto visit = [&](Operation *inner) {
    auto load = dyn_cast<memref::LoadOp>(inner);
    bool isHarmless =
        load ? !llvm::is_contained(written, getRoot(load.getMemRef()))
             : isa<cf::AssertOp, scf::IfOp>(inner) ||
                   (inner->getNumRegions() == 0 && isMemoryEffectFree(inner));
    return isHarmless ? WalkResult::advance() : WalkResult::interrupt();
  };
  return (op.hasPureTensorSemantics() || op.hasPureBufferSemantics()) &&
         !op.getBlock()->walk(visit).wasInterrupted();
}

namespace {
struct SplitAssertions : mask::impl::SplitAssertionsPassBase<SplitAssertions> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    for (auto named : collectOps<linalg::LinalgOp>(getOperation())) {
      if (named->getParentOfType<linalg::LinalgOp>() ||
          collectOps<cf::AssertOp>(named).empty())
        continue;
      auto op = dyn_cast<linalg::GenericOp>(*named);
      if (!op)
        op = generalize(rewriter, named);
      if (!onlyAsserts(op))
        continue;
      for (cf::AssertOp assertion : collectOps<cf::AssertOp>(op)) {
        Check check(op, assertion);
        if (!check.canRunFirst())
          break;
        check.emit();
      }
    }
  }
};
} // namespace
