#ifndef MASK_LIB_SUPPORT_OWNERSHIP_H
#define MASK_LIB_SUPPORT_OWNERSHIP_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::mask {

/// On a deallocation: no raw pointer and no result of a call leads to the
/// buffer. The op stays at the end of its block until the ops there are
/// scheduled, since it would keep them from fusing.
constexpr StringLiteral kTemporaryAttr = "mask.temporary";

/// Upstream's ownership-based deallocation, made safe for several blocks.
LogicalResult deallocateByOwnership(FunctionOpInterface function,
                                    SymbolTableCollection &symbols);

} // namespace mlir::mask

#endif // MASK_LIB_SUPPORT_OWNERSHIP_H
