// Declares and registers the passes of Passes.td.

#ifndef MASK_CONVERSION_PASSES_H
#define MASK_CONVERSION_PASSES_H

#include "Mask/Transforms/PassBase.h"

namespace mlir::mask {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Mask/Conversion/Passes.h.inc"

} // namespace mlir::mask

#endif // MASK_CONVERSION_PASSES_H
