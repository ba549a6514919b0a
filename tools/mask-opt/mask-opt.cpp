// mlir-opt with Mask's dialect, passes and pipelines.

#include "../common/OutputFile.h"
#include "Mask/Mask.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;

static LogicalResult fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "mask-opt") << message << "\n";
  return failure();
}

/// Upstream's driver empties `output` before it starts and deletes it if it
/// fails, even when it is the input. This one writes once all has succeeded.
static LogicalResult processFile(StringRef input, StringRef output,
                                 DialectRegistry &registry,
                                 const MlirOptMainConfig &config) {
  std::string message;
  std::unique_ptr<llvm::MemoryBuffer> buffer =
      mask::alignSource(openInputFile(input, &message));
  if (!buffer)
    return fail(message);
  if (output == "-")
    return MlirOptMain(llvm::outs(), std::move(buffer), registry, config);
  std::string result;
  llvm::raw_string_ostream os(result);
  if (failed(MlirOptMain(os, std::move(buffer), registry, config)))
    return failure();
  if (std::error_code error = mask::writeFile(output, result))
    return fail("cannot write '" + output + "': " + error.message());
  return success();
}

int main(int argc, char **argv) {
  registerAllPasses();
  mask::registerPasses();
  DialectRegistry registry;
  mask::registerDialects(registry);
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "Mask optimizer driver\n", registry);
  auto config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  llvm::InitLLVM init(argc, argv);
  return asMainReturnCode(processFile(input, output, registry, config));
}
