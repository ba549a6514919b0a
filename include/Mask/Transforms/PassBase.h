// What all of Mask's passes share.

#ifndef MASK_TRANSFORMS_PASSBASE_H
#define MASK_TRANSFORMS_PASSBASE_H

#include "mlir/Pass/Pass.h"

namespace mlir::mask {

/// Reports an error if the loaded dialects lack the interfaces that
/// `registerDialects` attaches. Without them, a pass would abort or do less.
LogicalResult verifyInterfacesAreRegistered(MLIRContext *context);

template <typename Anchor = void>
class CheckedPass : public OperationPass<Anchor> {
protected:
  using OperationPass<Anchor>::OperationPass;

  LogicalResult initialize(MLIRContext *context) override {
    return verifyInterfacesAreRegistered(context);
  }
};

} // namespace mlir::mask

#endif // MASK_TRANSFORMS_PASSBASE_H
