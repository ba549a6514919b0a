#ifndef MASK_TRANSFORMS_PASSBASE_TD
#define MASK_TRANSFORMS_PASSBASE_TD

include "mlir/Pass/PassBase.td"

// A pass that first checks that the host has called `registerDialects`.
class Mask_Pass<string name, string anchor = "">
    : PassBase<name, "::mlir::mask::CheckedPass<" # anchor # ">">;

#endif // MASK_TRANSFORMS_PASSBASE_TD
