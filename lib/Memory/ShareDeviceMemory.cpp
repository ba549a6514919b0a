// Expects host code whose kernels are formed. Leaves it with one allocation for
// the temporaries of each block. All work is queued in order, so a kernel may
// take over the place of what an earlier one has read.

#include "Mask/Transforms/Passes.h"
#include "Support/Launch.h"
#include "Support/TensorOps.h"
#include "Temporaries.h"
#include "Workspace.h"

namespace mlir::mask {
#define GEN_PASS_DEF_SHAREDEVICEMEMORYPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

/// The arm of a branch in the block of `alloc` that has all of `users`, if the
/// memory cannot leave it. A branch with one arm only skips an empty grid.
static Block *findOnlyArm(Operation *alloc, ArrayRef<Operation *> users) {
  auto branch = dyn_cast_or_null<scf::IfOp>(
      alloc->getBlock()->findAncestorOpInBlock(*users[0]));
  if (!branch || branch.getNumResults() > 0 || !branch.elseBlock())
    return nullptr;
  for (Region &arm : branch->getRegions())
    if (llvm::all_of(users, [&](Operation *user) {
          return arm.isAncestor(user->getParentRegion());
        }))
      return &arm.front();
  return nullptr;
}

/// Returns false if nothing needs `alloc`, which is then erased.
static bool shortenLife(Operation *alloc, Operation *dealloc) {
  auto users = llvm::to_vector(alloc->getUsers());
  llvm::erase(users, dealloc);
  if (users.empty()) {
    dealloc->erase();
    alloc->erase();
    return false;
  }
  while (Block *arm = findOnlyArm(alloc, users)) {
    alloc->moveBefore(&arm->front());
    dealloc->moveBefore(arm->getTerminator());
  }
  return true;
}

namespace {
struct ShareDeviceMemory
    : mask::impl::ShareDeviceMemoryPassBase<ShareDeviceMemory> {
  void runOnOperation() override {
    DenseSet<Operation *> kept;
    for (auto alloc : collectOps<gpu::AllocOp>(getOperation())) {
      Operation *dealloc = findDeallocInBlock(alloc);
      if (isa_and_present<gpu::DeallocOp>(dealloc) && !alloc.getAsyncToken() &&
          dealloc->getNumOperands() == 1 && dealloc->getNumResults() == 0 &&
          !alloc.getHostShared() && !alloc->hasAttr(kConstantCopyAttr) &&
          shortenLife(alloc, dealloc))
        kept.insert(alloc);
    }
    freeTemporariesEarly(getOperation());
    auto allocs = llvm::to_vector_of<Operation *>(
        collectOps<gpu::AllocOp>(getOperation()));
    llvm::erase_if(allocs, [&](Operation *op) { return !kept.contains(op); });
    // The host runs the iterations of any loop one after the other.
    shareWorkspaces(allocs, [](Operation *, Region &) { return success(); });
  }
};
} // namespace
