// Schedules whose tiles are as wide as the hardware's vectors turn out to be.
//
// The lane loop steps by a multiple of `vector.vscale`, which also bounds the
// sizes of its tiles. Their capacity is that of the widest machine. So the
// result is an ordinary tile program, and a predicate takes its edge.

#ifndef MASK_LIB_SCHEDULE_SCALABLE_H
#define MASK_LIB_SCHEDULE_SCALABLE_H

#include "FusionPlan.h"
#include "Schedule.h"

namespace mlir::mask {

/// Why no schedule of `group` can be scalable, or nothing.
std::string whyNotScalable(const FusionGroup &group, const Target &target);

/// Has the lane loop of `schedule` grow with the hardware's vectors. Fails if
/// its step is no whole number of them.
LogicalResult scaleLanes(Schedule &schedule, const Target &target);

/// Nothing if `group` keeps the least width. A remark then says why, unless it
/// is too short to gain.
std::optional<Schedule> chooseScalableSchedule(const FusionGroup &group,
                                               const Target &target);

/// The same remark for the tile ops under `root`, which keep their capacity.
void explainFixedTiles(Operation *root);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_SCALABLE_H
