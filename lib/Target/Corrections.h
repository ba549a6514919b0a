// Where a CPU is known to differ from what LLVM's cost model says of it.

#ifndef MASK_LIB_TARGET_CORRECTIONS_H
#define MASK_LIB_TARGET_CORRECTIONS_H

#include "Mask/Target/Target.h"

#include <optional>

namespace mlir::mask {

/// The cost of a native access of `lanes` elements in `registers` registers.
std::optional<double> getCorrectedCost(const Target &target, AccessKind kind,
                                       int64_t lanes, int64_t registers);

std::optional<int64_t> getCorrectedCacheBytes(const Target &target, int level);

} // namespace mlir::mask

#endif // MASK_LIB_TARGET_CORRECTIONS_H
