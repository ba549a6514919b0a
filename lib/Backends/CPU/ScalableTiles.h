// Finds the tiles whose rows can each be one scalable vector.
//
// Tiles that meet lane by lane form a class. If every op that reads a class
// out, a store or a reduction, looks at no more than `k * vector.vscale` lanes,
// then the lanes past those are never seen, and need not exist.

#ifndef MASK_LIB_BACKENDS_CPU_SCALABLETILES_H
#define MASK_LIB_BACKENDS_CPU_SCALABLETILES_H

#include "Mask/Analysis/Extents.h"
#include "Mask/Target/Target.h"

namespace mlir::mask {

/// Each such tile under `root`, with the type of one of its rows.
DenseMap<Value, VectorType> findScalableTiles(Operation *root,
                                              const ExtentAnalysis &extents,
                                              const Target &target);

} // namespace mlir::mask

#endif // MASK_LIB_BACKENDS_CPU_SCALABLETILES_H
