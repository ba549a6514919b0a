// Runs kernels that share their rows, such as the steps of a softmax, one block
// of rows at a time.

#ifndef MASK_LIB_CONVERSION_LINALGTOMASK_ROWFUSION_H
#define MASK_LIB_CONVERSION_LINALGTOMASK_ROWFUSION_H

#include "Kernel.h"
#include "Mask/Target/Target.h"

namespace mlir::mask {

struct RowGroup {
  ArrayRef<Kernel *> kernels;
  /// The leading loops that all kernels share. The last of them is tiled.
  unsigned sharedLoops;
};

/// Finds groups among `kernels`, whose ops follow each other in one block with
/// no other access to memory between them.
SmallVector<RowGroup> findRowGroups(ArrayRef<Kernel *> kernels,
                                    const Target &target);

/// Emits the group before its last op. The ops stay.
void emitRowGroup(OpBuilder &builder, const RowGroup &group,
                  const Target &target);

} // namespace mlir::mask

#endif // MASK_LIB_CONVERSION_LINALGTOMASK_ROWFUSION_H
