#include "Scales.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::mask;

int64_t mask::findScale(const Extent &extent) {
  int64_t least = 0;
  for (const Extent::Term &term : extent.terms) {
    int64_t k =
        term.isIndex()
            ? vector::getConstantVscaleMultiplier(term.value).value_or(0)
            : 0;
    if (k > 0 && (least == 0 || k < least))
      least = k;
  }
  return least;
}

Value mask::createScaled(ImplicitLocOpBuilder &b, int64_t k) {
  Value scale = vector::VectorScaleOp::create(b);
  return arith::MulIOp::create(b, scale, arith::ConstantIndexOp::create(b, k));
}

bool mask::usesScales(Operation *root) {
  return root
      ->walk([](vector::VectorScaleOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}
