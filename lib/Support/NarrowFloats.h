// Arithmetic on floats that the hardware does not compute in.

#ifndef MASK_LIB_SUPPORT_NARROWFLOATS_H
#define MASK_LIB_SUPPORT_NARROWFLOATS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::mask {

/// Whether `type` is an 8-bit float with a sign and a zero, as all but one are.
bool isFloat8(Type type);

/// Whether sums of `type` are kept in `f32`.
inline bool isNarrowFloat(Type type) {
  return type.isF16() || type.isBF16() || isFloat8(type);
}

/// Picks the narrow floats that are computed in `f32`.
using EmulatedTypes = bool (*)(Type);

/// Has each op under `root` extend such operands and round its result, without
/// the roundings that change nothing. The conversions then become operations on
/// bits, apart from those of `f16`.
void emulateNarrowFloats(Operation *root, EmulatedTypes isEmulated);

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_NARROWFLOATS_H
