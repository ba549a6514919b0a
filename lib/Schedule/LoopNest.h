// Emits the loops of a scheduled statement around its tiles.

#ifndef MASK_LIB_SCHEDULE_LOOPNEST_H
#define MASK_LIB_SCHEDULE_LOOPNEST_H

#include "TileEmitter.h"

namespace mlir::mask {

using Values = SmallVector<Value>;

struct Span {
  Value begin;
  Value end;
};

/// The iterations of each loop of the statement.
SmallVector<Span> getSpans(ImplicitLocOpBuilder &b, Statement &statement);

/// Gives `op` the strategy that the statement names for `loop`, if any.
void passStrategy(const Statement &statement, unsigned loop, Operation *op);

/// Emits one loop of the emitter's schedule, with `carried` as its carried
/// values. `body` gets an emitter that has entered the loop.
Values emitLoop(const TileEmitter &outer, unsigned loop, Span span,
                ValueRange carried,
                function_ref<Values(TileEmitter &, ValueRange)> body);

struct NestOptions {
  /// Runs at the top of the innermost loop.
  function_ref<void(TileEmitter &)> prepare;
  /// Whether the outputs' `initial` values stand for their memory.
  bool useInitial = true;
  /// If not null, whether these are the last steps of the reduction, after
  /// which the epilogue runs.
  Value isComplete = nullptr;
  /// If not 0, a tile needs so many rows to keep the arithmetic units busy.
  int64_t fewestRows = 0;
};

/// Runs the epilogue of the emitter's statement on `result`, a finished tile of
/// its output, and stores what is then left of that tile.
void emitEpilogue(TileEmitter emitter, Part result);

/// Emits the loops that `emitter` has not entered yet, and the statement in
/// them. Returns the results, if the outputs are tensors.
Values emitNest(const TileEmitter &emitter, ArrayRef<Span> spans,
                const NestOptions &options = {});

/// Emits `scf.if`, or only one of its arms if the condition is constant.
Values emitChoice(ImplicitLocOpBuilder &b, Value condition, TypeRange results,
                  function_ref<Values()> ifTrue,
                  function_ref<Values()> ifFalse);

/// Whether `size` lies between 1 and `most`.
Value emitIsUpTo(ImplicitLocOpBuilder &b, Value size, int64_t most);

/// Emits `emit(schedule, span)` for the first of `schedules` that suits the
/// size of their lane loop.
Values emitBySize(ImplicitLocOpBuilder &b, ArrayRef<Schedule> schedules,
                  Span lanes, int64_t limit, TypeRange results,
                  function_ref<Values(const Schedule &, Span)> emit);

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_LOOPNEST_H
