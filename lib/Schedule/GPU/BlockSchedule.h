// Chooses the tile that one block of a GPU takes of a statement.

#ifndef MASK_LIB_SCHEDULE_GPU_BLOCKSCHEDULE_H
#define MASK_LIB_SCHEDULE_GPU_BLOCKSCHEDULE_H

#include "Schedule/Schedule.h"
#include "Target/Chips.h"

namespace mlir::mask {

struct BlockSchedule : Schedule {
  /// Whether the tile is one `mask.contract` of two loads. It then spans rows,
  /// depth and lanes, in that order.
  bool isContraction = false;
  /// If not 0, the schedule is for lane loops of at most this length.
  int64_t longestLanes = 0;
  /// If not 0, it is for grids of at least so many tiles.
  int64_t fewestTiles = 0;
};

/// The first that suits the sizes runs, and the last suits any. Empty if no
/// loop of the statement may run along the threads.
SmallVector<BlockSchedule, 2> chooseBlockSchedules(const Statement &statement,
                                                   const Chip &chip);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_GPU_BLOCKSCHEDULE_H
