// The three steps of one block's tile of a contraction.

#ifndef MASK_LIB_SCHEDULE_GPU_PRODUCTS_H
#define MASK_LIB_SCHEDULE_GPU_PRODUCTS_H

#include "Schedule/LoopNest.h"

namespace mlir::mask {

/// What the output holds before any product is added.
inline Part startSum(TileEmitter &emitter) {
  const Output &output = emitter.statement.outputs[0];
  SmallVector<unsigned> loops = emitter.getLoops(output);
  Part old = output.initial ? Part{output.initial, {}} : emitter.load(output);
  return {emitter.spread(old, loops), loops};
}

/// `sum` plus the products of all iterations of the reduced `loops`.
inline Value emitProducts(TileEmitter &emitter, ArrayRef<unsigned> loops,
                          ArrayRef<Span> spans, const Part &sum) {
  if (loops.empty())
    return emitter.addProducts(emitter.statement.getSummedProduct(), sum);
  return emitLoop(emitter, loops[0], spans[loops[0]], sum.value,
                  [&](TileEmitter &inner, ValueRange carried) {
                    return Values{emitProducts(inner, loops.drop_front(), spans,
                                               {carried[0], sum.loops})};
                  })[0];
}

/// Stores the complete `sum`, or what the epilogue makes of it.
inline void finishSum(TileEmitter &emitter, const Part &sum) {
  if (emitter.statement.epilogue)
    emitEpilogue(emitter, sum);
  else
    emitter.store(emitter.statement.outputs[0], sum);
}

} // namespace mlir::mask

#endif // MASK_LIB_SCHEDULE_GPU_PRODUCTS_H
