// From a module to an image.

#include "Executable.h"
#include "Mask/CodeGen/CodeGen.h"
#include "Mask/IR/MaskOps.h"
#include "Mask/Pipelines/Pipelines.h"
#include "Runtime.h"
#include "Support/Assertions.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "llvm/IR/IRBuilder.h"

using namespace mlir;
using namespace mlir::mask;

/// Has each assertion say where it is, as the checks of sizes do.
static void locateAssertions(ModuleOp module) {
  module.walk([](Operation *op) {
    if (!op->getLoc()->findInstanceOf<FileLineColLoc>())
      return;
    if (auto scalar = dyn_cast<cf::AssertOp>(op);
        scalar && !op->hasAttr(kShowsOperandsAttr))
      scalar.setMsg(withPlace(op->getLoc(), scalar.getMsg()));
    else if (auto tile = dyn_cast<AssertOp>(op))
      tile.setMessage(withPlace(op->getLoc(), tile.getMessage()));
  });
}

/// The compiler then copies a tensor only if it needs the old elements, which
/// a caller cannot know.
static void protectTensors(func::FuncOp function) {
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (isa<TensorType>(type))
      function.setArgAttr(
          index, bufferization::BufferizationDialect::kWritableAttrName,
          BoolAttr::get(function.getContext(), false));
}

static llvm::Function *defineEntry(llvm::Function &function,
                                   const capi::Signature &signature) {
  llvm::IRBuilder<> b(function.getContext());
  auto *entry = llvm::Function::Create(
      llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getPtrTy()},
                              /*isVarArg=*/false),
      llvm::Function::ExternalLinkage, "", function.getParent());
  for (llvm::Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute())
      entry->addFnAttr(attribute);
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "", entry));
  auto takeWords = [&](llvm::Value *&cursor, llvm::Type *type) {
    uint64_t bytes = function.getDataLayout().getTypeStoreSize(type);
    return std::exchange(cursor,
                         b.CreateConstGEP1_64(b.getInt64Ty(), cursor,
                                              llvm::divideCeil(bytes, 8)));
  };

  // A function in the LLVM dialect takes each field of a descriptor by itself.
  llvm::Value *in = entry->getArg(0), *out = entry->getArg(1);
  SmallVector<llvm::Value *> arguments;
  for (llvm::Type *type : function.getFunctionType()->params())
    arguments.push_back(b.CreateLoad(type, takeWords(in, type)));
  llvm::CallInst *call = b.CreateCall(&function, arguments);
  call->setCallingConv(function.getCallingConv());
  for (unsigned index : llvm::seq(signature.results.size())) {
    llvm::Value *result = signature.results.size() == 1
                              ? call
                              : b.CreateExtractValue(call, index);
    if (result->getType()->isIntegerTy(1))
      result = b.CreateZExt(result, b.getInt8Ty());
    b.CreateStore(result, takeWords(out, result->getType()));
  }
  b.CreateRetVoid();
  return entry;
}

/// Turns the module's failures and its workspace over to Runtime.h.
static void connectRuntime(llvm::Module &module) {
  if (llvm::Function *swap = module.getFunction(capi::kSwapWorkspaceName)) {
    swap->deleteBody();
    swap->setDSOLocal(false);
  }
  llvm::Function *abort = module.getFunction("abort");
  llvm::Function *print = module.getFunction("dprintf");
  if (!abort || !print)
    return;
  for (llvm::User *user : abort->users()) {
    auto *stop = dyn_cast<llvm::CallInst>(user);
    auto *report = dyn_cast_if_present<llvm::CallInst>(
        stop ? stop->getPrevNode() : nullptr);
    if (report && report->getCalledFunction() == print)
      report->setCalledFunction(module.getOrInsertFunction(
          capi::kFailName, print->getFunctionType()));
  }
}

