// The mask dialect, its types, and the attributes that it puts on other ops.

#ifndef MASK_IR_MASKDIALECT_H
#define MASK_IR_MASKDIALECT_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"

#include "Mask/IR/MaskDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "Mask/IR/MaskTypes.h.inc"

namespace mlir::mask {

/// The limits on a tile or buffer: its rank, and the product of its capacities.
inline constexpr int64_t kMaxRank = 16;
inline constexpr int64_t kMaxElements = int64_t{1} << 26;

/// A strategy's name, on a loop or op. A linalg op may have one for each loop.
inline constexpr StringLiteral kStrategyAttr = "mask.strategy";
/// On a linalg op: a register-tile size for each loop, or 0 for any.
inline constexpr StringLiteral kTileSizesAttr = "mask.tile_sizes";
/// On a linalg op: its combiner is associative and commutative.
inline constexpr StringLiteral kAssociativeAttr = "mask.associative";
/// On a linalg op: its reductions run in the order of its loops.
inline constexpr StringLiteral kOrderedAttr = "mask.ordered";
/// On an `scf.for`: no iteration touches memory that another one writes, unless
/// both do so by atomic ops.
inline constexpr StringLiteral kIndependentAttr = "mask.independent";
/// On a memref argument: if it is written, it overlaps no other argument.
inline constexpr StringLiteral kDistinctAttr = "mask.distinct";

/// Whether a tile or buffer can hold elements of this type.
bool isScalarType(Type type);

/// The static shape of a tile, buffer, memref or tensor. Empty for a scalar.
ArrayRef<int64_t> getShapeOf(Type type);

/// The element type of a tile, buffer, memref or tensor, or the scalar itself.
Type getElementTypeOf(Type type);

/// The vector with the capacity and the elements of `type`.
VectorType getVectorType(TileType type);

} // namespace mlir::mask

#endif // MASK_IR_MASKDIALECT_H
