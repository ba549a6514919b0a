// Run-time checks that let a large tile be read where it lies, and the copies
// that are made when one fails.

#ifndef MASK_LIB_TILES_STAGING_H
#define MASK_LIB_TILES_STAGING_H

#include "Memory.h"

namespace mlir::mask::tiles {

/// A memref with the valid elements of `load`, which has no extra mask. It is
/// a view of the source unless `mustCopy`, or an element lies before the
/// source.
Value viewOrCopy(MemoryBuilder &b, LoadOp load, ValueRange extents,
                 bool mustCopy);

/// Whether the addresses of one memref are all below those of the other.
Value areApart(MemoryBuilder &b, Value lhs, Value rhs);

/// Storage that a rare path takes from the heap.
struct Borrowed {
  Value memref;
  /// True if that path did not run.
  Value isUnused;

  void free(MemoryBuilder &b) const;
};

/// `view`, which holds the elements of a tile of `type`, or a copy of it if it
/// overlaps `written`. Where `isElementwise` (an `i1`, or null for false), the
/// very same elements do not count, since each is read before it is written.
/// A copy that is too large for the stack is added to `borrowed`.
Value copyIfOverlapping(MemoryBuilder &b, Value view, TileType type,
                        Value written, Value isElementwise,
                        SmallVectorImpl<Borrowed> &borrowed);

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_STAGING_H