static llvm::Expected<std::string>
buildImage(ModuleOp lowered, capi::Image &image, ArrayRef<StringRef> names) {
  llvm::Expected<Translation> code =
      translateToLLVM(lowered, /*keepsNames=*/false);
  if (!code)
    return code.takeError();
  llvm::Module &module = *code->module;
  llvm::append_range(image.features, getUsedFeatures(*code->machine));
  if (llvm::Error error = checkHostCanRun(image.triple, image.features))
    return error;
  connectRuntime(module);
  // The one destructor frees the workspace, which is now the executable's.
  if (llvm::GlobalVariable *list = module.getNamedGlobal("llvm.global_dtors"))
    list->eraseFromParent();

  auto functions = llvm::map_to_vector(
      names, [&](StringRef name) { return module.getFunction(name); });
  // Without names, a user's `expf` cannot catch the calls that LLVM adds.
  for (llvm::GlobalObject &object : module.global_objects()) {
    if (object.isDeclaration() || object.hasAppendingLinkage())
      continue;
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
    object.setName("mask.own." + object.getName().str());
  }
  for (auto [index, function] : llvm::enumerate(functions))
    defineEntry(*function, image.functions[index])
        ->setName(capi::getEntryName(index));

  optimizeLLVM(module, *code->machine);
  llvm::Expected<std::string> object =
      generateCode(*code, llvm::CodeGenFileType::ObjectFile);
  if (!object)
    return object.takeError();
  image.object = *object;
  return capi::writeImage(image);
}

static FailureOr<MlirMaskExecutable> compileModule(ModuleOp module,
                                                   StringRef text) {
  Location loc = module.getLoc();
  CPUPipelineOptions options;
  std::string problem;
  llvm::raw_string_ostream os(problem);
  if (failed(options.parseFromString(text, os)))
    return emitError(loc) << "invalid pipeline options '" << text << "' "
                          << StringRef(problem).trim();
  if (llvm::Error error = checkHostCanRun(options.triple, {}))
    return emitError(loc, toString(std::move(error)));
  if (options.cpu.empty())
    options.cpu = "native";

  capi::Image image;
  SmallVector<StringRef> names;
  for (Operation &op : *module.getBody()) {
    if (isa<LLVM::GlobalCtorsOp, LLVM::GlobalDtorsOp>(op))
      return op.emitOpError("does not run in an executable");
    auto function = dyn_cast<func::FuncOp>(op);
    if (!function || !function.isPublic())
      continue;
    FailureOr<capi::Signature> signature = capi::getSignature(function);
    if (failed(signature))
      return failure();
    image.functions.push_back(std::move(*signature));
    names.push_back(function.getName());
    protectTensors(function);
    // The call checks the arrays itself, and needs no second entry.
    function->removeAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
  }
  if (names.empty())
    return emitError(loc, "the module has no public 'func.func' to call");
  locateAssertions(module);

  DialectRegistry translations;
  registerAllToLLVMIRTranslations(translations);
  module.getContext()->appendDialectRegistry(translations);
  PassManager pm(module.getContext());
  // The unrolled code in between is large, and passes through dozens of passes.
  pm.enableVerifier(false);
  buildLowerToLLVMPipeline(pm, options);
  if (failed(pm.run(module)) || failed(verify(module)))
    return failure();
  image.triple = module
                     ->getAttrOfType<StringAttr>(
                         LLVM::LLVMDialect::getTargetTripleAttrName())
                     .str();
  llvm::Expected<std::string> bytes = buildImage(module, image, names);
  llvm::Expected<MlirMaskExecutable> executable =
      bytes ? capi::load(std::move(*bytes)) : bytes.takeError();
  if (!executable)
    return emitError(loc, toString(executable.takeError()));
  return *executable;
}

MlirMaskExecutable mlirMaskCompile(MlirModule module, MlirStringRef options) {
  capi::initializeHost();
  return compileModule(unwrap(module), unwrap(options))
      .value_or(MlirMaskExecutable{nullptr});
}
