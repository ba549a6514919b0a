// The one header that a host compiler needs.

#ifndef MASK_MASK_H
#define MASK_MASK_H

#include "Mask/Pipelines/Pipelines.h"
#include "mlir/IR/DialectRegistry.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::mask {

/// Adds the mask dialect, the upstream dialects that it lowers through, and
/// the interfaces that its passes need on them.
void registerDialects(DialectRegistry &registry);

/// Makes Mask's passes and pipelines known to the textual pipeline parser.
void registerPasses();

/// The same bytes, where the parser takes them. Bytecode must lie as aligned as
/// its constants ask, which a small file or a pipe does not. May be given null.
std::unique_ptr<llvm::MemoryBuffer>
alignSource(std::unique_ptr<llvm::MemoryBuffer> source);

/// Has the context's diagnostic handler get the remarks of Mask's passes.
void enableRemarks(MLIRContext &context);

} // namespace mlir::mask

#endif // MASK_MASK_H
