// Compiles a module to an object, a shared library, assembly or LLVM IR. See
// docs/mask-compile.md.

#include "../common/OutputFile.h"
#include "Header.h"
#include "Link.h"
#include "Mask/CodeGen/CodeGen.h"
#include "Mask/Mask.h"
#include "Progress.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::compile;
using llvm::createStringError;
namespace cl = llvm::cl;

namespace {
enum class Format : uint8_t { Object, SharedLibrary, Assembly, LLVMIR };

struct Flags {
  cl::OptionCategory category{"mask-compile options"};
  cl::cat cat{category};
  cl::opt<std::string> input{cl::Positional, cl::Required, cl::desc("<file>"),
                             cat};
  cl::opt<std::string> output{
      "o", cl::Required, cl::value_desc("file"), cat,
      cl::desc("The output; its suffix is .o, .so, .s or .ll")};
  cl::opt<std::string> options{"options", cl::desc("Options of the pipeline"),
                               cat};
  cl::opt<bool> gpu{"gpu", cl::desc("Compile with mask-lower-to-nvvm"), cat};
  cl::opt<std::string> header{
      "header", cl::value_desc("file"), cat,
      cl::desc("Also write a C header for the public functions")};
  cl::opt<std::string> linker{
      "linker", cl::init("cc"), cl::value_desc("program"), cat,
      cl::desc("The C compiler that links a shared library (default: cc)")};
  cl::opt<bool> remarks{"remarks", cl::desc("Print Mask's remarks"), cat};
};
} // namespace

static llvm::Expected<Format> getFormat(StringRef path) {
  StringRef suffix = llvm::sys::path::extension(path);
  auto format = llvm::StringSwitch<std::optional<Format>>(suffix)
                    .Case(".o", Format::Object)
                    .Case(".so", Format::SharedLibrary)
                    .Case(".s", Format::Assembly)
                    .Case(".ll", Format::LLVMIR)
                    .Default(std::nullopt);
  if (format)
    return *format;
  return createStringError("'" + path + "' has the unknown suffix '" + suffix +
                           "'; the choices are .o, .so, .s, .ll");
}

template <typename Options>
static llvm::Error addPipeline(PassManager &pm, StringRef text,
                               void (*build)(OpPassManager &,
                                             const Options &)) {
  Options options;
  std::string problem;
  llvm::raw_string_ostream os(problem);
  if (failed(options.parseFromString(text, os)))
    return createStringError("invalid pipeline options " +
                             StringRef(problem).trim());
  build(pm, options);
  return llvm::Error::success();
}

static llvm::Error save(StringRef path, StringRef bytes) {
  if (std::error_code error = writeFile(path, bytes))
    return createStringError("cannot write '" + path + "': " + error.message());
  return llvm::Error::success();
}

static bool usesOpenMP(ModuleOp module) {
  return module
      .walk([](Operation *op) {
        return op->getName().getDialectNamespace() == "omp"
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

/// A shared library is still an object here.
static llvm::Expected<std::string> emit(ModuleOp module, Format format,
                                        Progress &progress) {
  llvm::Expected<Translation> code =
      translateToLLVM(module, /*keepsNames=*/format == Format::LLVMIR);
  if (!code)
    return code.takeError();
  progress.enter("optimizing");
  optimizeLLVM(*code->module, *code->machine);
  progress.enter("generating code");
  if (format != Format::LLVMIR)
    return generateCode(*code, format == Format::Assembly
                                   ? llvm::CodeGenFileType::AssemblyFile
                                   : llvm::CodeGenFileType::ObjectFile);
  std::string text;
  llvm::raw_string_ostream(text) << *code->module;
  return text;
}

static llvm::Error compileFile(const Flags &flags, MLIRContext &context) {
  llvm::Expected<Format> format = getFormat(flags.output);
  if (!format)
    return format.takeError();
  llvm::ErrorOr<std::string> linker = llvm::sys::findProgramByName(
      flags.linker.empty() ? StringRef("cc") : flags.linker);
  if (*format == Format::SharedLibrary &&
      (!linker || !llvm::sys::fs::can_execute(*linker)))
    return createStringError("cannot find the linker '" + flags.linker +
                             "'; name a C compiler with --linker");
  PassManager pm(&context);
  // The input and the result are verified. The unrolled code in between is
  // large, and passes through dozens of passes.
  pm.enableVerifier(false);
  if (llvm::Error error =
          flags.gpu ? addPipeline(pm, flags.options, buildLowerToNVVMPipeline)
                    : addPipeline(pm, flags.options, buildLowerToLLVMPipeline))
    return error;

  Progress progress;
  progress.enter("reading");
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> file =
      alignSource(openInputFile(flags.input, &problem));
  if (!file)
    return createStringError(problem);
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(file), llvm::SMLoc());
  SourceMgrDiagnosticHandler printer(*sources, &context);
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    std::unique_lock paused = progress.pause();
    printer.emitDiagnostic(diagnostic.getLocation(), diagnostic.str(),
                           diagnostic.getSeverity());
    for (Diagnostic &note : diagnostic.getNotes())
      printer.emitDiagnostic(note.getLocation(), note.str(),
                             note.getSeverity());
  });
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return createStringError("'" + flags.input + "' is not a valid module");
  requestCInterfaces(*module);
  FailureOr<std::string> header =
      flags.header.empty() ? std::string() : writeHeader(*module);

  progress.enter("lowering");
  if (failed(header) || failed(pm.run(*module)) || failed(verify(*module)))
    return createStringError("cannot compile '" + flags.input + "'");
  llvm::Expected<std::string> bytes = emit(*module, *format, progress);
  if (bytes && *format == Format::SharedLibrary) {
    // The linker has its own messages.
    std::unique_lock paused = progress.pause();
    bytes = link(*linker, *bytes, usesOpenMP(*module));
  }
  if (!bytes)
    return bytes.takeError();
  // The output comes last, so that a build system never takes it for new after
  // a failure.
  if (!flags.header.empty())
    if (llvm::Error error = save(flags.header, *header))
      return error;
  return save(flags.output, *bytes);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(argc, argv, "Compiles a module with Mask\n");

  DialectRegistry registry;
  registerDialects(registry);
  registerAllToLLVMIRTranslations(registry);
  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);
  if (flags.remarks)
    enableRemarks(context);
  llvm::Error error = compileFile(flags, context);
  if (!error)
    return 0;
  llvm::WithColor::error(llvm::errs(), "mask-compile")
      << toString(std::move(error)) << "\n";
  return 1;
}
