// A block takes a tile of whole rows through all the statements, and so reads
// and writes each element once. Where the length of the rows is not known, the
// kernel has a version for each of several, all with tiles of one size:
//
//   n <= 64: 64x64    n <= 256: 16x256    ...    n <= 4096: 1x4096
//
// Longer rows need more threads, and so a second kernel. Its last version loops
// along the row once for each statement, and finds it in the cache.

#include "RowKernels.h"

#include "Schedule/RowFusion.h"
#include "Support/Launch.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::mask;

bool mask::hasEnoughRows(const Statement &statement, unsigned shared) {
  uint64_t rows = 1;
  for (int64_t limit : ArrayRef(statement.limits).take_front(shared))
    rows = llvm::SaturatingMultiply<uint64_t>(rows, limit);
  return rows >= kFewestFusedRows ||
         statement.limits.back() <= kLongestOfFewRows;
}

namespace {
class RowKernels {
public:
  RowKernels(ImplicitLocOpBuilder &b, const FusionGroup &group)
      : b(b), group(group), root(group.getRoot()), shared(group.sharedLoops),
        lane(root.getNumLoops() - 1) {
    for (Statement *statement : group.statements) {
      spans.push_back(getSpans(b, *statement));
      if (statement == &root)
        own = spans.back();
    }
  }

  void emit() {
    SmallVector<Schedule> schedules = chooseSchedules();
    ArrayRef<Schedule> first =
        ArrayRef(schedules).take_while([&](const Schedule &schedule) {
          return schedule.steps[lane] <= kRowBlockElements;
        });
    ArrayRef<Schedule> second = ArrayRef(schedules).drop_front(first.size());
    if (first.empty() || second.empty())
      return launch(schedules);
    branch(first.back(), [&] { launch(first); }, [&] { launch(second); });
  }

private:
  Value index(int64_t value) {
    return arith::ConstantIndexOp::create(b, value);
  }

  Schedule makeSchedule(int64_t lanes) const {
    Schedule schedule = getPlainSchedule(root, lane, lanes);
    schedule.tile(root, shared - 1,
                  std::max<int64_t>(kRowBlockElements /
                                        static_cast<int64_t>(llvm::PowerOf2Ceil(
                                            schedule.steps[lane])),
                                    1));
    return schedule;
  }

  /// The shortest first. The last is for all lengths that are left.
  SmallVector<Schedule> chooseSchedules() const {
    if (!haveOneRowLength(group))
      return {makeSchedule(kLongRowLanes)};
    bool isKnown = getConstantIntValue(own[lane].end).has_value();
    SmallVector<Schedule> schedules;
    for (int64_t length : kHeldRowLengths) {
      bool isEnough = root.limits[lane] <= length;
      if (isEnough || !isKnown)
        schedules.push_back(limitTo(makeSchedule(length)));
      if (isEnough)
        return schedules;
    }
    schedules.push_back(makeSchedule(kHeldRowLengths.back()));
    return schedules;
  }

  Value fits(const Schedule &schedule) {
    return b.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::sle, own[lane].end, index(schedule.longest));
  }

  void branch(const Schedule &schedule, function_ref<void()> ifFits,
              function_ref<void()> otherwise) {
    emitChoice(
        b, fits(schedule), {},
        [&] {
          ifFits();
          return Values();
        },
        [&] {
          otherwise();
          return Values();
        });
  }

  SmallVector<GridLoop> getGridLoops(const Schedule &schedule) {
    return llvm::map_to_vector(llvm::seq(shared), [&](unsigned loop) {
      return GridLoop{own[loop].begin, own[loop].end,
                      index(schedule.steps[loop])};
    });
  }

  void launch(ArrayRef<Schedule> schedules) {
    auto grids = llvm::map_to_vector(
        schedules, [&](const Schedule &each) { return getGridLoops(each); });
    Value tiles = countIterations(b, grids.back());
    for (size_t k : llvm::reverse(llvm::seq(schedules.size() - 1))) {
      Value fewer = countIterations(b, grids[k]);
      tiles = b.createOrFold<arith::SelectOp>(fits(schedules[k]), fewer, tiles);
    }
    launchFor(b, tiles, 1,
              [&](gpu::LaunchOp op) { emitVersions(op, schedules, grids); });
  }

  void emitVersions(gpu::LaunchOp op, ArrayRef<Schedule> schedules,
                    ArrayRef<SmallVector<GridLoop>> grids) {
    if (schedules.size() == 1)
      return emitVersion(op, schedules[0], grids[0]);
    branch(
        schedules[0], [&] { emitVersion(op, schedules[0], grids[0]); },
        [&] { emitVersions(op, schedules.drop_front(), grids.drop_front()); });
  }

  void emitVersion(gpu::LaunchOp op, const Schedule &schedule,
                   ArrayRef<GridLoop> loops) {
    scf::ForOp grid = strideOver(b, op, loops, 1, [&](ValueRange indices) {
      TileEmitter emitter(b, root, schedule);
      for (auto [loop, at] : llvm::enumerate(indices))
        emitter.enter(loop, {at, arith::SubIOp::create(b, own[loop].end, at)});
      if (schedule.isShort())
        emitter.enter(lane, {own[lane].begin, own[lane].end});
      emitRowBlock(emitter, group, spans);
    });
    passStrategy(root, lane, grid);
  }

  ImplicitLocOpBuilder &b;
  const FusionGroup &group;
  Statement &root;
  unsigned shared;
  unsigned lane;
  /// Of each statement, and of the root.
  SmallVector<SmallVector<Span>> spans;
  SmallVector<Span> own;
};
} // namespace

void mask::emitRowKernels(ImplicitLocOpBuilder &b, const FusionGroup &group) {
  RowKernels(b, group).emit();
}
