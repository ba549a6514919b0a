// Runs two contractions and the reductions between them, such as attention, as
// one kernel with no temporary.

#ifndef MASK_LIB_SCHEDULE_GPU_CHAINKERNEL_H
#define MASK_LIB_SCHEDULE_GPU_CHAINKERNEL_H

#include "Schedule/FusionPlan.h"
#include "Target/Chips.h"

namespace mlir::mask {

/// The chains that suit such a kernel. Each is made of whole groups of `plan`.
SmallVector<FusionGroup> findChains(const FusionPlan &plan, const Chip &chip);

/// The ops stay.
void emitChainKernel(const FusionGroup &chain, const Chip &chip);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_GPU_CHAINKERNEL_H
