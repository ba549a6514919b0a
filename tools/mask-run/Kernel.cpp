#include "Kernel.h"

#include "Buffer.h"
#include "Emulator/Emulator.h"
#include "Error.h"
#include "Host.h"
#include "Mask/CodeGen/CodeGen.h"
#include "Mask/Pipelines/Pipelines.h"
#include "Mask/Transforms/Passes.h"
#include "Runtime.h"
#include "UpstreamLowering.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;
using namespace mlir::mask::run;

/// For kernels in the GPU dialect, with holes for the chip and the last passes.
constexpr const char *kUpstreamGpuLowering =
    "gpu-launch-sink-index-computations,gpu-kernel-outlining,"
    "func.func(gpu-async-region),nvvm-attach-target{{features=+ptx86 chip={0}},"
    "convert-nvgpu-to-nvvm,expand-strided-metadata,lower-affine,"
    "convert-scf-to-cf,gpu.module(convert-gpu-to-nvvm),gpu-to-llvm,convert-to-"
    "llvm,"
    "reconcile-unrealized-casts{1}";

constexpr StringLiteral kResetName = "mask.reset";

/// Defines the function behind `Kernel::reset`, so that each run of a program
/// that keeps state gives the same result.
static void defineReset(llvm::Module &module, const Program &program) {
  llvm::IRBuilder<> b(module.getContext());
  auto *reset = llvm::Function::Create(
      llvm::FunctionType::get(b.getVoidTy(), false),
      llvm::Function::ExternalLinkage, kResetName, module);
  b.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", reset));
  for (auto symbol : program.module.get().getOps<SymbolOpInterface>()) {
    llvm::GlobalVariable *global = module.getNamedGlobal(symbol.getName());
    if (!global || global->isConstant() || !global->hasInitializer())
      continue;
    b.CreateMemCpy(
        global, {},
        new llvm::GlobalVariable(module, global->getValueType(),
                                 /*isConstant=*/true,
                                 llvm::GlobalValue::PrivateLinkage,
                                 global->getInitializer()),
        {}, module.getDataLayout().getTypeAllocSize(global->getValueType()));
  }
  if (llvm::Function *drop = module.getFunction("mask.drop_workspace"))
    b.CreateCall(drop);
  b.CreateRetVoid();
}

/// Drops what `entry` does not need, then optimizes.
static void runLLVMPasses(llvm::Module &module, llvm::TargetMachine &machine,
                          StringRef entry, bool optimize) {
  // The caller that ExecutionEngine adds lacks the function's attributes.
  module.getFunction(entry)->addFnAttr(llvm::Attribute::NoInline);
  std::string caller = concat("_mlir_", entry);
  llvm::internalizeModule(module, [&](const llvm::GlobalValue &value) {
    return value.getName() == entry || value.getName() == caller ||
           value.getName() == kResetName;
  });

  llvm::ModuleAnalysisManager unused;
  llvm::GlobalDCEPass().run(module, unused);
  if (optimize)
    mask::optimizeLLVM(module, machine);
}

template <typename T>
static T orFail(llvm::Expected<T> value) {
  if (!value)
    fail(toString(value.takeError()));
  return std::move(*value);
}

static Kernel load(const Program &program, ModuleOp lowered, StringRef label,
                   std::unique_ptr<llvm::TargetMachine> machine,
                   bool optimize) {
  machine->setOptLevel(optimize ? llvm::CodeGenOptLevel::Default
                                : llvm::CodeGenOptLevel::None);
  auto transform = [&, &target = *machine](llvm::Module *module) {
    defineReset(*module, program);
    runLLVMPasses(*module, target, program.entry, optimize);
    for (const llvm::Function &function : *module)
      if (function.isDeclaration() && !function.isIntrinsic() &&
          !llvm::sys::DynamicLibrary::SearchForAddressOfSymbol(
              function.getName().str()))
        fail("calls '", function.getName(), "', which is not defined");
    return llvm::Error::success();
  };
  ExecutionEngineOptions options;
  options.transformer = transform;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  auto engine =
      orFail(ExecutionEngine::create(lowered, options, std::move(machine)));
  engine->registerSymbols(getRuntimeSymbols);
  auto *entry = orFail(engine->lookupPacked(program.entry));
  auto *reset = llvm::bit_cast<void (*)()>(orFail(engine->lookup(kResetName)));
  // This loads the GPU's kernels.
  engine->initialize();
  return {label.str(), program.signature, std::move(engine), entry, reset};
}

static void runOrFail(PassManager &pm, ModuleOp module) {
  if (failed(pm.run(module)))
    fail("cannot compile the module");
}

static void parseOrFail(StringRef text, detail::PassOptions &options) {
  std::string problem;
  llvm::raw_string_ostream os(problem);
  if (failed(options.parseFromString(text, os)))
    fail("invalid pipeline options ", StringRef(problem).trim());
}

