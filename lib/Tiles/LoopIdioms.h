// Loops as tile languages write them.

#ifndef MASK_LIB_TILES_LOOPIDIOMS_H
#define MASK_LIB_TILES_LOOPIDIOMS_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::mask::tiles {

/// Lets each loop over tiles count in `index`, and compute a tile of indices
/// from its counter rather than advance one. Cuts the operands of a linalg op
/// whose body does nothing from some position on.
void simplifyLoops(FunctionOpInterface function);

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_LOOPIDIOMS_H
