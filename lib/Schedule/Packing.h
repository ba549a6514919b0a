// Blocks a large contraction for the caches.

#ifndef MASK_LIB_SCHEDULE_PACKING_H
#define MASK_LIB_SCHEDULE_PACKING_H

#include "Contraction.h"
#include "LoopNest.h"

namespace mlir::mask {

/// Whether a panel can hold all depths but one in full.
bool fitsPanel(const Statement &statement, const Contraction &contraction);

/// Calls `emit` on the spans of each block of rows, if `schedule` takes so many
/// rows past each panel that they may outgrow the cache. Else on `spans`.
Values emitRowBlocks(ImplicitLocOpBuilder &b, const Statement &statement,
                     const Schedule &schedule, ArrayRef<Span> spans,
                     function_ref<Values(ArrayRef<Span>)> emit);

/// Emits the contraction in blocks for the sizes at which that pays, and
/// calls `emitDirect` on the spans that are left.
void emitPacked(ImplicitLocOpBuilder &b, Statement &statement,
                const Schedule &schedule, ArrayRef<Span> spans,
                const Target &target,
                function_ref<Values(ArrayRef<Span>)> emitDirect);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_PACKING_H
