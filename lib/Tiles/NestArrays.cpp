#include "NestArrays.h"
#include "Dialects.h"
#include "Strides.h"

#include "Support/Grids.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

bool tiles::isAccess(Operation *op) {
  return isa<LoadOp, StoreOp, memref::LoadOp, memref::StoreOp>(op);
}

bool tiles::isStore(Operation *op) { return isa<StoreOp, memref::StoreOp>(op); }

static SmallVector<Value> getCounters(Operation *loop) {
  return *cast<LoopLikeOpInterface>(loop).getLoopInductionVars();
}

int64_t tiles::findAxis(ArrayRef<Axis> axes, Value counter) {
  const Axis *axis = llvm::find_if(
      axes, [&](const Axis &each) { return each.counter == counter; });
  return axis == axes.end() ? -1 : axis - axes.begin();
}

NestArrays::NestArrays(Operation *nest)
    : nest(nest), h(nest->getParentOfType<FunctionOpInterface>()),
      analysis(h, nest), b(nest->getLoc(), nest->getContext()) {
  merged.function =
      func::FuncOp::create(nest->getLoc(), "merged", b.getFunctionType({}, {}));
  b.setInsertionPointToStart(merged.function->addEntryBlock());
}

bool NestArrays::findSweeps() {
  return !nest->walk<WalkOrder::PreOrder>([&](Operation *op) {
                if (op->hasAttr(kStrategyAttr))
                  return WalkResult::interrupt();
                auto loop = dyn_cast<scf::ForOp>(op);
                if (loop ? !loop.getUnsignedCmp()
                         : isGrid(op) && op->getNumResults() == 0)
                  return WalkResult::advance();
                if (isMemoryEffectFree(op) ||
                    op->hasTrait<OpTrait::IsTerminator>())
                  return WalkResult::skip();
                std::optional<Sweep> sweep =
                    isAccess(op) ? analysis.find(op) : std::nullopt;
                if (!sweep)
                  return WalkResult::interrupt();
                sweeps[op] = *sweep;
                return WalkResult::advance();
              })
              .wasInterrupted();
}

bool NestArrays::areTripsIndependent() {
  auto getCapacity = [](Operation *op, const Axis &axis) {
    return axis.dim < 0
               ? 1
               : cast<AccessOpInterface>(op).getTileType().getShape()[axis.dim];
  };
  for (auto &[store, written] : sweeps)
    for (auto &[op, other] : sweeps) {
      if (!isStore(store) || written.memref != other.memref)
        continue;
      if (!written.hasSameElements(other))
        return false;
      for (Operation *loop = store->getParentOp(); nest->isAncestor(loop);
           loop = loop->getParentOp())
        for (Value counter : getCounters(loop)) {
          int64_t k = findAxis(written.axes, counter);
          if (k < 0 ||
              (loop->isAncestor(op) && (k != findAxis(other.axes, counter) ||
                                        getCapacity(store, written.axes[k]) !=
                                            getCapacity(op, other.axes[k]))))
            return false;
        }
      for (auto [own, theirs] : llvm::zip(written.axes, other.axes))
        requireEqual(own.length, theirs.length);
    }
  return true;
}

Value NestArrays::import(Value value) {
  Value &inside = imported[value];
  if (inside)
    return inside;
  if (matchPattern(value, m_Constant()))
    return inside = b.clone(*value.getDefiningOp())->getResult(0);
  merged.arguments.push_back(value);
  return inside = b.getBlock()->addArgument(value.getType(), value.getLoc());
}

Indices NestArrays::import(ArrayRef<Value> values) {
  return llvm::map_to_vector(values, [&](Value v) { return import(v); });
}

Indices NestArrays::getLengths(ArrayRef<Axis> axes) {
  return llvm::map_to_vector(
      axes, [&](const Axis &axis) { return import(axis.length); });
}

Array NestArrays::getArray(Operation *access) {
  const Sweep &sweep = sweeps.find(access)->second;
  Value memref = import(sweep.memref);
  Indices lengths = getLengths(sweep.axes);
  Value view;
  if (sweep.offset)
    view = reinterpret(b, memref, import(sweep.offset), lengths,
                       import(sweep.strides));
  else if (!lengths.empty())
    view = b.subview(memref, import(sweep.starts), lengths, sweep.dims);
  return {view, sweep.axes, access};
}

Array NestArrays::stage(Value value, const SmallVector<Axis> &axes) {
  merged.staged.insert(merged.arguments.size());
  merged.arguments.push_back(value);
  Value storage = b.getBlock()->addArgument(
      MemRefType::get(getShapeOf(value.getType()),
                      getElementTypeOf(value.getType())),
      value.getLoc());
  return {b.subview(storage, b.zeros(axes.size()), getLengths(axes)), axes};
}

void NestArrays::requireEqual(Value lhs, Value rhs) {
  analysis.requireEqual(lhs, rhs);
  equalLengths.unionSets(lhs, rhs);
}

/// Fusion must see which lengths are equal, so they become one argument.
void NestArrays::shareLengths() {
  DenseMap<Value, Value> shared;
  for (auto [outside, inside] :
       llvm::zip(merged.arguments, b.getBlock()->getArguments()))
    if (equalLengths.contains(outside))
      if (auto [first, isNew] =
              shared.try_emplace(equalLengths.getLeaderValue(outside), inside);
          !isNew)
        inside.replaceAllUsesWith(first->second);
}

MergedNest NestArrays::finish() {
  func::ReturnOp::create(b);
  shareLengths();
  merged.function->setType(
      b.getFunctionType(b.getBlock()->getArgumentTypes(), {}));
  merged.condition = analysis.getCondition();
  return std::move(merged);
}
