// A tile in shared memory, laid out as tensor copies, `ldmatrix` and `wgmma`
// want it.
//
// The tile counts as a matrix, whose columns are its last dimension. That is
// cut into *panels* of up to 128 bytes a row, which lie one after the other.
// Within a panel, the 16-byte pieces of each row are *swizzled*: their numbers
// are xor-ed with the row's. So eight rows of one column lie in eight different
// banks, with no padding. The first rows of a panel of 128 bytes:
//
//   0 1 2 3 4 5 6 7
//   1 0 3 2 5 4 7 6
//   2 3 0 1 6 7 4 5

#ifndef MASK_LIB_BACKENDS_GPU_BLOCKS_IMAGE_H
#define MASK_LIB_BACKENDS_GPU_BLOCKS_IMAGE_H

#include "Layout.h"
#include "Mask/IR/MaskDialect.h"

namespace mlir::mask::threads {

using Values = SmallVector<Value>;

class BlockBuilder;

/// Points have the tile's order of dimensions, whatever `order` is.
struct Image {
  /// The dimension `innermost` of `type` gives the columns; by default, the
  /// last.
  explicit Image(TileType type, std::optional<int64_t> innermost = {});

  int64_t getBytes() const;
  int64_t getAlignment() const;
  int64_t getPanelBytes() const;
  /// How many elements from a column that is a multiple of `run` one access can
  /// move.
  int64_t getWidth(int64_t dim, int64_t run) const;

  Value getAddress(BlockBuilder &b, ValueRange point) const;
  Values load(BlockBuilder &b, ValueRange point, int64_t count) const;
  void store(BlockBuilder &b, ValueRange point, ValueRange elements) const;
  Values read(BlockBuilder &b, const Layout &layout) const;
  void write(BlockBuilder &b, const Layout &layout, ValueRange slots) const;
  /// Deals the points whose last subscript is a multiple of `step` to the
  /// threads. The code is a loop unless it `isUnrolled`.
  void forEachPoint(BlockBuilder &b, int64_t step, bool isUnrolled,
                    function_ref<void(ValueRange)> body) const;

  Ints shape;
  Type element;
  /// The dimensions as they lie in memory, the outermost first.
  Ints order;
  int64_t rows = 1;
  int64_t panelColumns;
  int64_t numPanels = 1;
  bool isSwizzled = false;
  /// The offset in shared memory.
  Value start;
  /// For each dimension, whether the elements past its extent are zero.
  SmallVector<bool> endsInZeros;

private:
  Value locate(BlockBuilder &b, ValueRange point) const;
  Value getMemory(BlockBuilder &b) const;
};

} // namespace mlir::mask::threads

#endif // MASK_LIB_BACKENDS_GPU_BLOCKS_IMAGE_H