/// Gives `pm` `passes`. Returns false if there are none.
static bool addPasses(PassManager &pm, StringRef passes) {
  std::string problem;
  llvm::raw_string_ostream os(problem);
  if (!passes.empty() && failed(parsePassPipeline(passes, pm, os)))
    fail("invalid pipeline: ", StringRef(problem).trim());
  return !passes.empty();
}

Kernel mask::run::compile(const Program &program, StringRef options,
                          StringRef passes, bool optimize) {
  ErrorContext context(options.str());
  CPUPipelineOptions parsed;
  parseOrFail(options, parsed);
  std::string problem;
  if (parsed.cpu.empty() && parsed.triple.empty())
    parsed.cpu = "native";
  if (parsed.threads != 1 && llvm::sys::DynamicLibrary::LoadLibraryPermanently(
                                 "libomp.so.5", &problem))
    fail("cannot load OpenMP: ", problem);

  OwningOpRef<ModuleOp> module = program.module.get().clone();
  PassManager pm(module->getContext());
  if (!addPasses(pm, passes))
    buildLowerToLLVMPipeline(pm, parsed);
  runOrFail(pm, *module);
  Kernel kernel = load(
      program, *module, options,
      createHostMachine(parsed.triple, parsed.cpu, parsed.features), optimize);
  kernel.isOrdered = !parsed.reassociate;
  return kernel;
}

static bool launchesKernels(ModuleOp module) {
  return module
      .walk([](Operation *op) {
        return isa<gpu::LaunchOp, gpu::LaunchFuncOp>(op)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

Kernel mask::run::compileForGpu(const Program &program, StringRef options,
                                StringRef passes, Gpu gpu) {
  ErrorContext context(options.str());
  OwningOpRef<ModuleOp> module = program.module.get().clone();
  bool emulates = gpu == Gpu::Emulate;
  GPUPipelineOptions parsed;
  parseOrFail(options, parsed);
  parsed.format = emulates ? "llvm" : "ptx";
  PassManager pm(module->getContext());
  std::string lowering = passes.str();
  if (lowering.empty() && launchesKernels(*module))
    lowering =
        llvm::formatv(kUpstreamGpuLowering, parsed.chip.getValue(),
                      emulates ? "" : ",gpu-module-to-binary{format=isa}");
  if (!addPasses(pm, lowering))
    buildLowerToNVVMPipeline(pm, parsed);
  runOrFail(pm, *module);
  if (emulates)
    emulator::embedKernels(*module);
  Kernel kernel =
      load(program, *module, options,
           orFail(detectExactHost().createTargetMachine()), !emulates);
  kernel.gpu = gpu;
  kernel.isOrdered = !parsed.reassociate;
  return kernel;
}

/// Runs `pm` on `program`, and then the reference's lowering.
static Kernel finishLikeReference(const Program &program, PassManager &pm,
                                  StringRef label, bool optimize) {
  OwningOpRef<ModuleOp> module = program.module.get().clone();
  mask::buildLowerToLoopsPipeline(pm);
  runOrFail(pm, *module);
  if (failed(lowerWithUpstream(*module)))
    fail("cannot compile the module");
  return load(program, *module, label,
              orFail(detectExactHost().createTargetMachine()), optimize);
}

Kernel mask::run::compileThroughNDVectors(const Program &program,
                                          StringRef options, StringRef passes,
                                          bool optimize) {
  ErrorContext context(options.str());
  NDVectorPipelineOptions parsed;
  parseOrFail(options, parsed);
  PassManager pm(program.module.get()->getContext());
  if (!addPasses(pm, passes))
    buildLowerToNDVectorPipeline(pm, parsed);
  Kernel kernel = finishLikeReference(program, pm, options, optimize);
  kernel.isOrdered = !parsed.reassociate;
  return kernel;
}

Kernel mask::run::compileReference(const Program &program, bool optimize,
                                   bool isOrdered) {
  ErrorContext context("reference");
  PassManager pm(program.module.get()->getContext());
  if (isOrdered)
    pm.addPass(createMarkOrderedPass());
  return finishLikeReference(program, pm, "reference", optimize);
}

Kernel mask::run::loadOracle(const Program &program, ModuleOp lowered) {
  ErrorContext context("oracle");
  size_t words = 0;
  for (Type type : program.signature.type.getInputs()) {
    auto shaped = dyn_cast<ShapedType>(type);
    words += shaped ? getDescriptorLength(shaped.getRank()) : 1;
  }
  auto function = lowered.lookupSymbol<LLVM::LLVMFuncOp>(program.entry);
  if (!function || function.isExternal() || function.getNumArguments() != words)
    fail("has no 'llvm.func' @", program.entry, " with ", words, " arguments");
  Kernel kernel =
      load(program, lowered, "oracle",
           orFail(detectExactHost().createTargetMachine()), /*optimize=*/false);
  // Another compiler has its own rules for the memory of tensors.
  llvm::fill(kernel.signature.isReadOnly, false);
  kernel.signature.ownsResults = false;
  return kernel;
}
