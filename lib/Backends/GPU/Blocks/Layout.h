// Which thread of a block holds which elements of a tile.
//
// Each bit of a thread's number moves it along one dimension, and each thread
// holds the same slots from there. A 4x16 tile on 8 threads, in runs of 4:
//
//   bits    (1, 4) (1, 8) (0, 1)        thread 5 starts at [1, 4]
//   slots   [0, 0] .. [0, 3], [2, 0] .. [2, 3]
//
// Threads and slots may reach past the capacity. Such an element is past every
// extent, so it needs no rule of its own.

#ifndef MASK_LIB_BACKENDS_GPU_BLOCKS_LAYOUT_H
#define MASK_LIB_BACKENDS_GPU_BLOCKS_LAYOUT_H

#include "Target/Chips.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::mask::threads {

using Ints = SmallVector<int64_t>;

/// The entries of `values` at `dims`.
template <typename Range>
auto pick(const Range &values, ArrayRef<int64_t> dims) {
  SmallVector<std::decay_t<decltype(values[0])>> picked;
  for (int64_t dim : dims)
    picked.push_back(values[dim]);
  return picked;
}

struct Layout {
  /// Threads that differ in a bit with no stride hold the same elements.
  struct Bit {
    int64_t dim;
    int64_t stride;

    friend bool operator==(Bit lhs, Bit rhs) {
      return lhs.dim == rhs.dim && lhs.stride == rhs.stride;
    }
  };

  /// A piece of a row that some lanes of one warp hold. Run `k` of lane `l` is
  /// the run number `k * lanes + l` of the piece.
  struct Segment {
    int64_t lanes;
    int64_t runs;
  };

  /// Up to `mostLanes` neighbouring threads hold neighbouring runs of a row.
  /// Warps take rows of their own where they can, so that each can reduce its
  /// rows without the others.
  static Layout getCoalesced(ArrayRef<int64_t> shape, int64_t run,
                             int64_t threads, int64_t mostLanes = kWarp);
  /// The last two dimensions are 16x8 accumulators of `mma.sync`, each in four
  /// consecutive slots. If `byRows`, warps share columns only where there are
  /// too few rows, as `wgmma` has it.
  static Layout getForTensorCores(ArrayRef<int64_t> shape, int64_t threads,
                                  bool byRows);

  /// The layout of `dims` alone. `slotMap` gets the new slot of each old one.
  Layout project(ArrayRef<int64_t> dims, Ints &slotMap) const;
  /// How far from the origin the last thread starts.
  int64_t getReach(int64_t dim) const;

  /// The segments into which the slots fall, in their order.
  Segment getSegment() const;
  /// The same slots, from where the first lane of each warp starts.
  Layout getOfWarps() const;
  bool operator==(const Layout &other) const {
    return bits == other.bits && slots == other.slots;
  }

  Ints shape;
  SmallVector<Bit> bits;
  SmallVector<Ints> slots;
  /// This many consecutive slots are neighbours in the last dimension.
  int64_t run = 1;
};

} // namespace mlir::mask::threads

#endif // MASK_LIB_BACKENDS_GPU_BLOCKS_LAYOUT_H
