// A contraction reads both factors from shared memory, and each thread keeps
// its own accumulators. Only the depth needs care at the edge: an idle row or
// column reaches only accumulators that are idle.

#ifndef MASK_LIB_BACKENDS_GPU_BLOCKS_CONTRACTION_H
#define MASK_LIB_BACKENDS_GPU_BLOCKS_CONTRACTION_H

#include "BlockBuilder.h"

namespace mlir::mask::threads {

struct SharedFactor {
  Image image;
  /// The loop along each dimension.
  Ints loops;
  bool isUnsigned;

  /// The loop along the image's columns.
  int64_t getInnermostLoop() const { return loops[image.order.back()]; }
};

/// A contraction whose factors are ready.
struct Products {
  /// The point of the loops for an accumulator's point and a depth.
  Values join(ValueRange place, ValueRange depth) const;

  BlockBuilder &b;
  ContractOp op;
  const Layout &layout;
  /// The loops of the accumulator, and the others.
  Ints kept;
  Ints depths;
  Ints capacities;
  Values extents;
  SmallVector<SharedFactor, 2> factors;
};

/// Adds all products to `sums`. Both images must be zero past the extent of the
/// last depth, and have that depth or the accumulator's side as their columns.
Values addOnTensorCores(const Products &products, ValueRange sums);

} // namespace mlir::mask::threads

#endif // MASK_LIB_BACKENDS_GPU_BLOCKS_CONTRACTION_H
