// The one header that a host compiler needs.

#ifndef MASK_MASK_H
#define MASK_MASK_H

#include "Mask/Pipelines/Pipelines.h"
#include "mlir/IR/DialectRegistry.h"

namespace mlir::mask {

/// Adds the mask dialect, the upstream dialects that it lowers through, and
/// the interfaces that its passes need on them.
void registerDialects(DialectRegistry &registry);

/// Makes Mask's passes and pipelines known to the textual pipeline parser.
void registerPasses();

} // namespace mlir::mask

#endif // MASK_MASK_H
