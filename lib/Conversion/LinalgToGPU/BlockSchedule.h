// Chooses the tile that one block of a GPU takes of a kernel.

#ifndef MASK_LIB_CONVERSION_LINALGTOGPU_BLOCKSCHEDULE_H
#define MASK_LIB_CONVERSION_LINALGTOGPU_BLOCKSCHEDULE_H

#include "../LinalgToMask/Schedule.h"

namespace mlir::mask {

/// One side of a product: a load, extended to the sum's type.
struct Factor {
  Value load;
  bool isUnsigned = false;
};

struct BlockSchedule : Schedule {
  /// If not empty, the two operands of a `mask.contract`. The tile then spans
  /// rows, depth and lanes, in that order.
  SmallVector<Factor, 2> factors;
};

/// Nothing if no loop of the kernel may run along the threads.
std::optional<BlockSchedule> chooseBlockSchedule(const Kernel &kernel);

} // namespace mlir::mask

#endif // MASK_LIB_CONVERSION_LINALGTOGPU_BLOCKSCHEDULE_H
