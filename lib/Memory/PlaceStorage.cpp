// Expects static allocas wherever they were needed, and leaves them at the
// start of their function, so that no loop grows the stack.
//
// Storage that is allocated in the body of an scf.for or of a parallel loop
// ends with the iteration, so sequential iterations can share it. Other loops
// do not end it, and there it moves only if no iteration passes it on.

#include "Mask/IR/MaskOps.h"

#include "Analysis/Escapes.h"
#include "Analysis/Recursion.h"
#include "Mask/Transforms/Passes.h"
#include "Support/Grids.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "Temporaries.h"
#include "Workspace.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

namespace mlir::mask {
#define GEN_PASS_DEF_PLACESTORAGEPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

/// The region, such as a function or a team of threads, at whose start `op` can
/// allocate. Null if there is none.
static Region *findScope(Operation *op) {
  for (; Operation *parent = op->getParentOp(); op = parent) {
    auto grid = dyn_cast<scf::ForallOp>(parent);
    if (parent->hasTrait<OpTrait::AutomaticAllocationScope>() &&
        !isa<scf::ForOp, scf::ParallelOp, affine::AffineForOp,
             memref::AllocaScopeOp>(parent) &&
        !(grid && grid.getNumResults() == 0))
      return op->getParentRegion();
    if (parent->hasTrait<OpTrait::IsIsolatedFromAbove>())
      break;
  }
  return nullptr;
}

/// Lets the iterations of the loops between `op` and `scope` share storage.
static void serializeAround(Operation *op, Region &scope) {
  for (Operation *loop = op->getParentOp(); loop != scope.getParentOp();)
    makeSequential(std::exchange(loop, loop->getParentOp()));
}

static void moveToHeap(RewriterBase &rewriter, memref::AllocaOp alloca) {
  rewriter.setInsertionPoint(alloca);
  auto heap = rewriter.replaceOpWithNewOp<memref::AllocOp>(
      alloca, alloca.getType(), alloca.getAlignmentAttr());
  for (Block &block : *heap->getParentRegion()) {
    if (block.getNumSuccessors() > 0)
      continue;
    rewriter.setInsertionPoint(block.getTerminator());
    memref::DeallocOp::create(rewriter, heap.getLoc(), heap);
  }
}

/// For an alloca, the innermost region that holds all its uses and is in no
/// loop. Heap storage goes there, so that a branch not taken allocates nothing.
using Homes = DenseMap<Operation *, Region *>;

static Region *findHome(Operation *op, Region &scope) {
  Region *home = op->getParentRegion();
  for (Region *region = home; region != &scope;
       region = region->getParentRegion())
    if (!isa<scf::IfOp>(region->getParentOp()))
      home = region->getParentRegion();
  return home;
}

/// Lets an alloca take over from one of its type whose block has ended, as the
/// versions of one loop do. `allocas` is in program order.
static Homes shareSlots(SmallVector<memref::AllocaOp> &allocas, Region &scope,
                        const EscapeAnalysis &escapes) {
  Homes homes;
  struct Slot {
    memref::AllocaOp owner;
    Region *busyIn;
  };
  DenseMap<std::pair<Type, Attribute>, SmallVector<Slot>> slots;
  SmallVector<std::pair<memref::AllocaOp, memref::AllocaOp>> merges;
  llvm::erase_if(allocas, [&](memref::AllocaOp alloca) {
    if (!alloca->getParentRegion()->hasOneBlock() ||
        escapes.leavesBlock(alloca) || escapes.isCaptured(alloca) ||
        escapes.isPassedToCall(alloca))
      return false;
    homes[alloca] = findHome(alloca, scope);
    Region *region = alloca->getParentRegion();
    SmallVector<Slot> &alike =
        slots[{alloca.getType(), alloca.getAlignmentAttr()}];
    Slot *free = llvm::find_if(
        alike, [&](Slot slot) { return !slot.busyIn->isAncestor(region); });
    if (free == alike.end()) {
      alike.push_back({alloca, region});
      return false;
    }
    free->busyIn = region;
    merges.emplace_back(alloca, free->owner);
    return true;
  });
  for (auto [alloca, owner] : merges) {
    Region *&home = homes[owner];
    while (!home->isAncestor(homes.at(alloca)))
      home = home->getParentRegion();
    alloca->replaceAllUsesWith(owner);
    alloca->erase();
  }
  return homes;
}

/// Returns how many bytes it has left on the stack, at most `stackBytes`.
static uint64_t place(Region &scope, const EscapeAnalysis &escapes,
                      SmallVector<memref::AllocaOp> allocas,
                      uint64_t stackBytes) {
  IRRewriter rewriter(scope.getContext());
  for (memref::AllocaOp alloca : allocas)
    serializeAround(alloca, scope);
  Homes homes = shareSlots(allocas, scope, escapes);
  for (memref::AllocaOp alloca : llvm::reverse(allocas))
    rewriter.moveOpBefore(alloca, &scope.front(), scope.front().begin());

  DataLayout layout = DataLayout::closest(scope.getParentOp());
  auto getBytes = [&](memref::AllocaOp alloca) {
    MemRefType type = alloca.getType();
    return llvm::SaturatingMultiply<uint64_t>(
        type.getNumElements(), layout.getTypeSize(type.getElementType()));
  };
  llvm::sort(allocas, [&](memref::AllocaOp a, memref::AllocaOp b) {
    return getBytes(a) == getBytes(b) ? a->isBeforeInBlock(b)
                                      : getBytes(a) < getBytes(b);
  });
  uint64_t taken = 0;
  for (memref::AllocaOp alloca : allocas) {
    if (getBytes(alloca) <= stackBytes - taken) {
      taken += getBytes(alloca);
      continue;
    }
    Block &home = homes.lookup_or(alloca, &scope)->front();
    if (&home != alloca->getBlock())
      rewriter.moveOpBefore(alloca, &home.front());
    moveToHeap(rewriter, alloca);
  }
  return taken;
}

/// Inlines `scope` if it has no storage left to end. Upstream cannot lower one
/// that yields an index or a memref, as one that yielded a tile does.
static void inlineIfUnused(memref::AllocaScopeOp scope) {
  auto find = [](Operation *op) {
    return isa<AllocTileOp, memref::AllocaOp, LLVM::AllocaOp>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  if (scope->walk(find).wasInterrupted())
    return;
  IRRewriter rewriter(scope);
  Block &body = scope.getBodyRegion().front();
  Operation *yield = body.getTerminator();
  rewriter.inlineBlockBefore(&body, scope);
  rewriter.replaceOp(scope, yield->getOperands());
  rewriter.eraseOp(yield);
}

/// Moves `alloca` to the start of the function or parallel loop that it is in.
static void hoist(memref::AllocaOp alloca) {
  Operation *outermost = alloca;
  while (isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp,
             scf::ExecuteRegionOp, affine::AffineForOp, memref::AllocaScopeOp>(
      outermost->getParentOp())) {
    outermost = outermost->getParentOp();
    outermost->removeDiscardableAttr(kIndependentAttr);
  }
  Block &entry = outermost->getParentRegion()->front();
  alloca->moveBefore(&entry, entry.begin());
}

namespace {
struct PlaceStorage : mask::impl::PlaceStoragePassBase<PlaceStorage> {
  using Base::Base;

  void runOnOperation() override {
    if (!hoistOnly) {
      eraseUnreadStorage(getOperation());
      freeTemporariesEarly(getOperation());
    }
    DenseMap<Region *, SmallVector<memref::AllocaOp>> scopes;
    EscapeAnalysis escapes(getOperation());
    getOperation()->walk([&](memref::AllocaOp alloca) {
      Region *scope = findScope(alloca);
      Type element = alloca.getType().getElementType();
      auto vector = dyn_cast<VectorType>(element);
      bool hasSize = element.isIntOrIndexOrFloat() ||
                     isa<ComplexType>(element) ||
                     (vector && !vector.isScalable());
      if (scope && alloca->getNumOperands() == 0 && hasSize &&
          !escapes.isCarried(alloca))
        scopes[scope].push_back(alloca);
    });

    if (hoistOnly) {
      for (const auto &scope : scopes)
        llvm::for_each(llvm::reverse(scope.second), hoist);
      return getOperation()->walk(inlineIfUnused);
    }

    // A team's first thread, like a callee, goes on with the caller's stack.
    // The innermost choose first, since they may run many times.
    DenseSet<Operation *> recursive = findRecursiveFunctions(getOperation());
    DenseMap<Operation *, uint64_t> depths;
    visitCalleesFirst(getOperation(), [&](Operation *function,
                                          ArrayRef<Operation *> callees) {
      uint64_t deepestCall = 0;
      for (Operation *callee : callees)
        deepestCall = std::max(deepestCall, depths.lookup(callee));
      SmallVector<Region *> regions;
      function->walk([&](Region *region) {
        if (scopes.contains(region))
          regions.push_back(region);
      });
      depths[function] = deepestCall;
      for (Region *scope : regions) {
        Operation *owner = scope->getParentOp();
        uint64_t depth = std::max(deepestCall, depths.lookup(owner));
        uint64_t room = stackBytes - depth;
        if (recursive.contains(function))
          room = std::min(room, kRecursiveStackBytes);
        depth += place(*scope, escapes, scopes.at(scope), room);
        scopes.erase(scope);
        for (; function->isAncestor(owner); owner = owner->getParentOp())
          depths[owner] = std::max(depths[owner], depth);
      }
    });
    getOperation()->walk(inlineIfUnused);
    shareWorkspaces(llvm::to_vector_of<Operation *>(
                        collectOps<memref::AllocOp>(getOperation())),
                    serializeAround);
  }
};
} // namespace
