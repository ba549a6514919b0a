// Finds the accumulators of a region that have a neutral value.

#ifndef MASK_LIB_ANALYSIS_REDUCTION_H
#define MASK_LIB_ANALYSIS_REDUCTION_H

#include "mlir/IR/Builders.h"

namespace mlir::mask {

/// `next = combine(input, accumulator)`, where the order does not matter.
struct Reduction {
  Value input;
  BlockArgument accumulator;
  /// The ops that combine the two; the last gives the next accumulator.
  SmallVector<Operation *, 2> ops;
  TypedAttr neutral;
  /// Whether combining an input twice changes nothing.
  bool idempotent;

  /// Repeats the ops on other scalars. A sum is allowed to fuse with a multiply
  /// that allows it too.
  Value combine(OpBuilder &builder, Value otherInput,
                Value otherAccumulator) const;
};

/// Matches the update of `accumulator` into the yielded value `result`: a known
/// combiner or, if the region is vouched to be `associative`, a select of the
/// larger or smaller of the two.
std::optional<Reduction> matchReduction(BlockArgument accumulator,
                                        unsigned result, bool associative);

/// The reductions of a `mask.reduce` that may be reordered, if each combines
/// just its own input; else none.
SmallVector<Reduction> matchReductions(Operation *reduce);

/// Drops the promises that no op in `region` wraps. A partial result may
/// overflow where no prefix in the written order does.
void allowWrapping(Region &region);

/// Lets `value`, if it is a float product or sum, become part of an FMA.
void allowContraction(Value value);

} // namespace mlir::mask

#endif // MASK_LIB_ANALYSIS_REDUCTION_H
