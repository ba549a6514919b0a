// Expects memrefs. Leaves every memref that a function makes or names in device
// memory, like its arguments, so that a kernel may take any of them. What a
// parallel loop keeps on its stack stays: that becomes a block's own memory.

#include "Support/Launch.h"

#include "Analysis/Escapes.h"
#include "Mask/IR/MaskOps.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::mask {
#define GEN_PASS_DEF_PLACEONDEVICEPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

namespace {
class Placer {
public:
  Placer(func::FuncOp function, SymbolTableCollection &symbols)
      : function(function), symbols(symbols), b(function.getLoc(), function) {}

  void place(Operation *op) {
    b.setLoc(op->getLoc());
    b.setInsertionPoint(op);
    if (auto alloc = dyn_cast<memref::AllocOp>(op))
      alloc.replaceAllUsesWith(allocate(alloc));
    else if (auto slot = dyn_cast<memref::AllocaOp>(op))
      slot.replaceAllUsesWith(allocateSlot(slot));
    else if (auto global = dyn_cast<memref::GetGlobalOp>(op))
      global.replaceAllUsesWith(getCopy(global));
    else
      freeOnDevice(b, cast<memref::DeallocOp>(op).getMemref())
          ->setDiscardableAttrs(op->getDiscardableAttrDictionary());
    op->erase();
  }

private:
  template <typename Op>
  Value allocate(Op op) {
    return allocateOnDevice(b, op.getType(), op.getDynamicSizes(),
                            op.getSymbolOperands());
  }

  Value allocateSlot(memref::AllocaOp op) {
    if (op->getNumOperands() == 0) {
      // The iterations of the loops around it now share one.
      for (Operation *loop = op; loop != function; loop = loop->getParentOp())
        loop->removeDiscardableAttr(kIndependentAttr);
      return allocateForCall(b, op.getType(), function);
    }
    Value memory = allocate(op);
    SmallVector<Operation *> ends{&op->getBlock()->back()};
    if (op->getBlock() == &function.front())
      ends = llvm::to_vector_of<Operation *>(function.getOps<func::ReturnOp>());
    for (Operation *end : ends) {
      b.setInsertionPoint(end);
      freeOnDevice(b, memory);
    }
    return memory;
  }

  Value getCopy(memref::GetGlobalOp op) {
    Value &copy = copies[op.getNameAttr()];
    if (copy)
      return copy;
    copy = allocateForCall(b, op.getType(), function);
    SmallVector<Operation *> frees(copy.getUsers());
    b.setInsertionPointAfterValue(copy);
    Value host = b.clone(*op)->getResult(0);
    transfer(b, host, copy);
    if (symbols.lookupNearestSymbolFrom<memref::GlobalOp>(op, op.getNameAttr())
            .getConstant())
      copy.getDefiningOp()->setAttr(kConstantCopyAttr, b.getUnitAttr());
    else
      for (Operation *free : frees) {
        b.setInsertionPoint(free);
        transfer(b, copy, host);
      }
    return copy;
  }

  func::FuncOp function;
  SymbolTableCollection &symbols;
  ImplicitLocOpBuilder b;
  DenseMap<Attribute, Value> copies;
};
} // namespace

static bool needsPlacing(Operation *op) {
  if (isa<memref::AllocaOp>(op))
    return op->getNumOperands() > 0 ||
           (!op->getParentOfType<scf::ForallOp>() &&
            !op->getParentOfType<scf::ParallelOp>());
  return isa<memref::AllocOp, memref::DeallocOp, memref::GetGlobalOp>(op);
}

/// `call` is one that its function makes to a function of the module, if any.
static LogicalResult checkGlobal(memref::GetGlobalOp op, Operation *call,
                                 const EscapeAnalysis &escapes,
                                 SymbolTableCollection &symbols) {
  if (escapes.isReturned(op))
    return op.emitOpError(
        "cannot be returned: its copy on the device lasts for one call");
  if (call &&
      !symbols.lookupNearestSymbolFrom<memref::GlobalOp>(op, op.getNameAttr())
           .getConstant())
    return op.emitOpError("needs a constant global, as a function that is not "
                          "inlined would work on another copy of it")
               .attachNote(call->getLoc())
           << "the call is here";
  return success();
}

/// Each op gets one slot, and one of a dynamic size ends with its block.
static LogicalResult checkSlot(Operation *op, const EscapeAnalysis &escapes) {
  Value slot = op->getResult(0);
  bool isDynamic = isa<memref::AllocaOp>(op) && op->getNumOperands() > 0;
  bool endsWithBlock =
      op->getBlock()->isEntryBlock() &&
      op->getParentOp()->hasTrait<OpTrait::AutomaticAllocationScope>();
  if (escapes.isCarried(slot) ||
      (isDynamic && !endsWithBlock && escapes.leavesBlock(slot)))
    return op->emitOpError("makes storage that its block passes on; on a "
                           "GPU, allocate it before the loop or branch");
  return success();
}

static LogicalResult placeAll(func::FuncOp function,
                              SymbolTableCollection &symbols) {
  SmallVector<Operation *> ops;
  SmallVector<Operation *> slots;
  Operation *innerCall = nullptr;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (needsPlacing(op))
      ops.push_back(op);
    if (isa<memref::AllocaOp, AllocTileOp>(op))
      slots.push_back(op);
    if (auto call = dyn_cast<CallOpInterface>(op)) {
      auto callee =
          dyn_cast_or_null<func::FuncOp>(call.resolveCallableInTable(&symbols));
      if (!callee || !callee.isExternal())
        innerCall = op;
    }
    return isa<gpu::LaunchOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  EscapeAnalysis escapes(function);
  for (Operation *slot : slots)
    if (failed(checkSlot(slot, escapes)))
      return failure();
  for (Operation *op : ops)
    if (auto global = dyn_cast<memref::GetGlobalOp>(op);
        global && failed(checkGlobal(global, innerCall, escapes, symbols)))
      return failure();
  Placer placer(function, symbols);
  for (Operation *op : ops)
    placer.place(op);
  return success();
}

/// This pass decides where memory lives, and a generic address reaches all of
/// it. A module that has kernels already has decided for itself.
static void dropMemorySpaces(ModuleOp module) {
  auto findKernel = [](Operation *op) {
    return isa<gpu::LaunchOp, gpu::GPUModuleOp>(op) ? WalkResult::interrupt()
                                                    : WalkResult::advance();
  };
  if (module.walk(findKernel).wasInterrupted())
    return;
  AttrTypeReplacer replacer;
  replacer.addReplacement([](MemRefType type) -> Type {
    return MemRefType::Builder(type).setMemorySpace(nullptr);
  });
  replacer.addReplacement([](UnrankedMemRefType type) -> Type {
    return UnrankedMemRefType::get(type.getElementType(), Attribute());
  });
  replacer.addReplacement([](BufferType type) -> Type {
    return BufferType::get(type.getShape(), type.getElementType());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

namespace {
struct PlaceOnDevice : mask::impl::PlaceOnDevicePassBase<PlaceOnDevice> {
  void runOnOperation() override {
    if (auto nested = getOperation().getOps<ModuleOp>(); !nested.empty()) {
      (*nested.begin())
          .emitOpError(
              "cannot be nested in a module that is compiled for a GPU");
      return signalPassFailure();
    }
    dropMemorySpaces(getOperation());
    SymbolTableCollection symbols;
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (failed(placeAll(function, symbols)))
        return signalPassFailure();
  }
};
} // namespace
