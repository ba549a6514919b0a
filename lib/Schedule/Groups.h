// Runs a contraction and the sum over its groups one group at a time.
//
//   t[i, j, g] += a[i, g, k] * w[j, g, k]        for each g:
//   y[i, j] += f(t[i, j, g], s[j, g])       =>     u[i, j] += a[i, g, k] * w[j,
//   g, k]
//                                                  y[i, j] += f(u[i, j], s[j,
//                                                  g])
//
// That is how quantized weights with a scale for each group are multiplied. The
// first op becomes a plain matrix product, the second its epilogue, and the
// large temporary goes.

#ifndef MASK_LIB_SCHEDULE_GROUPS_H
#define MASK_LIB_SCHEDULE_GROUPS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::mask {

struct GroupSum {
  /// If the result of `product` is a temporary that is filled, and that only
  /// the next op reads, to reduce one of its dimensions.
  static std::optional<GroupSum> find(linalg::LinalgOp product);

  /// Replaces the linalg ops from `fill` to the sum by a loop over the groups.
  /// All of them must work on the temporary.
  void emitLoop(linalg::FillOp fill) const;

  linalg::GenericOp sum;
  Value temporary;
  /// The dimension of the temporary that numbers the groups.
  unsigned dim;
};

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_GROUPS_H
