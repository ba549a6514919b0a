// Constant bounds on an index, from the ops that compute it.

#ifndef MASK_ANALYSIS_INDEXRANGE_H
#define MASK_ANALYSIS_INDEXRANGE_H

#include "mlir/IR/Value.h"

namespace mlir::mask {

/// A closed interval of signed values.
struct IndexRange {
  int64_t min;
  int64_t max;

  bool isConstant() const { return min == max; }
};

/// Bounds `index`. Beyond upstream's integer ranges, this knows that
/// `ub - iv` is positive inside its loop. It looks through a few ops only, so
/// it stays cheap and needs no state that a rewrite could invalidate.
IndexRange getIndexRange(Value index);

/// Whether `index < limit` is known, from their ranges or as a loop's bound.
bool isKnownBelow(Value index, Value limit);

/// Whether `index` is known to be a multiple of `factor`.
bool isMultipleOf(Value index, int64_t factor);

} // namespace mlir::mask

#endif // MASK_ANALYSIS_INDEXRANGE_H
