// What the handles of Mask/CAPI/Executable.h point to.

#ifndef MASK_LIB_CAPI_EXECUTABLE_H
#define MASK_LIB_CAPI_EXECUTABLE_H

#include "Image.h"

#include <atomic>

namespace mlir::mask::capi {

struct Function {
  Signature signature;
  Entry entry;
  /// The block that its executable keeps between calls.
  std::atomic<void *> *workspace;
};

/// Readies LLVM to compile and link for this machine.
void initializeHost();

/// Links the image in `bytes` into this process.
llvm::Expected<MlirMaskExecutable> load(std::string bytes);

} // namespace mlir::mask::capi

#endif // MASK_LIB_CAPI_EXECUTABLE_H
