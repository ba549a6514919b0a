// Reads a tile of indices as a linear function of its lanes, and a mask as a
// box at the origin.
//
//   %j32 + iota along 0        base 0, strides [1], and 1 for each step of %j
//   %j32 + iota < %n32         lanes below %n - %j
//
// Sums and products wrap, so a function only agrees with the tile in the bits
// of its type. The analysis collects the condition under which it is exact
// wherever a value is widened, compared or used as an index.

#ifndef MASK_LIB_TILES_LINEAR_H
#define MASK_LIB_TILES_LINEAR_H

#include "Memory.h"
#include "Operands.h"

#include "Support/Hoister.h"
#include "Target/Thresholds.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::mask::tiles {

/// All values are indices.
struct Linear {
  Value base;
  /// The factor of the position along each dimension.
  Indices strides;
  /// The factor of each loop's counter. With those apart from the base, the
  /// condition can be tested once, before the loops.
  llvm::MapVector<Value, Value> counters;

  bool isUniform() const;
};

/// The lanes below `sizes`. A null size cuts nothing.
struct Prefix {
  Indices sizes;
  /// For each size, an upper bound that no counter changes, or null.
  Indices bounds;
};

/// Answers questions about the tiles of one op, whose domain has `shape`. The
/// answers hold where `getCondition` does, in the lanes that are valid.
class LinearAnalysis {
public:
  LinearAnalysis(Hoister &hoister, ArrayRef<int64_t> shape)
      : h(hoister), shape(shape), condition(hoister.boolean(true)) {}

  /// `value` is a tile that spans `dims`, or a scalar in a map that does.
  std::optional<Linear> findIndex(Value value, const Dims &dims);
  std::optional<Prefix> findPrefix(Value value, const Dims &dims);
  /// The value of `form` in the first lane.
  Value getStart(const Linear &form);
  /// `value`, a scalar in a map, as one from outside if all lanes share it.
  Value findShared(Value value);

  void require(Value more) { condition = h.both(condition, more); }
  Value getCondition() const { return condition; }

private:
  std::optional<Linear> visit(Value value, Dims dims);
  std::optional<Linear> visitOp(Operation *op, const Dims &dims);
  std::optional<Linear> visitRemainder(Operation *op, const Dims &dims);
  std::optional<Linear> findExact(Value value, const Dims &dims,
                                  bool isUnsigned);
  bool addToPrefix(Prefix &prefix, Value value, Dims dims);
  bool addComparison(Prefix &prefix, arith::CmpIOp compare, const Dims &dims);

  Linear getUniform(Value base);
  Linear scale(Linear form, Value factor);
  Linear add(Linear lhs, const Linear &rhs);
  std::optional<Linear> multiply(Linear lhs, Linear rhs);
  void requireFit(const Linear &form, unsigned width, bool isUnsigned);

  Hoister &h;
  SmallVector<int64_t> shape;
  Value condition;
  int budget = kMostLinearOps;
};

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_LINEAR_H
