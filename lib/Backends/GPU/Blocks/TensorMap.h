// The tensor memory accelerator of sm_90a. The host describes the memref in a
// tensor map, which is a parameter of the kernel. One thread asks for a box of
// it, and all wait on an mbarrier. What lies outside the map is filled with
// zero.

#ifndef MASK_LIB_BACKENDS_GPU_BLOCKS_TENSORMAP_H
#define MASK_LIB_BACKENDS_GPU_BLOCKS_TENSORMAP_H

#include "Footprint.h"

namespace mlir::mask::threads {

class TensorMap {
public:
  static bool suits(BlockBuilder &b, LoadOp load, const Image &model);
  TensorMap(BlockBuilder &b, LoadOp load, const Image &model, int64_t stages);

  Value canCopy(const Footprint &footprint);
  void start(const Footprint &footprint, const Image &image, Value stage);
  void wait(Value stage);

  /// For each dimension of the tile, whether the map ends where its extent
  /// does.
  SmallVector<bool> endsWithTile;

private:
  Value describe(LoadOp load, const Image &model);
  Value getMBarrier(Value stage);

  BlockBuilder &b;
  Ints box;
  /// Whether the memref's sizes and strides allow a map.
  Value isValid;
  Value map;
  /// One for each stage, and this thread's record of their parities, in bits.
  Value mbarriers;
  Value parities;
};

} // namespace mlir::mask::threads

#endif // MASK_LIB_BACKENDS_GPU_BLOCKS_TENSORMAP_H
