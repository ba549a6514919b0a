// Builds the index arithmetic, views and storage that the tile passes share.

#ifndef MASK_LIB_TILES_MEMORY_H
#define MASK_LIB_TILES_MEMORY_H

#include "Mask/IR/MaskOps.h"
#include "mlir/IR/Builders.h"

namespace mlir::mask::tiles {

/// One index for each dimension.
using Indices = SmallVector<Value>;

/// The elements of a memref that an access reaches.
struct Window {
  /// Where they start in the memref.
  Indices offsets;
  /// Where they start in the tile: not 0 under a negative offset.
  Indices skipped;
  /// How many there are, for each dimension of the tile.
  Indices sizes;
};

/// No result wraps, whatever the operands, and what the operands' ranges decide
/// is not emitted.
class MemoryBuilder : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  Value index(int64_t value);
  Indices indices(ArrayRef<int64_t> values);
  Indices zeros(size_t count);
  Value min(Value lhs, Value rhs);
  Value max(Value lhs, Value rhs);
  /// `value` cut to `[0, limit]`.
  Value clamp(Value value, Value limit);
  /// The difference of two values that are known not to be far apart.
  Value sub(Value lhs, Value rhs);
  Value compare(arith::CmpIPredicate predicate, Value lhs, Value rhs);
  Value both(Value lhs, Value rhs);
  Value either(Value lhs, Value rhs);
  Value boolean(bool value);
  Value zero(Type element);

  /// Chooses between two tiles, lane by lane.
  Value select(Value mask, Value chosen, Value other);
  /// The extra mask of `op`, repeated along the dimensions that it lacks.
  Value getFullRankMask(MaskableOpInterface op);

  Indices getShape(Value memref);
  /// The valid shape of a tile, by `mask.valid_dim`.
  Indices getValidShape(Value tile);
  /// The capacity of `access`, cut by its sizes and by the end of its memref.
  Indices getExtents(AccessOpInterface access);
  /// The part of a tile of `extents` that lies inside the memref of `access`.
  Window getWindow(AccessOpInterface access, ValueRange extents);
  /// The same for a box of any signed `sizes` that spans `dims` of `memref`.
  Window getWindow(Value memref, ValueRange offsets, ValueRange sizes,
                   ArrayRef<int64_t> dims);

  /// A view with the dimensions `dims` of `memref` (default: all).
  Value subview(Value memref, ValueRange offsets, ValueRange sizes,
                ArrayRef<int64_t> dims = {});
  /// Uninitialized storage on the stack, aligned for any vector.
  Value allocate(MemRefType type);
  /// The same for the whole capacity of a tile, or for a scalar.
  Value allocateFor(Type type);
  /// Writes the valid elements of a tile, or a scalar, at the origin.
  void storeWhole(Value value, Value storage);
  /// New storage that holds the valid elements of `tile`.
  Value stage(Value tile);
  /// The tile of `type` at the origin of `storage`, with the valid shape
  /// `sizes`.
  Value loadWhole(TileType type, Value storage, ValueRange sizes);
};

/// Whether every valid element of `access` is known to lie inside its memory.
bool liesInside(AccessOpInterface access);

/// Whether two accesses put each lane of one tile type at the same address.
bool haveSameLanes(AccessOpInterface lhs, AccessOpInterface rhs);

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_MEMORY_H
