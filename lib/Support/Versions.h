// Puts ops under an `scf.if` on a condition that their rewrite needs, with a
// copy of them for the case that it fails.

#ifndef MASK_LIB_SUPPORT_VERSIONS_H
#define MASK_LIB_SUPPORT_VERSIONS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mask {

struct Guarded {
  Operation *op;
  /// An `i1` that dominates `op`. The further out it stands, the more ops are
  /// copied and the less often it is tested.
  Value condition;
  /// Other values that the rewrite will use at `op`.
  SmallVector<Value> needs;
  /// Set if `op` now runs only where `condition` is true.
  bool holds = false;
};

using MayCopy = function_ref<bool(ArrayRef<Operation *>)>;

/// `requests` are in one function, in the order of the program. Their ops and
/// values stay, and only move. Returns the new branches.
SmallVector<scf::IfOp> addVersions(ArrayRef<Guarded *> requests,
                                   MayCopy mayCopy);

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_VERSIONS_H
