// Expects a module in the LLVM dialect. Leaves one that stock tools translate
// and compile for the recorded target, whatever flags they are given.

#include "BFloat16.h"
#include "CInterface.h"
#include "Cleanup.h"
#include "Mask/Conversion/Passes.h"
#include "Mask/Target/Target.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::mask {
#define GEN_PASS_DEF_FINALIZELLVMPASS
#include "Mask/Conversion/Passes.h.inc"

static void describeTarget(LLVM::LLVMFuncOp function, const Target &target) {
  MLIRContext *context = function.getContext();
  Builder b(context);
  const TargetSpec &spec = target.getSpec();
  function.setTargetCpu(spec.cpu);
  // Even an empty list is needed, or LLVM takes the features of its own flags.
  function.setTargetFeaturesAttr(
      LLVM::TargetFeaturesAttr::get(context, spec.features));
  if (target.hasFeature("sve"))
    function.setVscaleRangeAttr(LLVM::VScaleRangeAttr::get(
        context, b.getI32IntegerAttr(target.getVectorBits() / 128),
        b.getI32IntegerAttr(16)));

  SmallVector<Attribute> passthrough;
  if (ArrayAttr existing = function.getPassthroughAttr())
    llvm::append_range(passthrough, existing);
  // LLVM would turn a loop over a short row into a call, and spill around it.
  for (StringRef name :
       {"no-builtin-memcpy", "no-builtin-memmove", "no-builtin-memset"})
    passthrough.push_back(b.getStringAttr(name));
  if (target.getTriple().isX86()) {
    std::string bits = std::to_string(target.getVectorBits());
    function.setPreferVectorWidth(bits);
    passthrough.push_back(b.getStrArrayAttr({"min-legal-vector-width", bits}));
  }
  function.setPassthroughAttr(b.getArrayAttr(passthrough));
}

/// With AVX, LLVM's instruction selector for `-O0` folds the load of a scalar
/// float into the blend that selects it, which reads 16 bytes. It folds no load
/// through a `freeze`.
static void keepLoadApart(LLVM::LoadOp load) {
  if (!isa<FloatType>(load.getType()) || !load->hasOneUse() ||
      !isa<LLVM::SelectOp>(*load->user_begin()))
    return;
  OpOperand &use = *load->use_begin();
  ImplicitLocOpBuilder b(load.getLoc(), use.getOwner());
  use.set(LLVM::FreezeOp::create(b, load));
}

/// On RISC-V, LLVM 22 probes a frame that holds vectors with two registers,
/// even where it has moved the prologue past code that needs them. A clobber of
/// a saved register keeps the prologue at the entry.
static void pinPrologue(LLVM::LLVMFuncOp function) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                              &function.getBody().front());
  LLVM::InlineAsmOp::create(b, TypeRange(), ValueRange(), "", "~{x9}",
                            /*has_side_effects=*/true, /*is_align_stack=*/false,
                            LLVM::TailCallKind::None, nullptr, nullptr);
}

namespace {
struct FinalizeLLVM : impl::FinalizeLLVMPassBase<FinalizeLLVM> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Target> target = Target::get(module);
    auto isFinal = [](Operation *op) {
      return isa_and_present<LLVM::LLVMDialect, omp::OpenMPDialect>(
          op->getDialect());
    };
    if (failed(target) || failed(checkConverted(module, isFinal)))
      return signalPassFailure();

    Builder b(module);
    module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                    b.getStringAttr(target->getSpec().triple));
    module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                    b.getStringAttr(target->getDataLayout()));
    moveBodiesIntoCInterfaces(module);
    module.walk([&](Operation *op) {
      moveBFloat16AsIntegers(op);
      cleanUpLLVMOp(op);
      if (auto load = dyn_cast<LLVM::LoadOp>(op))
        keepLoadApart(load);
      auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
      if (!function || function.isExternal())
        return;
      describeTarget(function, *target);
      if (target->hasFeature("v"))
        pinPrologue(function);
    });
  }
};
} // namespace
} // namespace mlir::mask
