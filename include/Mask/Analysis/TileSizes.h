// Infers the size of the tiles in which each tensor is computed and used.

#ifndef MASK_ANALYSIS_TILESIZES_H
#define MASK_ANALYSIS_TILESIZES_H

#include "mlir/Analysis/DataFlowFramework.h"

namespace mlir::mask {

/// What is known of the tile size along one dimension or loop.
///
///   ? join 8 = 8      8 join 8 = 8      8 join 16 = !      ! join 8 = !
///
/// `?` means that nothing suggests a size, and `!` that suggestions disagree.
/// Neither of two sizes is right for both users, so the larger does not win.
class TileSize {
public:
  TileSize() = default;
  /// `size`, or `?` for 0.
  explicit TileSize(int64_t size) : value(size) {}

  /// The size, or 0 for `?` and `!`.
  int64_t getOrZero() const { return value == kConflict ? 0 : value; }
  TileSize join(TileSize other) const;
  /// This size times `numerator / denominator`, or `?` if that is no whole
  /// number or more than a tile can hold. `?` and `!` stay as they are.
  TileSize scale(int64_t numerator, int64_t denominator) const;

  bool operator==(TileSize other) const { return value == other.value; }
  void print(raw_ostream &os) const;

private:
  static constexpr int64_t kConflict = -1;
  int64_t value = 0;
};

/// Sizes start at each `mask.tile_hint`, and flow both forward and backward:
///
/// - between all dimensions that one loop of a linalg op or of a
///   `mask.inner_tiled` indexes;
/// - through elementwise ops, softmax, casts, pads and slices;
/// - through `linalg.pack` and `unpack`, where a size of 32 with an inner tile
///   of 8 is an outer size of 4; an inner tile alone suggests nothing;
/// - along loop carries and the results of branches.
///
/// A hint passes on only its own sizes, and what arrives for a size of 0. A
/// `tensor.empty` passes on nothing, since unrelated ops often share one.
class TileSizeAnalysis {
public:
  explicit TileSizeAnalysis(Operation *root);

  /// One size for each dimension of a ranked tensor.
  SmallVector<TileSize> getDimSizes(Value tensor) const;
  /// One size for each loop of a linalg op, or each outer loop of a
  /// `mask.inner_tiled`.
  SmallVector<TileSize> getLoopSizes(Operation *op) const;

private:
  DataFlowSolver solver;
};

} // namespace mlir::mask

#endif // MASK_ANALYSIS_TILESIZES_H
