// Expects any IR. Leaves no `bufferization.to_tensor` without `restrict`, which
// upstream's bufferization refuses. Such a tensor is what its memref holds at
// that moment, whatever is written there later.

#include "Mask/Transforms/Passes.h"
#include "Support/TensorOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::mask {
#define GEN_PASS_DEF_SNAPSHOTTENSORSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using bufferization::ToTensorOp;

/// Whether nothing frees `alloc`, and nothing can reach it after its block. The
/// tensors among `copied` are no way to it.
static bool isLeftBehind(memref::AllocOp alloc,
                         const DenseSet<Operation *> &copied) {
  SetVector<Value> views;
  views.insert(alloc);
  for (size_t next = 0; next < views.size(); ++next) {
    for (Operation *user : views[next].getUsers()) {
      auto store = dyn_cast<memref::StoreOp>(user);
      if (!alloc->getBlock()->findAncestorOpInBlock(*user) ||
          (store && store.getValue() == views[next]))
        return false;
      if (auto view = dyn_cast<ViewLikeOpInterface>(user);
          view && isa<memref::MemRefDialect>(user->getDialect()))
        views.insert(view.getViewDest());
      else if (!copied.contains(user) &&
               !isa<linalg::LinalgOp, memref::LoadOp, memref::StoreOp,
                    memref::CopyOp, memref::DimOp>(user))
        return false;
    }
  }
  return true;
}

namespace {
struct SnapshotTensors : mask::impl::SnapshotTensorsPassBase<SnapshotTensors> {
  void runOnOperation() override {
    SmallVector<ToTensorOp> ops = collectOps<ToTensorOp>(getOperation());
    llvm::erase_if(ops, [](ToTensorOp op) {
      return op.getRestrict() || !isa<RankedTensorType>(op.getType());
    });
    if (ops.empty())
      return markAllAnalysesPreserved();

    // A front end that bufferizes one op by itself leaves the freeing to a
    // later pass. So its scratch is freed too, in each function that has such a
    // tensor.
    DenseSet<Operation *> copied(ops.begin(), ops.end());
    SetVector<Operation *> functions;
    for (ToTensorOp op : ops)
      if (auto function = op->getParentOfType<FunctionOpInterface>())
        functions.insert(function);
    for (Operation *function : functions) {
      for (auto alloc : collectOps<memref::AllocOp>(function)) {
        if (!alloc->getBlock()->mightHaveTerminator() ||
            !isLeftBehind(alloc, copied))
          continue;
        OpBuilder b(alloc->getBlock()->getTerminator());
        memref::DeallocOp::create(b, alloc.getLoc(), alloc);
      }
    }

    for (ToTensorOp op : ops) {
      // Only the copy reads it, at once, so no other tensor can interfere.
      op.setRestrict(true);
      op.setWritable(false);
      ImplicitLocOpBuilder b(op.getLoc(), op->getNextNode());
      auto copy = bufferization::AllocTensorOp::create(
          b, cast<RankedTensorType>(op.getType()), ValueRange(), op);
      op.getResult().replaceAllUsesExcept(copy, copy);
    }
  }
};
} // namespace
