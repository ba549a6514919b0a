// What an access reaches over all the trips of a nest of loops.
//
//   for %i = 0 to %m step 16, for %k = 0 to %n step 32:
//     mask.load %a[%i, %k] : tile<16x32>
//
// sweeps the box of `%a` at the origin, whose axes are as long as both the
// loops and `%a` allow.

#ifndef MASK_LIB_TILES_SWEEP_H
#define MASK_LIB_TILES_SWEEP_H

#include "Linear.h"

namespace mlir::mask::tiles {

struct Axis {
  /// The counter of the loop that walks it. Null if one tile covers it.
  Value counter;
  Value length;
  /// The dimension of the tile, or -1 if each trip takes one row.
  int64_t dim = -1;
};

struct Sweep {
  Value memref;
  SmallVector<Axis> axes;
  /// The first element, and the dimension of `memref` for each axis.
  Indices starts;
  Dims dims;
  /// Or the offset of a view, with a stride for each axis.
  Value offset;
  Indices strides;

  bool hasSameElements(const Sweep &other) const {
    return memref == other.memref && starts == other.starts &&
           dims == other.dims && offset == other.offset &&
           strides == other.strides;
  }
};

/// All that it returns is defined before the nest, and holds where its
/// condition does.
class SweepAnalysis {
public:
  SweepAnalysis(Hoister &hoister, Operation *nest)
      : h(hoister), nest(nest), condition(hoister.boolean(true)) {}

  /// `op` is a load or a store, of a tile or a scalar.
  std::optional<Sweep> find(Operation *op);
  /// The axis that `size` leaves of a dimension. Its length is null if the size
  /// cuts nothing.
  std::optional<Axis> findLimit(Value size, int64_t capacity);
  /// `value` from before the nest, or null if it changes there.
  Value findInvariant(Value value);

  void require(Value more) { condition = h.both(condition, more); }
  void requireEqual(Value lhs, Value rhs);
  Value getCondition() const { return condition; }

private:
  struct Trips {
    Value begin;
    Value distance;
    Value count;
    int64_t step;
  };
  /// A value in the first trip, and what each trip of some loops adds.
  struct Walk {
    Value first;
    llvm::MapVector<Value, Value> steps;
  };

  std::optional<Trips> findRange(Value counter);
  std::optional<Walk> findWalk(Value value);
  /// What the trips of the loop of `counter` cover, or one tile if it is null,
  /// up to any `limit`.
  Value getReach(Value counter, int64_t capacity, Value limit = nullptr);
  bool addBox(Sweep &sweep, ValueRange offsets, ArrayRef<int64_t> spanned,
              ArrayRef<int64_t> shape, ArrayRef<Axis> limits, bool isGuarded);
  bool addView(Sweep &sweep, ValueRange offsets, ArrayRef<int64_t> spanned,
               ArrayRef<int64_t> shape, ArrayRef<Axis> limits);

  Hoister &h;
  Operation *nest;
  Value condition;
};

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_SWEEP_H
