#include "Compiler.h"

#include "Mask/CAPI/Mask.h"
#include "mlir-c/Diagnostics.h"
#include "mlir-c/RegisterEverything.h"

#include <mutex>

using namespace mlir::mask::python;

static MlirStringRef toRef(std::string_view text) {
  return mlirStringRefCreate(text.data(), text.size());
}

static MlirLogicalResult keepMessage(MlirDiagnostic diagnostic,
                                     void *messages) {
  static constexpr const char *kSeverities[] = {"error", "warning", "note",
                                                "remark"};
  std::string place, text;
  mlirLocationPrint(mlirDiagnosticGetLocation(diagnostic), appendText, &place);
  mlirDiagnosticPrint(diagnostic, appendText, &text);
  static_cast<std::vector<Message> *>(messages)->emplace_back(
      kSeverities[mlirDiagnosticGetSeverity(diagnostic)], place, text);
  for (intptr_t i = 0; i < mlirDiagnosticGetNumNotes(diagnostic); ++i)
    (void)keepMessage(mlirDiagnosticGetNote(diagnostic, i), messages);
  return mlirLogicalResultSuccess();
}

static MlirContext createContext() {
  static std::once_flag once;
  std::call_once(once, [] {
    mlirRegisterAllPasses();
    mlirMaskRegisterPasses();
  });
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirMaskRegisterDialects(registry);
  MlirContext context =
      mlirContextCreateWithRegistry(registry, /*threadingEnabled=*/true);
  mlirDialectRegistryDestroy(registry);
  return context;
}

Compiler::Compiler(std::string_view source, std::string_view name)
    : context(createContext()) {
  mlirContextAttachDiagnosticHandler(context, keepMessage, &messages, nullptr);
  mlirMaskEnableRemarks(context);
  module = mlirMaskParseModule(context, toRef(source), toRef(name));
}

Compiler::~Compiler() {
  if (!mlirModuleIsNull(module))
    mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

std::optional<std::string> Compiler::lower(std::string_view pipeline) {
  if (mlirModuleIsNull(module))
    return std::nullopt;
  MlirOperation root = mlirModuleGetOperation(module);
  MlirPassManager pm = mlirPassManagerCreate(context);
  std::string text;
  bool isDone = mlirLogicalResultIsSuccess(
      mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(pm),
                            toRef(pipeline), appendText, &text));
  if (isDone)
    isDone = mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(pm, root));
  else
    messages.emplace_back("error", "", "invalid pipeline: " + text);
  mlirPassManagerDestroy(pm);
  if (!isDone)
    return std::nullopt;
  mlirOperationPrint(root, appendText, &text);
  return text;
}

MlirMaskExecutable Compiler::compile(std::string_view options) {
  if (mlirModuleIsNull(module))
    return {nullptr};
  return mlirMaskCompile(module, toRef(options));
}
