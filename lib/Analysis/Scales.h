// Extents that follow the width of the hardware's vectors.

#ifndef MASK_LIB_ANALYSIS_SCALES_H
#define MASK_LIB_ANALYSIS_SCALES_H

#include "Mask/Analysis/Extents.h"
#include "mlir/IR/Builders.h"

namespace mlir::mask {

/// The least `k` for which `extent` is known to be at most `k * vector.vscale`,
/// or 0 if there is none.
int64_t findScale(const Extent &extent);

/// Emits `k * vector.vscale`.
Value createScaled(ImplicitLocOpBuilder &b, int64_t k);

/// Whether any extent under `root` may have a scale.
bool usesScales(Operation *root);

} // namespace mlir::mask

#endif // MASK_LIB_ANALYSIS_SCALES_H
