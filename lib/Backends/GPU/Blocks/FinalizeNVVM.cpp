// Expects host code in the LLVM dialect, and kernels in the LLVM and NVVM
// dialects with a target. Leaves what stock tools translate, or PTX.

#include "Backends/LLVM/Cleanup.h"
#include "Plan.h"

#include "Mask/Conversion/Passes.h"
#include "Support/TensorOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVM/NVVM/Utils.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace mlir::mask {
#define GEN_PASS_DEF_FINALIZENVVMPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

static bool isFinal(Operation *op) {
  return isa<gpu::GPUModuleOp, gpu::BinaryOp, gpu::LaunchFuncOp>(op) ||
         isa_and_present<LLVM::LLVMDialect, NVVM::NVVMDialect>(
             op->getDialect());
}

/// As LLVM links it, libdevice's square root of an `f32` is an approximation.
static void makeRootExact(LLVM::CallOp call) {
  if (call.getCallee() == "__nv_sqrtf")
    IRRewriter(call).replaceOpWithNewOp<LLVM::SqrtOp>(call, call.getOperand(0));
}

/// Passes the parameter that `copy` holds by value, and takes its address.
static void addressParameter(LLVM::AllocaOp copy) {
  if (!copy->hasAttr(threads::kParameterAttr))
    return;
  auto store = cast<LLVM::StoreOp>(
      *llvm::find_if(copy->getUsers(), llvm::IsaPred<LLVM::StoreOp>));
  auto parameter = cast<BlockArgument>(store.getValue());
  auto kernel = copy->getParentOfType<LLVM::LLVMFuncOp>();
  unsigned number = parameter.getArgNumber();
  Builder b(copy);
  kernel.setArgAttr(number, LLVM::LLVMDialect::getByValAttrName(),
                    TypeAttr::get(parameter.getType()));
  kernel.setArgAttr(number, LLVM::LLVMDialect::getAlignAttrName(),
                    copy.getAlignmentAttr());
  kernel.setArgAttr(number, NVVM::NVVMDialect::getGridConstantAttrName(),
                    b.getUnitAttr());
  store.erase();
  parameter.setType(copy.getType());
  copy.replaceAllUsesWith(parameter);
  copy.erase();
  kernel.setFunctionType(
      kernel.getFunctionType().clone(kernel.front().getArgumentTypes(),
                                     kernel.getFunctionType().getReturnType()));
}

/// Told only the size of a block, `ptxas` spills a few registers if one more
/// block then fits a multiprocessor. A small block can have all that a thread
/// can name, and so needs no bound.
static void avoidSpills(LLVM::LLVMFuncOp kernel) {
  constexpr int64_t kThreadsWithAllRegisters = 256;
  StringRef bound = NVVM::NVVMDialect::getMaxntidAttrName();
  auto sizes = kernel->getAttrOfType<DenseI32ArrayAttr>(bound);
  if (!sizes)
    return;
  if (llvm::product_of(sizes.asArrayRef(), int64_t{1}) <=
      kThreadsWithAllRegisters)
    kernel->removeAttr(bound);
  else
    kernel->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                    Builder(kernel).getI32IntegerAttr(1));
}

/// Without libdevice, upstream leaves a call that only `ptxas` would report.
static LogicalResult checkLibdevice(gpu::GPUModuleOp module) {
  SmallString<128> path(NVVM::getCUDAToolkitPath());
  bool hasToolkit = !path.empty();
  llvm::sys::path::append(path, "nvvm", "libdevice", "libdevice.10.bc");
  if (hasToolkit && llvm::sys::fs::exists(path))
    return success();
  WalkResult result = module.walk([&](LLVM::CallOp call) {
    StringRef name = call.getCallee().value_or("");
    if (!name.starts_with("__nv_"))
      return WalkResult::advance();
    emitError(call.getLoc())
        << "'" << name << "' needs libdevice, but there is no '" << path
        << "'; set CUDA_HOME to a CUDA toolkit";
    return WalkResult::interrupt();
  });
  return failure(result.wasInterrupted());
}

