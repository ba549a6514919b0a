#include "Mask/CodeGen/CodeGen.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using llvm::createStringError;

/// The bytes of a large array of constants, as they lie in memory. Empty for a
/// small one, whose elements LLVM may still fold into the code.
static ArrayRef<char> getLargeContents(LLVM::GlobalOp global) {
  constexpr int64_t kFewestElements = 256;
  auto elements = dyn_cast_if_present<ElementsAttr>(global.getValueOrNull());
  if (!elements || elements.getNumElements() < kFewestElements ||
      !elements.getElementType().isIntOrFloat())
    return {};
  ArrayRef<char> bytes;
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(elements))
    bytes = dense.getRawData();
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements))
    bytes = resource.getData();
  // A splat has fewer bytes, and so have bits that are packed.
  uint64_t size = DataLayout().getTypeSize(global.getGlobalType());
  return bytes.size() == size ? bytes : ArrayRef<char>();
}

/// Translates `module`. Its weights become plain bytes, since LLVM would
/// otherwise build and emit each element as a constant of its own.
static std::unique_ptr<llvm::Module> translate(ModuleOp module,
                                               llvm::LLVMContext &context) {
  SmallVector<std::pair<StringRef, ArrayRef<char>>> weights;
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    ArrayRef<char> bytes = getLargeContents(global);
    if (bytes.empty())
      continue;
    weights.emplace_back(global.getSymName(), bytes);
    // No element needs more.
    constexpr uint64_t kAlignment = 16;
    global.setAlignment(
        std::max(global.getAlignment().value_or(0), kAlignment));
    global.setGlobalType(
        LLVM::LLVMArrayType::get(IntegerType::get(module.getContext(), 8), 0));
    global.setValueAttr(StringAttr::get(module.getContext()));
  }
  std::unique_ptr<llvm::Module> result =
      translateModuleToLLVMIR(module, context);
  if (result)
    for (auto [name, bytes] : weights)
      result->getNamedGlobal(name)->replaceInitializer(
          llvm::ConstantDataArray::getString(
              context, {bytes.data(), bytes.size()}, /*AddNull=*/false));
  return result;
}

/// The machine for the triple of `module`, and the CPU that its functions name.
static llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createMachine(llvm::Module &module) {
  if (module.getTargetTriple().empty())
    module.setTargetTriple(llvm::Triple(llvm::sys::getProcessTriple()));
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (!target)
    return createStringError(problem);
  auto defined = llvm::find_if(
      module, [](llvm::Function &each) { return !each.isDeclaration(); });
  auto get = [&](StringRef name) {
    return defined == module.end()
               ? StringRef()
               : defined->getFnAttribute(name).getValueAsString();
  };
  // Not every linker runs the destructors in the older `.dtors`.
  llvm::TargetOptions options;
  options.UseInitArray = true;
  std::unique_ptr<llvm::TargetMachine> machine(target->createTargetMachine(
      module.getTargetTriple(), get("target-cpu"), get("target-features"),
      options, llvm::Reloc::PIC_));
  module.setDataLayout(machine->createDataLayout());
  return machine;
}

llvm::Expected<mask::Translation> mask::translateToLLVM(ModuleOp module,
                                                        bool keepsNames) {
  Translation code;
  code.context = std::make_unique<llvm::LLVMContext>();
  code.context->setDiscardValueNames(!keepsNames);
  code.module = translate(module, *code.context);
  if (!code.module)
    return createStringError("cannot translate the module to LLVM IR");
  if (llvm::Error error = createMachine(*code.module).moveInto(code.machine))
    return error;
  return code;
}

void mask::optimizeLLVM(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = false;
  tuning.LoopInterleaving = false;
  tuning.SLPVectorization = false;
  llvm::PassBuilder builder(&machine, tuning);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2)
      .run(module, modules);
}

llvm::Expected<std::string> mask::generateCode(Translation &code,
                                               llvm::CodeGenFileType type) {
  SmallString<0> bytes;
  llvm::raw_svector_ostream os(bytes);
  llvm::legacy::PassManager pm;
  if (code.machine->addPassesToEmitFile(pm, os, nullptr, type))
    return createStringError("LLVM cannot write this format for the target");
  pm.run(*code.module);
  if (code.context->getDiagHandlerPtr()->HasErrors)
    return createStringError("LLVM cannot compile the module");
  return std::string(bytes);
}
