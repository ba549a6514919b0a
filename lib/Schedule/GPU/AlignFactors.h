// Pads the rows of a contraction's factors to whole multiples of 16 bytes.

#ifndef MASK_LIB_SCHEDULE_GPU_ALIGNFACTORS_H
#define MASK_LIB_SCHEDULE_GPU_ALIGNFACTORS_H

#include "BlockSchedule.h"

namespace mlir::mask {

/// Has the host copy each factor whose rows are not aligned, where enough
/// products use it to pay for that. The statement then reads the copy, if there
/// is one. `convert` must turn a copying op into kernels. Returns the memory to
/// free after the contraction.
SmallVector<Value> alignFactors(ImplicitLocOpBuilder &b, Statement &statement,
                                const BlockSchedule &schedule,
                                function_ref<void(linalg::LinalgOp)> convert);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_GPU_ALIGNFACTORS_H
