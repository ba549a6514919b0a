// From the LLVM dialect to machine code.

#ifndef MASK_CODEGEN_CODEGEN_H
#define MASK_CODEGEN_CODEGEN_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::mask {

/// LLVM IR, with the machine that it was lowered for.
struct Translation {
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  std::unique_ptr<llvm::TargetMachine> machine;
};

/// Translates the result of a pipeline, and takes its large constants away.
/// The caller has registered LLVM's target and MLIR's translations.
llvm::Expected<Translation> translateToLLVM(ModuleOp module, bool keepsNames);

/// Like `clang -O2` without the vectorizers, so that all vector code is Mask's.
void optimizeLLVM(llvm::Module &module, llvm::TargetMachine &machine);

/// The bytes of an object file, or assembly.
llvm::Expected<std::string> generateCode(Translation &code,
                                         llvm::CodeGenFileType type);

/// The features of the CPU that code for `machine` may use.
SmallVector<std::string> getUsedFeatures(const llvm::TargetMachine &machine);

/// An error that names the cause, if this machine cannot execute such code.
llvm::Error checkHostCanRun(StringRef triple, ArrayRef<std::string> features);

} // namespace mlir::mask

#endif // MASK_CODEGEN_CODEGEN_H