/// The driver refuses to load a kernel with more parameters than its version
/// of PTX allows.
static WalkResult checkParameters(LLVM::LLVMFuncOp kernel) {
  auto module = dyn_cast<gpu::GPUModuleOp>(kernel->getParentOp());
  if (!module || !module.getTargets() ||
      !kernel->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName()))
    return WalkResult::advance();
  auto target = dyn_cast<NVVM::NVVMTargetAttr>(module.getTargetsAttr()[0]);
  if (!target)
    return WalkResult::advance();
  uint64_t limit = target.getFeatures() == "+ptx80" ? 4096 : 32764;
  DataLayout layout = DataLayout::closest(kernel);
  uint64_t bytes = 0;
  for (auto [number, declared] : llvm::enumerate(kernel.getArgumentTypes())) {
    auto byValue = kernel.getArgAttrOfType<TypeAttr>(
        number, LLVM::LLVMDialect::getByValAttrName());
    Type type = byValue ? byValue.getValue() : declared;
    uint64_t size = layout.getTypeSize(type);
    // Upstream's default layout aligns an `i64` to four bytes, and PTX to
    // eight.
    uint64_t alignment = type.isIntOrFloat() ? llvm::bit_ceil(size)
                                             : layout.getTypeABIAlignment(type);
    if (auto given = kernel.getArgAttrOfType<IntegerAttr>(
            number, LLVM::LLVMDialect::getAlignAttrName());
        given && byValue)
      alignment = given.getInt();
    bytes = llvm::alignTo(bytes, alignment) + size;
  }
  if (bytes <= limit)
    return WalkResult::advance();
  return emitError(kernel.getLoc())
         << "the kernel has " << bytes << " bytes of parameters, but "
         << target.getChip() << " takes at most " << limit;
}

/// Upstream records how long it took, so no two runs would give the same bytes.
static void dropTiming(gpu::BinaryOp binary) {
  SmallVector<Attribute> objects;
  for (auto object : binary.getObjects().getAsRange<gpu::ObjectAttr>()) {
    NamedAttrList properties(object.getProperties());
    properties.erase("LLVMIRToISATimeInMs");
    objects.push_back(gpu::ObjectAttr::get(
        object.getTarget(), object.getFormat(), object.getObject(),
        properties.getDictionary(binary.getContext()), object.getKernels()));
  }
  binary.setObjectsAttr(ArrayAttr::get(binary.getContext(), objects));
}

namespace {
struct FinalizeNVVM : mask::impl::FinalizeNVVMPassBase<FinalizeNVVM> {
  using FinalizeNVVMPassBase::FinalizeNVVMPassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    registerAllGPUToLLVMIRTranslations(registry);
  }

  LogicalResult compile(ModuleOp module) {
    for (auto kernels : module.getOps<gpu::GPUModuleOp>())
      if (failed(checkLibdevice(kernels)))
        return failure();
    GpuModuleToBinaryPassOptions options;
    options.compilationTarget = "isa";
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createGpuModuleToBinaryPass(options));
    if (failed(runPipeline(pm, module)))
      return failure();
    module.walk(dropTiming);
    return success();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (format != "llvm" && format != "ptx") {
      emitError(module.getLoc())
          << "unknown format '" << format << "'; the choices are llvm, ptx";
      return signalPassFailure();
    }
    for (auto copy : collectOps<LLVM::AllocaOp>(module))
      addressParameter(copy);
    if (failed(checkConverted(module, isFinal)) ||
        module.walk(checkParameters).wasInterrupted())
      return signalPassFailure();
    module.walk(makeRootExact);
    module.walk(avoidSpills);
    module.walk([](Operation *op) {
      cleanUpLLVMOp(op);
      auto global = dyn_cast<LLVM::GlobalOp>(op);
      if (!global || global.getAddrSpace() != NVVM::NVVMMemorySpace::Shared)
        return;
      // Upstream states the alignment of a byte.
      global.setAlignment(std::max<uint64_t>(global.getAlignment().value_or(0),
                                             threads::kSwizzleAlignment));
      // Only an external array is dynamic shared memory. Upstream's internal
      // one would become a static variable of one byte.
      auto array = dyn_cast<LLVM::LLVMArrayType>(global.getGlobalType());
      if (array && array.getNumElements() == 0)
        global.setLinkage(LLVM::Linkage::External);
    });
    if (format == "ptx" && failed(compile(module)))
      signalPassFailure();
  }
};
} // namespace
