// Loads an image, and tells what is in it.

#include "Executable.h"

#include "Mask/CodeGen/CodeGen.h"
#include "Runtime.h"
#include "mlir/CAPI/Support.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;
using namespace mlir::mask;
namespace orc = llvm::orc;

namespace {
struct Executable {
  ~Executable() { std::free(workspace); }

  std::string bytes;
  std::unique_ptr<orc::LLJIT> jit;
  std::vector<capi::Function> functions;
  std::atomic<void *> workspace = nullptr;
};
} // namespace

void capi::initializeHost() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
  });
}

static llvm::Error defineImports(orc::LLJIT &jit, llvm::MemoryBufferRef bytes) {
  auto object = llvm::object::ObjectFile::createObjectFile(bytes);
  if (!object)
    return object.takeError();
  orc::SymbolMap imports;
  for (const llvm::object::SymbolRef &symbol : (*object)->symbols()) {
    StringRef name = llvm::cantFail(symbol.getName());
    if (!(llvm::cantFail(symbol.getFlags()) &
          llvm::object::SymbolRef::SF_Undefined) ||
        name == "_GLOBAL_OFFSET_TABLE_")
      continue;
    llvm::Expected<void *> address = capi::findRuntimeSymbol(name);
    if (!address)
      return address.takeError();
    imports[jit.mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(*address),
                                          llvm::JITSymbolFlags::Exported};
  }
  return jit.getMainJITDylib().define(orc::absoluteSymbols(std::move(imports)));
}

llvm::Expected<MlirMaskExecutable> capi::load(std::string bytes) {
  initializeHost();
  auto executable = std::make_unique<Executable>();
  executable->bytes = std::move(bytes);
  llvm::Expected<Image> image = readImage(executable->bytes);
  if (!image)
    return image.takeError();
  if (llvm::Error error = checkHostCanRun(image->triple, image->features))
    return error;
  if (llvm::Error error = orc::LLJITBuilder()
                              .setPlatformSetUp(orc::setUpInactivePlatform)
                              .create()
                              .moveInto(executable->jit))
    return error;
  orc::LLJIT &jit = *executable->jit;
  llvm::MemoryBufferRef object(image->object, "mask");
  if (llvm::Error error = defineImports(jit, object))
    return error;
  if (llvm::Error error = jit.addObjectFile(llvm::MemoryBuffer::getMemBuffer(
          object, /*RequiresNullTerminator=*/false)))
    return error;
  for (auto [index, signature] : llvm::enumerate(image->functions)) {
    llvm::Expected<orc::ExecutorAddr> entry = jit.lookup(getEntryName(index));
    if (!entry)
      return entry.takeError();
    executable->functions.push_back(
        {std::move(signature), entry->toPtr<Entry>(), &executable->workspace});
  }
  return MlirMaskExecutable{executable.release()};
}

static Executable &unwrap(MlirMaskExecutable executable) {
  return *static_cast<Executable *>(executable.ptr);
}

static const capi::Signature &unwrap(MlirMaskFunction function) {
  return static_cast<const capi::Function *>(function.ptr)->signature;
}

static MlirMaskParameter wrap(const capi::Parameter &parameter) {
  return {parameter.kind, wrap(StringRef(parameter.element)),
          parameter.elementBytes,
          static_cast<intptr_t>(parameter.sizes.size())};
}

MlirMaskExecutable mlirMaskExecutableLoad(MlirStringRef bytes,
                                          MlirStringCallback onError,
                                          void *userData) {
  llvm::Expected<MlirMaskExecutable> loaded = capi::load(unwrap(bytes).str());
  if (loaded)
    return *loaded;
  onError(wrap(StringRef(toString(loaded.takeError()))), userData);
  return {nullptr};
}

MlirStringRef mlirMaskExecutableGetBytes(MlirMaskExecutable executable) {
  return wrap(StringRef(unwrap(executable).bytes));
}

void mlirMaskExecutableDestroy(MlirMaskExecutable executable) {
  delete static_cast<Executable *>(executable.ptr);
}

intptr_t mlirMaskExecutableGetNumFunctions(MlirMaskExecutable executable) {
  return unwrap(executable).functions.size();
}

MlirMaskFunction mlirMaskExecutableGetFunction(MlirMaskExecutable executable,
                                               intptr_t index) {
  return {&unwrap(executable).functions[index]};
}

MlirMaskFunction mlirMaskExecutableLookup(MlirMaskExecutable executable,
                                          MlirStringRef name) {
  for (const capi::Function &function : unwrap(executable).functions)
    if (function.signature.name == unwrap(name))
      return {&function};
  return {nullptr};
}

MlirStringRef mlirMaskFunctionGetName(MlirMaskFunction function) {
  return wrap(StringRef(unwrap(function).name));
}

MlirStringRef mlirMaskFunctionGetType(MlirMaskFunction function) {
  return wrap(StringRef(unwrap(function).type));
}

intptr_t mlirMaskFunctionGetNumArguments(MlirMaskFunction function) {
  return unwrap(function).arguments.size();
}

intptr_t mlirMaskFunctionGetNumResults(MlirMaskFunction function) {
  return unwrap(function).results.size();
}

MlirMaskParameter mlirMaskFunctionGetArgument(MlirMaskFunction function,
                                              intptr_t index) {
  return wrap(unwrap(function).arguments[index]);
}

MlirMaskParameter mlirMaskFunctionGetResult(MlirMaskFunction function,
                                            intptr_t index) {
  return wrap(unwrap(function).results[index]);
}
