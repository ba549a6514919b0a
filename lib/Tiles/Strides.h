// Views of a memref whose strides are computed.

#ifndef MASK_LIB_TILES_STRIDES_H
#define MASK_LIB_TILES_STRIDES_H

#include "Memory.h"

#include "Support/Hoister.h"

namespace mlir::mask::tiles {

/// The offset of `memref`, and then its strides.
Indices getLayout(Hoister &h, Value memref);

/// Other elements of the memory that `memref` lies in.
Value reinterpret(MemoryBuilder &b, Value memref, Value offset,
                  ValueRange sizes, ValueRange strides);

/// A condition under which no two elements of a box have one address.
Value areElementsApart(Hoister &h, ArrayRef<Value> sizes,
                       ArrayRef<Value> strides);

} // namespace mlir::mask::tiles

#endif // MASK_LIB_TILES_STRIDES_H
