// Replaces one kernel with the schedules that suit it, chosen by size at run
// time.

#ifndef MASK_LIB_CONVERSION_LINALGTOMASK_VERSIONS_H
#define MASK_LIB_CONVERSION_LINALGTOMASK_VERSIONS_H

#include "Kernel.h"
#include "Mask/Target/Target.h"

namespace mlir::mask {

/// Expects a kernel that has a lane loop. Erases its op.
void replaceWithTiles(RewriterBase &rewriter, Kernel &kernel,
                      const Target &target);

} // namespace mlir::mask

#endif // MASK_LIB_CONVERSION_LINALGTOMASK_VERSIONS_H
