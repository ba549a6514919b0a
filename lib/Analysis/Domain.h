// A tile op seen as a loop nest. Its domain is the box that it works on, and
// each tile operand and result spans some of the domain's dimensions:
//
//   %r = mask.reduce %t into %acc over [1]     domain 4x64
//        %t spans [0, 1]; %acc and %r span [0]

#ifndef MASK_LIB_ANALYSIS_DOMAIN_H
#define MASK_LIB_ANALYSIS_DOMAIN_H

#include "IR/Dims.h"
#include "mlir/IR/Operation.h"

namespace mlir::mask {

/// Whether the functions below apply to `op`.
bool hasDomain(Operation *op);

/// Whether `mask-expand-moves` removes `op`. No back end knows such an op.
bool isMove(Operation *op);

SmallVector<int64_t> getDomainCapacities(Operation *op);

/// For each dimension of a tile, the dimension of its op's domain.
SmallVector<int64_t> getDomainDims(OpOperand &tile);
SmallVector<int64_t> getDomainDims(OpResult tile);

/// The dimensions along which `op` combines elements, in increasing order.
SmallVector<int64_t> getCombinedDims(Operation *op);

} // namespace mlir::mask

#endif // MASK_LIB_ANALYSIS_DOMAIN_H
