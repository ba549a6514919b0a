// Lets a host compiler decide what each edge strategy costs.

#ifndef MASK_TRANSFORMS_COSTMODEL_H
#define MASK_TRANSFORMS_COSTMODEL_H

#include "Mask/IR/Strategy.h"
#include "mlir/Pass/Pass.h"

#include <functional>

namespace mlir::mask {

/// The cost of treating the edge of the ragged `scf.for` `loop` by a strategy
/// that is legal there. `estimate` is Mask's own. The lowest cost wins, unless
/// another strategy was asked for.
using CostModel =
    std::function<double(Operation *loop, Strategy strategy, double estimate)>;

/// `mask-apply-strategies` with the option `strategy`, under a host's costs.
std::unique_ptr<Pass> createApplyStrategiesPass(StringRef strategy,
                                                CostModel costModel);

} // namespace mlir::mask

#endif // MASK_TRANSFORMS_COSTMODEL_H
