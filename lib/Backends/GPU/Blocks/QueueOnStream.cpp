// Expects host code whose GPU ops wait for themselves. Leaves them queued on
// one stream, which keeps their order. Upstream's pass for this waits at the
// end of each block and before each op that has an effect.

#include "Support/Launch.h"

#include "Mask/Conversion/Passes.h"
#include "Support/TensorOps.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::mask {
#define GEN_PASS_DEF_QUEUEONSTREAMPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

namespace {
/// Has the runtime keep the device's copies of constants. It lists the copies
/// of each, one for each context, in a variable of the module.
class ConstantKeeper {
public:
  explicit ConstantKeeper(ModuleOp module)
      : module(module), symbols(module), converter(module.getContext()),
        pointer(LLVM::LLVMPointerType::get(module.getContext())) {}

  void keep(gpu::AllocOp alloc) {
    gpu::MemcpyOp fill;
    for (Operation *user : llvm::make_early_inc_range(alloc->getUsers())) {
      if (isa<gpu::DeallocOp>(user))
        user->erase();
      else if (auto copy = dyn_cast<gpu::MemcpyOp>(user);
               copy && copy.getDst() == alloc.getMemref())
        fill = copy;
    }
    auto global = fill.getSrc().getDefiningOp<memref::GetGlobalOp>();
    MemRefType type = global.getType();
    ImplicitLocOpBuilder b(alloc.getLoc(), fill);
    MemRefDescriptor onHost(
        UnrealizedConversionCastOp::create(b, converter.convertType(type),
                                           global.getResult())
            .getResult(0));
    // The address of the element past the last, if the first is at 0.
    Value end = LLVM::GEPOp::create(
        b, pointer, converter.convertType(type.getElementType()),
        LLVM::ZeroOp::create(b, pointer),
        ValueRange{LLVM::ConstantOp::create(b, b.getI64Type(),
                                            type.getNumElements())});
    Value address =
        callRuntime(b, "maskCudaGetConstant",
                    {LLVM::AddressOfOp::create(b, getList(global.getName())),
                     onHost.alignedPtr(b, b.getLoc()),
                     LLVM::PtrToIntOp::create(b, b.getI64Type(), end)},
                    pointer);
    Value onDevice = MemRefDescriptor::fromStaticShape(b, b.getLoc(), converter,
                                                       type, address);
    alloc.getMemref().replaceAllUsesWith(
        UnrealizedConversionCastOp::create(b, type, onDevice).getResult(0));
    fill.erase();
    alloc.erase();
  }

  /// Gives the copies back when the module is unloaded.
  void addDestructor() {
    if (lists.empty())
      return;
    ImplicitLocOpBuilder b(module.getLoc(), module.getContext());
    auto destructor = LLVM::LLVMFuncOp::create(
        b, "mask.drop_copies",
        LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(), {}),
        LLVM::Linkage::Internal);
    StringAttr name = symbols.insert(destructor);
    b.setInsertionPointToEnd(module.getBody());
    LLVM::GlobalDtorsOp::create(b, b.getArrayAttr(FlatSymbolRefAttr::get(name)),
                                b.getI32ArrayAttr(0),
                                b.getArrayAttr(b.getAttr<LLVM::ZeroAttr>()));
    b.setInsertionPointToEnd(destructor.addEntryBlock(b));
    for (LLVM::GlobalOp list : llvm::make_second_range(lists))
      callRuntime(b, "maskCudaDropCopies",
                  {LLVM::AddressOfOp::create(b, list)});
    LLVM::ReturnOp::create(b, ValueRange());
  }

private:
  LLVM::GlobalOp getList(StringRef constant) {
    LLVM::GlobalOp &list = lists[constant];
    if (list)
      return list;
    ImplicitLocOpBuilder b(module.getLoc(), module.getContext());
    list = LLVM::GlobalOp::create(
        b, b.getI64Type(), /*isConstant=*/false, LLVM::Linkage::Internal,
        (constant + ".copies").str(), b.getI64IntegerAttr(0), /*alignment=*/8);
    symbols.insert(list);
    return list;
  }

  ModuleOp module;
  SymbolTable symbols;
  LLVMTypeConverter converter;
  Type pointer;
  llvm::MapVector<StringRef, LLVM::GlobalOp> lists;
};
} // namespace

/// Gives `op` a token as its last result, which upstream's conversion needs.
static void makeAsync(gpu::AsyncOpInterface op, Value stream) {
  op.addAsyncDependency(stream);
  OpBuilder b(op);
  OperationState state(op.getLoc(), op->getName(), op->getOperands(),
                       op->getResultTypes(), op->getAttrs());
  state.addTypes(stream.getType());
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  op->replaceAllUsesWith(b.create(state)->getResults().drop_back());
  op.erase();
}

static bool mayCopyToHost(Operation *op) {
  auto copy = dyn_cast<gpu::MemcpyOp>(op);
  return copy && !copy.getDst().getDefiningOp<gpu::AllocOp>();
}

/// Whether `op` calls code that may touch the device's memory from the host.
static bool mayCallOutside(Operation *op) {
  auto own = dyn_cast<LLVM::CallOp>(op);
  return isa<CallOpInterface>(op) &&
         !(own && own.getCallee() == "mgpuTensorMapEncodeTiled");
}

static void queueWork(func::FuncOp function) {
  SmallVector<Operation *> work;
  SmallVector<Operation *> waitBefore;
  function.walk([&](Operation *op) {
    auto async = dyn_cast<gpu::AsyncOpInterface>(op);
    if (async && !async.getAsyncToken() && !isa<gpu::WaitOp>(op))
      work.push_back(op);
    else if (mayCallOutside(op))
      waitBefore.push_back(op);
  });
  if (work.empty())
    return;

  ImplicitLocOpBuilder b(function.getLoc(), &function.front().front());
  Value stream =
      gpu::WaitOp::create(b, b.getType<gpu::AsyncTokenType>(), ValueRange())
          .getAsyncToken();
  auto wait = [&] {
    callRuntime(b, "mgpuStreamSynchronize",
                {LLVM::ZeroOp::create(b, b.getType<LLVM::LLVMPointerType>())});
  };
  for (Operation *op : waitBefore) {
    b.setInsertionPoint(op);
    wait();
  }
  for (Operation *op : work) {
    b.setInsertionPointAfter(op);
    if (mayCopyToHost(op))
      wait();
    makeAsync(cast<gpu::AsyncOpInterface>(op), stream);
  }
  for (auto end : function.getOps<func::ReturnOp>()) {
    b.setInsertionPoint(end);
    callRuntime(b, "maskCudaEndCall", {});
  }
}

namespace {
struct QueueOnStream : mask::impl::QueueOnStreamPassBase<QueueOnStream> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      queueWork(function);
    ConstantKeeper keeper(module);
    for (auto alloc : collectOps<gpu::AllocOp>(module))
      if (alloc->hasAttr(kConstantCopyAttr))
        keeper.keep(alloc);
    keeper.addDestructor();
  }
};
} // namespace
