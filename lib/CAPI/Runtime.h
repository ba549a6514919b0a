// Lets a call fail without ending the process. Compiled code reaches the heap,
// OpenMP and its failed assertions through functions of ours. They note what
// the call holds, so that it can jump out of that code and lose nothing.

#ifndef MASK_LIB_CAPI_RUNTIME_H
#define MASK_LIB_CAPI_RUNTIME_H

#include "Mask/CAPI/Executable.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/Error.h"

#include <atomic>
#include <mutex>

namespace mlir::mask::capi {

/// Takes the place of the `dprintf` before an `abort`.
constexpr StringLiteral kFailName = "mask.fail";
/// Exchanges a block with the one that the executable keeps between calls.
constexpr StringLiteral kSwapWorkspaceName = "mask.swap_workspace";

/// The state of one call, which all its threads share.
class Call {
public:
  explicit Call(std::atomic<void *> &workspace) : workspace(workspace) {}

  /// Runs compiled code on this thread, until it ends or fails.
  void run(function_ref<void()> code);

  /// Makes `block`, from `malloc`, the call's own. It may be null.
  void hold(void *block);
  /// Gives `block` up. Returns whether it was the call's.
  bool release(void *block);
  /// Keeps the first failure.
  void fail(MlirMaskStatus why, StringRef text);
  void freeAll();

  std::atomic<void *> &workspace;
  MlirMaskStatus status = MlirMaskSuccess;
  std::string message;

private:
  std::mutex mutex;
  llvm::SmallPtrSet<void *, 16> blocks;
};

/// The address that compiled code gets for the external symbol `name`.
llvm::Expected<void *> findRuntimeSymbol(StringRef name);

} // namespace mlir::mask::capi

#endif // MASK_LIB_CAPI_RUNTIME_H
