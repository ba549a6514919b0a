// Chooses the register tile and the loop order of a statement.
//
// For `c[i, j] += a[i, k] * b[k, j]` with 16 registers of 8 lanes, `j` runs
// along the lanes, since `b` and `c` are contiguous there. Each vector of `b`
// serves several values of `i`, so the tile is 6 rows of 2 vectors:
//
//   tiled = [i, j]    steps = [6, 16, 1]    order = [j, i, k]

#ifndef MASK_LIB_SCHEDULE_SCHEDULE_H
#define MASK_LIB_SCHEDULE_SCHEDULE_H

#include "Mask/Target/Target.h"
#include "Statement.h"
#include "Target/Thresholds.h"

namespace mlir::mask {

struct Schedule {
  /// `Packed` runs a contraction on a copy of its right operand, and `Flat`
  /// walks short rows as one. Either is only for the sizes at which it pays.
  enum Kind : uint8_t { Direct, Packed, Flat } kind = Direct;
  /// The loops that the tile spans. The last runs along the lanes.
  SmallVector<unsigned> tiled;
  /// The step of each loop.
  SmallVector<int64_t> steps;
  /// All loops, the outermost first.
  SmallVector<unsigned> order;
  /// If not 0, the schedule is for lane loops of 1 to this many iterations.
  int64_t longest = 0;
  /// If not 0, a short first tile aligns the rest of each row to this many
  /// elements, unless that would change a result.
  int64_t alignment = 0;
  /// Whether the tile is for another back end, which wants each op as it was
  /// written: a sum starts from its output, and any sum of products is one op.
  bool isPlain = false;
  /// If not 0, the lane loop steps by `scale * vector.vscale`. Its entry in
  /// `steps` is that on the narrowest machine, and `capacity` on the widest.
  struct Scaling {
    int64_t scale = 0;
    int64_t capacity = 0;
  } scaling;

  bool isScaled(unsigned loop) const {
    return scaling.scale > 0 && loop == getLaneLoop();
  }
  int64_t getCapacity(unsigned loop) const {
    return isScaled(loop) ? scaling.capacity : steps[loop];
  }
  unsigned getLaneLoop() const { return tiled.back(); }
  /// Whether the lane loop runs just once. It then comes first, so that its
  /// edge is settled outside the other loops.
  bool isShort() const { return longest == steps[getLaneLoop()]; }
  /// Adds `loop` as the tile's first dimension.
  void tile(const Statement &statement, unsigned loop, int64_t size);
};

/// The last loop along which the access is contiguous.
std::optional<unsigned> findContiguousLoop(const Statement &statement,
                                           const Access &access);

/// The parallel loop along which most loads of lane vectors stay the same.
std::optional<unsigned> findReuseLoop(const Statement &statement, unsigned lane,
                                      ArrayRef<unsigned> taken = {});

/// A loop that some access is contiguous along, while its lanes are far apart.
std::optional<unsigned> findTransposedLoop(const Statement &statement,
                                           unsigned lane);

/// The last parallel or reduced loop of several iterations, apart from one.
std::optional<unsigned> findInnermost(const Statement &statement, bool reduced,
                                      unsigned except);

/// The loop that is cheapest to run along the lanes, if any may.
std::optional<unsigned> chooseLaneLoop(const Statement &statement,
                                       const Target &target);

/// How many elements of the statement's results fill a vector.
int64_t getNaturalLanes(const Statement &statement, const Target &target);

/// A schedule with one tiled loop: parallel loops outside, reduced ones inside.
Schedule getPlainSchedule(const Statement &statement, unsigned lane,
                          int64_t lanes);

/// Moves the parallel `loop` inside all other parallel ones.
void sink(const Statement &statement, Schedule &schedule, unsigned loop);

/// Whether a tile may span `loop`. An ordered reduction then becomes one
/// `mask.reduce`, which takes as many inputs as it has accumulators.
bool canTile(const Statement &statement, unsigned loop);

/// Halves the longest side of a tile until it is small enough to unroll.
void cutToUnroll(const Statement &statement, Schedule &schedule, int64_t lanes);

/// `schedule` for rows of at most `longest` elements, or else of one tile.
Schedule limitTo(Schedule schedule, int64_t longest = 0);

/// `schedule` for rows so long that accesses across cache lines cost more than
/// an extra tile does.
Schedule align(Schedule schedule, int64_t lanes);

/// How many vectors a step should take for the loop's own work not to count.
int64_t getUnrolling(const Statement &statement, unsigned lane, int64_t most);

/// Whether moving the elements between lanes and memory would cost more than
/// vector arithmetic saves.
bool isBetterScalar(const Statement &statement, const Target &target);

/// The schedules for short rows, shortest first, then the one for any size.
SmallVector<Schedule> chooseSchedules(const Statement &statement, unsigned lane,
                                      const Target &target);

/// Keeps a block of accumulators in registers, `row` by `lane`.
Schedule getBlockedSchedule(const Statement &statement, unsigned row,
                            unsigned lane, const Target &target);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_SCHEDULE_H
