// Chooses the register tile and the loop order of a kernel.

#ifndef MASK_LIB_CONVERSION_LINALGTOMASK_SCHEDULE_H
#define MASK_LIB_CONVERSION_LINALGTOMASK_SCHEDULE_H

#include "Kernel.h"
#include "Mask/Target/Target.h"

namespace mlir::mask {

struct Schedule {
  /// The loops that the tile spans. The last runs along the lanes.
  SmallVector<unsigned> tiled;
  /// The step of each loop.
  SmallVector<int64_t> steps;
  /// All loops, the outermost first.
  SmallVector<unsigned> order;
  /// For rows that are not empty and fit one tile. The lane loop then runs
  /// once, and comes first so that its edge is settled outside the others.
  bool isShort = false;

  unsigned getLaneLoop() const { return tiled.back(); }
  /// Adds `loop` as the tile's first dimension.
  void tile(const Kernel &kernel, unsigned loop, int64_t size);
};

/// `out[row, lane] += f(left(row, depth), right(depth, lane))`.
struct Contraction {
  unsigned row;
  unsigned lane;
  unsigned depth;
  Value right;
};

/// The loop that is cheapest to run along the lanes, if any may.
std::optional<unsigned> chooseLaneLoop(const Kernel &kernel,
                                       const Target &target);

/// How many elements of the kernel's results fill a vector.
int64_t getNaturalLanes(const Kernel &kernel, const Target &target);

/// A schedule with one tiled loop: parallel loops outside, reduced ones inside.
Schedule getPlainSchedule(const Kernel &kernel, unsigned lane, int64_t lanes);

/// The schedules for short rows, shortest first, then the one for any size.
SmallVector<Schedule> chooseSchedules(const Kernel &kernel, unsigned lane,
                                      const Target &target);

std::optional<Contraction> matchContraction(const Kernel &kernel);

/// Keeps a block of accumulators in registers, `row` by `lane`.
Schedule getBlockedSchedule(const Kernel &kernel, unsigned row, unsigned lane,
                            const Target &target);

} // namespace mlir::mask

#endif // MASK_LIB_CONVERSION_LINALGTOMASK_SCHEDULE_H
