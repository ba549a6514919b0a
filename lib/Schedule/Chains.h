// Finds the ops that share the rows of a contraction, up to the next one. They
// can run a block of rows at a time, so that attention never stores all its
// scores.

#ifndef MASK_LIB_SCHEDULE_CHAINS_H
#define MASK_LIB_SCHEDULE_CHAINS_H

#include "FusionPlan.h"

namespace mlir::mask {

class ChainFinder {
public:
  explicit ChainFinder(const FusionPlan &plan);

  /// `root` and the ops that depend on it and share its first `shared` loops,
  /// up to the next contraction and its epilogue. They may all run where the
  /// last one stands. Empty if `root` can start no chain.
  FusionGroup follow(Statement &root, unsigned shared) const;
  /// Keeps the ops from the start of `chain` to its end out of later chains,
  /// since each is checked against the other ops where they stand now.
  void take(const FusionGroup &chain);

private:
  DenseMap<Operation *, std::pair<Statement *, const FusionGroup *>> places;
};

/// Whether `memory` is allocated for `ops` alone.
bool isOwnedBy(Value memory, ArrayRef<Operation *> ops);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_CHAINS_H
