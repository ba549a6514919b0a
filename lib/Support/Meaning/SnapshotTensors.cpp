// Expects any IR. Leaves no `bufferization.to_tensor` without `restrict`, which
// upstream's bufferization refuses. Each use of such a tensor gets a copy of
// what the memref holds by then: torch-mlir makes the tensor of a scan first,
// and only then fills its buffer.

#include "Mask/Transforms/Passes.h"
#include "Support/TensorOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_SNAPSHOTTENSORSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using bufferization::ToTensorOp;

/// The uses of `memory` and of its views, other than to make a view.
static SmallVector<OpOperand *> findAccesses(Value memory) {
  SmallVector<OpOperand *> accesses;
  SmallVector<Value> views{memory};
  while (!views.empty()) {
    for (OpOperand &use : views.pop_back_val().getUses()) {
      auto view = dyn_cast<ViewLikeOpInterface>(use.getOwner());
      if (view && isa<memref::MemRefDialect>(view->getDialect()))
        views.push_back(view.getViewDest());
      else
        accesses.push_back(&use);
    }
  }
  return accesses;
}

namespace {
/// Replaces one op by copies. Uses with no write between them share one.
class Snapshots {
public:
  explicit Snapshots(ToTensorOp op) : op(op) {
    Value root = memref::skipViewLikeOps(cast<MemrefValue>(op.getBuffer()));
    for (OpOperand *access : findAccesses(root)) {
      Operation *user = access->getOwner();
      auto effects = dyn_cast<MemoryEffectOpInterface>(user);
      if (isa<memref::DeallocOp>(user))
        deallocs.push_back(user);
      else if (!effects ||
               effects.getEffectOnValue<MemoryEffects::Write>(access->get()))
        for (; user; user = user->getParentOp())
          writers.insert(user);
    }
  }

  void replace() {
    llvm::MapVector<Block *, SmallVector<std::pair<Operation *, OpOperand *>>>
        blocks;
    for (OpOperand &use : op->getUses()) {
      Operation *place = findPlace(use.getOwner());
      blocks[place->getBlock()].emplace_back(place, &use);
    }
    for (auto &uses : llvm::make_second_range(blocks)) {
      llvm::sort(uses, [](const auto &lhs, const auto &rhs) {
        return lhs.first->isBeforeInBlock(rhs.first);
      });
      Value copy;
      Operation *seen = uses.front().first;
      for (auto [place, use] : uses) {
        for (; seen != place; seen = seen->getNextNode())
          if (writers.contains(seen))
            copy = nullptr;
        if (!copy)
          copy = createCopy(place);
        use->set(copy);
      }
    }
    op.erase();
  }

private:
  /// Outside all loops and branches that leave the memref as it is.
  Operation *findPlace(Operation *user) const {
    while (!user->getParentOp()->isAncestor(op) &&
           !writers.contains(user->getParentOp()))
      user = user->getParentOp();
    for (Operation *dealloc : deallocs)
      if (dealloc->getBlock() == user->getBlock() &&
          dealloc->isBeforeInBlock(user))
        return dealloc;
    return user;
  }

  Value createCopy(Operation *place) {
    ImplicitLocOpBuilder b(op.getLoc(), place);
    auto type = cast<RankedTensorType>(op.getType());
    // Only the copy reads it, at once, so no other tensor can interfere.
    Value view = ToTensorOp::create(b, type, op.getBuffer(), /*restrict=*/true);
    return bufferization::AllocTensorOp::create(b, type, ValueRange(), view);
  }

  ToTensorOp op;
  /// With the ops around them.
  DenseSet<Operation *> writers;
  SmallVector<Operation *> deallocs;
};
} // namespace

/// Whether nothing frees `alloc`, and nothing can reach it after its block.
static bool isLeftBehind(memref::AllocOp alloc) {
  auto isCopy = [](Operation *user) {
    auto copy = dyn_cast<bufferization::AllocTensorOp>(user);
    return copy && copy.getCopy();
  };
  return llvm::all_of(findAccesses(alloc), [&](OpOperand *access) {
    Operation *user = access->getOwner();
    if (!alloc->getBlock()->findAncestorOpInBlock(*user))
      return false;
    if (auto store = dyn_cast<memref::StoreOp>(user))
      return store.getValue() != access->get();
    if (isa<ToTensorOp>(user))
      return llvm::all_of(user->getUsers(), isCopy);
    return isa<linalg::LinalgOp, memref::LoadOp, memref::CopyOp, memref::DimOp>(
        user);
  });
}

namespace {
struct SnapshotTensors : mask::impl::SnapshotTensorsPassBase<SnapshotTensors> {
  void runOnOperation() override {
    SetVector<Operation *> functions;
    for (auto op : collectOps<ToTensorOp>(getOperation())) {
      auto function = op->getParentOfType<FunctionOpInterface>();
      if (op.getRestrict() || !isa<RankedTensorType>(op.getType()) || !function)
        continue;
      functions.insert(function);
      Snapshots(op).replace();
    }
    // A front end that bufferizes one op by itself leaves the freeing to a
    // later pass, of its scratch too.
    for (Operation *function : functions) {
      for (auto alloc : collectOps<memref::AllocOp>(function)) {
        if (!alloc->getBlock()->mightHaveTerminator() || !isLeftBehind(alloc))
          continue;
        OpBuilder b(alloc->getBlock()->getTerminator());
        memref::DeallocOp::create(b, alloc.getLoc(), alloc);
      }
    }
  }
};
} // namespace
