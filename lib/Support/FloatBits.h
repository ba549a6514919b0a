// Converts `bf16` and the 8-bit floats by operations on their bits. All of
// these take scalars or vectors.

#ifndef MASK_LIB_SUPPORT_FLOATBITS_H
#define MASK_LIB_SUPPORT_FLOATBITS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::mask {

/// `element`, in the shape of `type`.
Type withElement(Type type, Type element);

/// The constant `number`, which `type` must hold exactly.
Value createNumber(ImplicitLocOpBuilder &b, Type type, double number);

/// The `f32` that equals `narrow`.
Value extendByBits(ImplicitLocOpBuilder &b, Value narrow);

/// The `narrow` float nearest to an `f32`, with ties to even. Too large a value
/// gives an infinity or, in a type without one, a NaN.
Value roundByBits(ImplicitLocOpBuilder &b, Value single, FloatType narrow);

/// An `f64` as an `f32` that rounds to the same narrow float: towards zero,
/// with the last bit set if that is inexact.
Value roundToOdd(ImplicitLocOpBuilder &b, Value twice);

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_FLOATBITS_H
