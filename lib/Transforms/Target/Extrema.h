// Float minima and maxima on x86, whose `max` instruction gives its second
// operand if either is a NaN or both are zeros. LLVM takes six instructions to
// make `arith.maximumf` of that.

#ifndef MASK_LIB_TRANSFORMS_TARGET_EXTREMA_H
#define MASK_LIB_TRANSFORMS_TARGET_EXTREMA_H

#include "Expr.h"

namespace mlir::mask::expr {

/// Which of `arith.maximumf`, `minimumf`, `maxnumf` and `minnumf` is meant.
struct Extremum {
  bool isMaximum;
  bool propagatesNaN;
};

Expr extremum(Extremum kind, Expr a, Expr b);

} // namespace mlir::mask::expr

#endif // MASK_LIB_TRANSFORMS_TARGET_EXTREMA_H
