#include "Host.h"

#include "Error.h"
#include "Mask/CodeGen/CodeGen.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace mlir::mask;

void run::initializeHost() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  // With AVX, FastISel folds a scalar load into a blend that reads 16 bytes.
  // Mask's code avoids that, but the reference and an oracle do not.
  // Only the option turns it off: it overrides a target machine's setting.
  cl::getRegisteredOptions()["fast-isel"]->addOccurrence(0, "fast-isel",
                                                         "false");
}

std::unique_ptr<TargetMachine>
run::createHostMachine(StringRef triple, StringRef cpu, StringRef features) {
  if (llvm::Error error = checkHostCanRun(triple, {}))
    fail(toString(std::move(error)));
  orc::JITTargetMachineBuilder builder((Triple(sys::getProcessTriple())));
  if (cpu == "native")
    builder = cantFail(orc::JITTargetMachineBuilder::detectHost());
  else
    builder.setCPU(cpu.str());
  builder.addFeatures(SubtargetFeatures(features).getFeatures());
  std::unique_ptr<TargetMachine> machine =
      cantFail(builder.createTargetMachine());
  if (llvm::Error error = checkHostCanRun(triple, getUsedFeatures(*machine)))
    fail(toString(std::move(error)));
  return machine;
}

orc::JITTargetMachineBuilder run::detectExactHost() {
  auto host = cantFail(orc::JITTargetMachineBuilder::detectHost());
  if (host.getTargetTriple().isX86())
    host.addFeatures({"-avx512bf16", "-avxneconvert"});
  return host;
}
