#ifndef MASK_COMPILE_LINK_H
#define MASK_COMPILE_LINK_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::mask::compile {

/// Has the C compiler `linker` make a shared library of `object`.
llvm::Expected<std::string> link(StringRef linker, StringRef object,
                                 bool needsOpenMP);

} // namespace mlir::mask::compile

#endif // MASK_COMPILE_LINK_H
