// Expects functions on device memory, without buffers, and with their calls
// inlined. Leaves host code that touches neither tiles nor memory, apart from
// linalg ops. Kernels run one after the other, so cutting a block of ops into
// kernels keeps its meaning; a cut cannot cross a tile or a `memref.alloca`,
// which do not outlive their kernel.

#include "SinkTiles.h"
#include "Support/Launch.h"

#include "Mask/Transforms/Passes.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Remarks.h"

namespace mlir::mask {
#define GEN_PASS_DEF_FORMKERNELSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

static bool isMemory(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

static bool isGridLoop(Operation *op) {
  return isa<scf::ForallOp, scf::ParallelOp>(op) && op->getNumResults() == 0;
}

static bool needsHost(Operation *op) {
  if (isa<gpu::PrintfOp>(op))
    return false;
  return isa_and_present<gpu::GPUDialect>(op->getDialect()) ||
         isa<vector::PrintOp>(op) || hasUnknownEffects(op);
}

namespace {
/// What an op and the ops inside it are.
struct Contents {
  explicit Contents(Operation *root) {
    root->walk([&](Operation *op) {
      if (!hostOp && needsHost(op))
        hostOp = op;
      hasTiles |=
          llvm::any_of(op->getResults(), isTile) || isa<memref::AllocaOp>(op);
      hasLinalg |= isa<linalg::LinalgOp>(op);
      hasGrid |= isGridLoop(op);
      auto effects = dyn_cast<MemoryEffectOpInterface>(op);
      hasAccess |=
          isa<gpu::PrintfOp>(op) || (effects && !effects.hasNoEffect() &&
                                     llvm::any_of(op->getOperands(), isMemory));
    });
  }

  /// Whether only a kernel can run it, and no grid would help.
  bool isSerial() const {
    return (hasTiles || hasAccess) && !hasLinalg && !hasGrid && !hostOp;
  }

  Operation *hostOp = nullptr;
  bool hasTiles = false;
  bool hasAccess = false;
  bool hasLinalg = false;
  bool hasGrid = false;
};
} // namespace

static remark::RemarkOpts getRemarkOptions() {
  return remark::RemarkOpts::name("Kernel").category("mask");
}

static void formGrid(LoopLikeOpInterface loop, const Contents &contents) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  auto get = [&](std::optional<SmallVector<OpFoldResult>> bounds) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), *bounds);
  };
  SmallVector<GridLoop> loops;
  SmallVector<Value> begins = get(loop.getLoopLowerBounds());
  SmallVector<Value> ends = get(loop.getLoopUpperBounds());
  for (auto [begin, end, step] :
       llvm::zip_equal(begins, ends, get(loop.getLoopSteps())))
    loops.push_back({begin, end, step});
  Block &body = loop->getRegion(0).front();
  body.getTerminator()->erase();
  int64_t threads =
      contents.hasTiles || contents.hasLinalg ? 1 : kScalarThreads;
  scf::ForOp grid = launchGrid(b, loops, threads, [&](ValueRange indices) {
    IRRewriter(b).inlineBlockBefore(&body, b.getBlock(), b.getInsertionPoint(),
                                    indices);
  });
  if (Attribute strategy = loop->getAttr(kStrategyAttr))
    grid->setAttr(kStrategyAttr, strategy);
  loop->erase();
}

/// The op after `op` that should share its kernel, as only scalar arithmetic
/// lies between them.
static Operation *findSequel(Operation *op) {
  for (op = op->getNextNode(); op->getNextNode(); op = op->getNextNode()) {
    if (Contents(op).isSerial())
      return op;
    if (!isMemoryEffectFree(op) || llvm::any_of(op->getResults(), isMemory))
      break;
  }
  return nullptr;
}

