// Runs a scalar region on vectors. Branches become selects; an op that may trap
// gets a harmless operand in the lanes that are off. A loop whose bounds are
// the same in all lanes carries vectors.

#ifndef MASK_LIB_SUPPORT_VECTORIZEREGION_H
#define MASK_LIB_SUPPORT_VECTORIZEREGION_H

#include "Mask/Target/Target.h"
#include "mlir/IR/Builders.h"

namespace mlir::mask {

bool hasVectorForm(Block &body);

/// Whether LLVM can also compile such elements, or such a scalar op, in the
/// scalable vectors of `target`.
bool hasScalableForm(Type element, const Target &target);
bool hasScalableForm(Operation *op, const Target &target);
bool holdsLoop(Block &body);

/// `arguments` are vectors of one shape. `getActive` is asked only if an op may
/// trap. It returns the lanes that are on: a vector, one `i1` for all, or null
/// if all are.
SmallVector<Value> vectorizeRegion(ImplicitLocOpBuilder &b, Block &body,
                                   ValueRange arguments,
                                   function_ref<Value()> getActive);

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_VECTORIZEREGION_H
