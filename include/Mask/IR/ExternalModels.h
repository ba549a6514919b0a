// The interfaces through which upstream's passes work on mask ops.
// `registerDialects` in Mask.h registers all of them.

#ifndef MASK_IR_EXTERNALMODELS_H
#define MASK_IR_EXTERNALMODELS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::mask {

void registerBufferizationModels(DialectRegistry &registry);
void registerRuntimeVerificationModels(DialectRegistry &registry);
void registerValueBoundsModels(DialectRegistry &registry);

} // namespace mlir::mask

#endif // MASK_IR_EXTERNALMODELS_H
