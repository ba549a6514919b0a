// Which extents of a tile are full, equal or bounded.
//
// An extent is known as the minimum of a constant and of some terms, and is
// never negative. With `%a` and `%b` of unknown value:
//
//   %x = mask.load ... sizes [%a] in_bounds : tile<16>     min(16, %a)
//   %y = mask.narrow %x to [%b]                            min(16, %a, %b)
//   %z = mask.pad %y with %zero                            16
//
// Two extents with the same constant and terms are equal. Where control flow
// joins two that differ, the joined value's own extent becomes a term, under
// the larger of the two constants.

#ifndef MASK_ANALYSIS_EXTENTS_H
#define MASK_ANALYSIS_EXTENTS_H

#include "Mask/Analysis/IndexRange.h"
#include "mlir/Analysis/DataFlowFramework.h"

namespace mlir::mask {

struct Extent {
  /// An index value, or the extent of a tile in dimension `dim`.
  struct Term {
    Value value;
    int64_t dim = 0;

    bool isIndex() const { return value.getType().isIndex(); }
    bool operator==(const Term &other) const {
      return value == other.value && dim == other.dim;
    }
  };

  int64_t bound = 0;
  SmallVector<Term, 2> terms;

  /// Makes this the minimum of itself and the argument.
  void intersect(const Extent &other);
  void intersect(Value index);

  IndexRange getRange() const;
  bool isFull(int64_t capacity) const { return getRange().min == capacity; }
  /// Whether this is known to be no larger than `other`.
  bool isWithin(const Extent &other) const;
  bool operator==(const Extent &other) const {
    return isWithin(other) && other.isWithin(*this);
  }
};

/// The extents of every tile under one op. Each term dominates the tile that
/// it describes. A change of the IR leaves the facts about the values that
/// remain true, as long as their terms remain too.
class ExtentAnalysis {
public:
  explicit ExtentAnalysis(Operation *root);

  /// One extent for each dimension of `tile`.
  SmallVector<Extent> getExtents(Value tile) const;
  Extent getExtent(Value tile, int64_t dim) const {
    return getExtents(tile)[dim];
  }
  /// The box that `op` works on (see Domain.h). For a load or store that is
  /// not `in_bounds`, the memory may cut it further.
  SmallVector<Extent> getDomain(Operation *op) const;

private:
  DataFlowSolver solver;
};

} // namespace mlir::mask

#endif // MASK_ANALYSIS_EXTENTS_H
