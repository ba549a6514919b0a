// Block access: a load copies its whole box into shared memory, and the
// hardware fills the edge.

#ifndef MASK_LIB_BACKENDS_GPU_BLOCKS_BLOCKLOADS_H
#define MASK_LIB_BACKENDS_GPU_BLOCKS_BLOCKLOADS_H

#include "BoxCopy.h"

namespace mlir::mask::threads {

class BlockLoads {
public:
  /// Call this before any op is lowered.
  explicit BlockLoads(BlockBuilder &b);

  /// Gives the factors that `loop` loads several images each, which iterations
  /// use in turn: each starts the copies for a later one. Call this before
  /// lowering the loop's body.
  void copyAhead(scf::ForOp loop);

  /// False, with nothing emitted, if `load` takes pointers.
  bool lower(LoadOp load);

private:
  /// The copies of a load, and where this iteration's has arrived.
  struct Arrival {
    BoxCopy copy;
    Image image;
    Value stage;
  };

  /// Shared memory for the stages of `loop`. A later loop may take it over.
  struct Room {
    scf::ForOp loop;
    Value start;
    int64_t bytes;
  };

  Room *findFreeRoom(scf::ForOp loop, int64_t bytes);
  /// Why the hardware cannot copy the box, if it cannot.
  StringRef whyNotBlockLoad(LoadOp load);
  SmallVector<LoadOp> chooseLoads(scf::ForOp loop, Room *&room);

  BlockBuilder &b;
  /// The loads that may read what the kernel has written. They get no tensor
  /// map, which would see that only after a fence for the whole GPU.
  DenseSet<Operation *> followWrites;
  std::map<Operation *, Arrival> arrivals;
  SmallVector<Room> rooms;
};

} // namespace mlir::mask::threads

#endif // MASK_LIB_BACKENDS_GPU_BLOCKS_BLOCKLOADS_H
