#ifndef MASK_RUN_TIMING_H
#define MASK_RUN_TIMING_H

#include "Call.h"

namespace mlir::mask::run {

struct Entrant {
  std::string label;
  const Kernel &kernel;
  ArrayRef<Input> inputs;
};

/// Times `entrants` and prints one table, with each one's speed relative to the
/// first.
void printTimings(ArrayRef<Entrant> entrants);

} // namespace mlir::mask::run

#endif // MASK_RUN_TIMING_H
