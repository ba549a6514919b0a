// Declares and registers the passes of Passes.td.

#ifndef MASK_TRANSFORMS_PASSES_H
#define MASK_TRANSFORMS_PASSES_H

#include "Mask/Target/VectorBits.h"
#include "Mask/Transforms/PassBase.h"

namespace mlir::mask {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Mask/Transforms/Passes.h.inc"

} // namespace mlir::mask

#endif // MASK_TRANSFORMS_PASSES_H
