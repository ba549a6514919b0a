// Runs statements that share their rows, such as the steps of a softmax, one
// block of rows at a time.

#ifndef MASK_LIB_SCHEDULE_ROWFUSION_H
#define MASK_LIB_SCHEDULE_ROWFUSION_H

#include "FusionPlan.h"
#include "LoopNest.h"

namespace mlir::mask {

/// Whether `statement` reduces just the loops after its first `shared`, or
/// none.
bool followsRows(const Statement &statement, unsigned shared);

/// Whether all statements that have a loop of their own have one, of one
/// length.
bool haveOneRowLength(const FusionGroup &group);

/// The schedules for the root of `group`, which the other statements follow.
SmallVector<Schedule> chooseRowSchedules(const FusionGroup &group,
                                         const Target &target);

/// Whether all statements of `group` can follow `schedule`.
bool isRowSchedule(const FusionGroup &group, const Schedule &schedule);

/// The ops stay. Their fills must be gone.
void emitRowGroup(ImplicitLocOpBuilder &b, const FusionGroup &group,
                  ArrayRef<Schedule> schedules);

/// Emits the one block of rows that `root`, an emitter of the group's root, has
/// entered. If its schedule is short, it has entered the lane loop too. `spans`
/// has those of each statement. Temporaries that do not stay in registers keep
/// their memory, so any number of blocks may run at once.
void emitRowBlock(const TileEmitter &root, const FusionGroup &group,
                  ArrayRef<SmallVector<Span>> spans);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_ROWFUSION_H
