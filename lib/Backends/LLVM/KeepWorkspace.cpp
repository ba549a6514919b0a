#include "KeepWorkspace.h"

#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mask;

/// A block starts with its size. The module keeps at most one, and a call takes
/// it by an exchange, so calls that run together never share it.
constexpr const char *kRuntime = R"mlir(
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.mlir.global internal @mask.workspace(0 : i64) : i64
llvm.mlir.global_dtors dtors = [@mask.drop_workspace], priorities = [65535 : i32],
                       data = [#llvm.zero]

llvm.func internal @mask.swap_workspace(%new: !llvm.ptr) -> !llvm.ptr {{
  %kept = llvm.mlir.addressof @mask.workspace : !llvm.ptr
  %old = llvm.atomicrmw xchg %kept, %new acq_rel : !llvm.ptr, !llvm.ptr
  llvm.return %old : !llvm.ptr
}

llvm.func internal @mask.drop_workspace() {{
  %null = llvm.mlir.zero : !llvm.ptr
  %old = llvm.call @mask.swap_workspace(%null) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @free(%old) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func internal @mask.take_workspace(%bytes: i64) -> (!llvm.ptr {{llvm.noalias})
    attributes {{no_inline} {{
  %null = llvm.mlir.zero : !llvm.ptr
  %least = llvm.mlir.constant({0} : i64) : i64
  %isLarge = llvm.icmp "uge" %bytes, %least : i64
  llvm.cond_br %isLarge, ^take, ^allocate
^take:
  %old = llvm.call @mask.swap_workspace(%null) : (!llvm.ptr) -> !llvm.ptr
  %exists = llvm.icmp "ne" %old, %null : !llvm.ptr
  llvm.cond_br %exists, ^measure, ^allocate
^measure:
  %room = llvm.load %old : !llvm.ptr -> i64
  %fits = llvm.icmp "uge" %room, %bytes : i64
  llvm.cond_br %fits, ^done(%old : !llvm.ptr), ^discard
^discard:
  llvm.call @free(%old) : (!llvm.ptr) -> ()
  llvm.br ^allocate
^allocate:
  %new = llvm.call @malloc(%bytes) : (i64) -> !llvm.ptr
  llvm.store %bytes, %new : i64, !llvm.ptr
  llvm.br ^done(%new : !llvm.ptr)
^done(%block: !llvm.ptr):
  llvm.return %block : !llvm.ptr
}

llvm.func internal @mask.give_workspace(%block: !llvm.ptr) {{
  %least = llvm.mlir.constant({0} : i64) : i64
  %bytes = llvm.load %block : !llvm.ptr -> i64
  %isLarge = llvm.icmp "uge" %bytes, %least : i64
  llvm.cond_br %isLarge, ^keep, ^done(%block : !llvm.ptr)
^keep:
  %old = llvm.call @mask.swap_workspace(%block) : (!llvm.ptr) -> !llvm.ptr
  llvm.br ^done(%old : !llvm.ptr)
^done(%unused: !llvm.ptr):
  llvm.call @free(%unused) : (!llvm.ptr) -> ()
  llvm.return
}
)mlir";

/// The end of `alloc`, if that is a workspace which may be large.
static Operation *findEnd(memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  auto others = llvm::filter_to_vector(alloc->getUsers(), [](Operation *user) {
    return !isa<memref::ViewOp>(user);
  });
  bool isWorkspace =
      others.size() == 1 && !alloc->hasOneUse() && !type.getMemorySpace() &&
      isa<memref::DeallocOp>(others[0]) &&
      others[0]->getBlock() == alloc->getBlock() &&
      alloc.getAlignment().value_or(1) <= kStorageAlignment &&
      (!type.hasStaticShape() || type.getNumElements() >= kLeastKeptBytes);
  return isWorkspace ? others[0] : nullptr;
}

static void keep(memref::AllocOp alloc, Operation *dealloc) {
  ImplicitLocOpBuilder b(alloc.getLoc(), alloc);
  Location loc = alloc.getLoc();
  Type pointer = b.getType<LLVM::LLVMPointerType>();
  auto number = [&](int64_t value) -> Value {
    return LLVM::ConstantOp::create(b, b.getI64Type(), value);
  };
  Value bytes = arith::IndexCastOp::create(
      b, b.getI64Type(),
      getValueOrCreateConstantIndexOp(b, loc, alloc.getMixedSizes()[0]));
  // The data start at the first aligned address after the size.
  int64_t room = kStorageAlignment + static_cast<int64_t>(sizeof(int64_t)) - 1;
  Value padded = LLVM::AddOp::create(b, bytes, number(room));
  Value block = LLVM::CallOp::create(b, pointer, "mask.take_workspace", padded)
                    .getResult();
  Value address = LLVM::PtrToIntOp::create(b, b.getI64Type(), block);
  Value aligned =
      LLVM::AndOp::create(b, LLVM::AddOp::create(b, address, number(room)),
                          number(-kStorageAlignment));
  Value start =
      LLVM::GEPOp::create(b, pointer, b.getI8Type(), block,
                          ValueRange{LLVM::SubOp::create(b, aligned, address)});

  auto descriptor = MemRefDescriptor::poison(
      b, loc, LLVMTypeConverter(b.getContext()).convertType(alloc.getType()));
  descriptor.setAllocatedPtr(b, loc, block);
  descriptor.setAlignedPtr(b, loc, start);
  descriptor.setConstantOffset(b, loc, 0);
  descriptor.setSize(b, loc, 0, bytes);
  descriptor.setConstantStride(b, loc, 0, 1);
  alloc->replaceAllUsesWith(UnrealizedConversionCastOp::create(
      b, alloc.getType(), Value(descriptor)));
  alloc.erase();
  b.setInsertionPoint(dealloc);
  LLVM::CallOp::create(b, TypeRange(), "mask.give_workspace", block);
  dealloc->erase();
}

/// Fails, and adds nothing, if the module has one of the names for something
/// else.
static LogicalResult addRuntime(ModuleOp module) {
  auto runtime = parseSourceString<ModuleOp>(
      llvm::formatv(kRuntime, kLeastKeptBytes).str(), module.getContext());
  SymbolTable symbols(module);
  for (auto symbol : llvm::to_vector(runtime->getOps<SymbolOpInterface>())) {
    Operation *own = symbols.lookup(symbol.getName());
    if (!own)
      continue;
    if (!symbol.isDeclaration() || own->getName() != symbol->getName() ||
        own->getAttr("function_type") != symbol->getAttr("function_type"))
      return failure();
    symbol.erase();
  }
  runtime->walk([&](Operation *op) { op->setLoc(module.getLoc()); });
  module.getBody()->getOperations().splice(module.getBody()->end(),
                                           runtime->getBody()->getOperations());
  return success();
}

void mask::keepWorkspaces(ModuleOp module) {
  auto allocs = collectOps<memref::AllocOp>(module);
  llvm::erase_if(allocs, [&](memref::AllocOp alloc) {
    return !findEnd(alloc) ||
           SymbolTable::getNearestSymbolTable(alloc) != module;
  });
  if (!allocs.empty() && succeeded(addRuntime(module)))
    for (memref::AllocOp alloc : allocs)
      keep(alloc, findEnd(alloc));
}