/// The ops that must or should share a kernel with `first`. Those in between
/// that the host can run earlier or later are moved out of the way.
static FailureOr<SmallVector<Operation *>> gather(Operation *first) {
  Block *block = first->getBlock();
  SmallVector<Operation *> ops;
  SmallVector<Operation *> frees;
  DenseSet<Operation *> taken;
  DenseSet<Operation *> awaited{first};
  for (Operation &op : llvm::make_early_inc_range(
           llvm::make_range(first->getIterator(), block->end()))) {
    if (awaited.empty())
      break;
    awaited.erase(&op);
    Contents contents(&op);
    bool isTied = llvm::any_of(getInputs(&op), [&](Value input) {
      return taken.contains(input.getDefiningOp());
    });
    if (&op == &block->back())
      return op.emitOpError("passes on a tile or a buffer, which cannot leave "
                            "its kernel");
    if (!isTied && isa<gpu::DeallocOp>(op)) {
      frees.push_back(&op);
    } else if (!isTied && !contents.hasTiles &&
               (isMemoryEffectFree(&op) || isa<gpu::AllocOp>(op))) {
      op.moveBefore(first);
    } else if (contents.hostOp) {
      return contents.hostOp->emitOpError(
          "must run on the host, but a tile or a buffer is live across it");
    } else {
      ops.push_back(&op);
      taken.insert(&op);
      for (Value result : op.getResults())
        if (isTile(result) || isMemory(result))
          for (Operation *user : result.getUsers())
            awaited.insert(block->findAncestorOpInBlock(*user));
    }
    if (awaited.contains(nullptr))
      return op.emitOpError("makes a tile or a buffer that another block uses; "
                            "a kernel needs structured control flow");
    if (awaited.empty())
      if (Operation *sequel = findSequel(ops.back()))
        awaited.insert(sequel);
  }
  for (Operation *op : frees)
    op->moveAfter(ops.back());
  return ops;
}

/// Gives the host's uses of `scalar`, which `launch` computes, a copy of it.
static void sendBack(Value scalar, gpu::LaunchOp launch) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : scalar.getUses())
    if (!launch->isAncestor(use.getOwner()))
      uses.push_back(&use);
  if (uses.empty())
    return;
  ImplicitLocOpBuilder b(scalar.getLoc(), launch);
  auto type = MemRefType::get({}, scalar.getType());
  Value onHost = allocateOnHost(b, type);
  Value onDevice = allocateOnDevice(b, type);
  b.setInsertionPoint(launch.getBody().front().getTerminator());
  memref::StoreOp::create(b, scalar, onDevice);
  b.setInsertionPointAfter(launch);
  transfer(b, onDevice, onHost);
  freeOnDevice(b, onDevice);
  Value copy = memref::LoadOp::create(b, onHost);
  for (OpOperand *use : uses)
    use->set(copy);
}

/// Returns the first op that is left to look at.
static FailureOr<Operation *> formBlock(Operation *first) {
  FailureOr<SmallVector<Operation *>> ops = gather(first);
  if (failed(ops))
    return failure();
  Operation *next = ops->back()->getNextNode();
  gpu::LaunchOp launch = launchAlone(first, ops->back());
  remark::missed(first->getLoc(), getRemarkOptions()) << remark::reason(
      "'{0}' is outside any parallel loop, so it runs as a kernel of one {1}",
      first->getName().getStringRef(),
      Contents(launch).hasTiles ? "block" : "thread");
  for (Operation *op : *ops)
    for (Value result : op->getResults())
      sendBack(result, launch);
  return next;
}

static LogicalResult formKernels(Region &host) {
  for (Block &block : host) {
    if (llvm::any_of(block.getArguments(), isTile))
      return emitError(host.getLoc(), "the host cannot take a tile; only a "
                                      "private function that is inlined can");
    for (Operation *next = block.empty() ? nullptr : &block.front(); next;) {
      Operation *op = std::exchange(next, next->getNextNode());
      if (isa<linalg::LinalgOp, gpu::LaunchOp>(op))
        continue;
      Contents contents(op);
      if (contents.isSerial() || llvm::any_of(op->getResults(), isTile)) {
        FailureOr<Operation *> rest = formBlock(op);
        if (failed(rest))
          return failure();
        next = *rest;
        continue;
      }
      if (isGridLoop(op) && !contents.hostOp) {
        formGrid(cast<LoopLikeOpInterface>(op), contents);
        continue;
      }
      if (isGridLoop(op))
        remark::missed(op->getLoc(), getRemarkOptions()) << remark::reason(
            "'{0}' stays on the host, which must run its '{1}'",
            op->getName().getStringRef(),
            contents.hostOp->getName().getStringRef());
      for (Region &region : op->getRegions())
        if (failed(formKernels(region)))
          return failure();
    }
  }
  return success();
}

namespace {
struct FormKernels : mask::impl::FormKernelsPassBase<FormKernels> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      SmallVector<Operation *> loops;
      function.walk<WalkOrder::PreOrder>([&](Operation *op) {
        if (!isGridLoop(op))
          return WalkResult::advance();
        loops.push_back(op);
        return WalkResult::skip();
      });
      for (Operation *loop : loops)
        sinkTiles(loop, function);
      if (failed(formKernels(function.getBody())))
        return signalPassFailure();
    }
  }
};
} // namespace
