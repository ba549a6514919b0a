// A masked load is full, and holds one value past its mask. As a short tile and
// a pad, it lets the ops that read it stop at the edge too, so that the pad can
// often go.

#ifndef MASK_LIB_TILES_SHORTTILES_H
#define MASK_LIB_TILES_SHORTTILES_H

#include "Memory.h"

#include "Support/Hoister.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::mask::tiles {

class ShortTiles {
public:
  explicit ShortTiles(Hoister &hoister) : h(hoister) {}

  /// The valid shape of `tile`, from what made it. `mask.valid_dim` would count
  /// as a reader of its pads.
  Indices getExtents(Value tile);
  /// `tile` cut to those of `sizes` that are not null.
  Value narrow(MemoryBuilder &b, Value tile, ArrayRef<Value> sizes);
  /// `tile`, which ends at `sizes`, with `value` from there up to `extents`.
  Value pad(MemoryBuilder &b, Value tile, ArrayRef<Value> sizes, Value value,
            const Indices &extents);

  /// Lets a reduction or a contraction leave out the lanes of pads.
  void shorten(Operation *op);
  /// Drops dead ops, and the pads whose lanes nothing reads.
  void dropUnreadPads(FunctionOpInterface function);

private:
  /// From `size` on, each lane of a dimension holds `value`.
  struct Fill {
    Value size;
    Value value;
  };

  Indices getExtents(Value tile, int depth);
  std::optional<Fill> findFill(MemoryBuilder &b, Value tile, int64_t dim,
                               int &budget);
  void shorten(ReduceOp op);
  void shorten(ContractOp op);

  Hoister &h;
  DenseMap<Value, Indices> extents;
  /// Where the source of each pad ends.
  DenseMap<Operation *, Indices> pads;
};

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_SHORTTILES_H
