// The hardware's asynchronous copies of a box into shared memory.

#ifndef MASK_LIB_BACKENDS_GPU_BLOCKS_BOXCOPY_H
#define MASK_LIB_BACKENDS_GPU_BLOCKS_BOXCOPY_H

#include "TensorMap.h"

namespace mlir::mask::threads {

/// The copies of one load, of which one for each of its `stages` may be under
/// way. They read only what lies inside the memref. Each takes the first way
/// that its alignment allows: a tensor map, `cp.async` of 16 bytes or of 4, or
/// ordinary loads at its end.
///
/// Between `start` and `finish` come `commitCopies`, `waitForCopies` and
/// `publish`.
class BoxCopy {
public:
  BoxCopy(BlockBuilder &b, LoadOp load, const Image &model, int64_t stages,
          bool mayUseMap);

  /// `stage` has 32 bits.
  void start(const Footprint &footprint, const Image &image, Value stage);
  /// Returns the loaded tile.
  Tile finish(LoadOp load, Image image, Value stage, ValueRange mask);

private:
  Value takesMap(const Footprint &footprint);

  BlockBuilder &b;
  std::optional<TensorMap> map;
};

/// Closes a group of this thread's `cp.async` copies.
void commitCopies(BlockBuilder &b);
/// Waits for all of them but the `pending` latest.
void waitForCopies(BlockBuilder &b, int64_t pending);

} // namespace mlir::mask::threads

#endif // MASK_LIB_BACKENDS_GPU_BLOCKS_BOXCOPY_H
