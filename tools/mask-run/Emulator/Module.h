// A module of kernels, compiled for the host.

#ifndef MASK_RUN_EMULATOR_MODULE_H
#define MASK_RUN_EMULATOR_MODULE_H

#include "Block.h"
#include "Memory.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

#include <deque>

namespace mlir::mask::run::emulator {

struct Module;

struct Function {
  const Module *module;
  std::string name;
  void (*entry)(void **parameters) = nullptr;
  /// Its shared variables of static size.
  std::vector<Region> shared;
  /// Its `maxntid` and `reqntid`, if it has them.
  std::optional<Dim3> maxBlockSize, requiredBlockSize;
  /// Set through the driver.
  std::optional<uint64_t> maxDynamicShared;
};

struct Module {
  /// `image` is the object that `embedKernels` made.
  explicit Module(llvm::StringRef image);

  /// Such as 80, for sm_80.
  unsigned chip = 0;
  llvm::StringMap<Function> kernels;
  /// Its variables in global and constant memory.
  std::vector<Region> variables;
  uint64_t dynamicSharedAddress = 0;
  std::deque<Instruction> instructions;
  std::unique_ptr<llvm::orc::LLJIT> jit;
};

} // namespace mlir::mask::run::emulator

#endif // MASK_RUN_EMULATOR_MODULE_H
