// Expects scalars and vectors. Leaves 8-bit floats only in the ops that move
// them, which upstream lowers as bytes.

#include "Mask/Transforms/Passes.h"
#include "Support/NarrowFloats.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::mask {
#define GEN_PASS_DEF_EXPANDFLOAT8PASS
#include "Mask/Transforms/Passes.h.inc"

namespace {
struct ExpandFloat8 : impl::ExpandFloat8PassBase<ExpandFloat8> {
  void runOnOperation() override {
    emulateNarrowFloats(getOperation(), isFloat8);
  }
};
} // namespace
} // namespace mlir::mask
