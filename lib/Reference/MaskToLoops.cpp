// convert-mask-to-loops: expects any module, and leaves no mask op or type.
//
// Each op gets new storage for its result and never changes an operand's, so a
// tile can pass through control flow and calls by reference and still be a
// value. Nothing is optimized: this is the oracle for every other lowering.

#include "Lanes.h"

#include "Mask/Conversion/Passes.h"
#include "Support/SplitTypes.h"
#include "Support/TensorOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::mask {
#define GEN_PASS_DEF_CONVERTMASKTOLOOPSPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::reference;

static LogicalResult convertType(Type type, SmallVectorImpl<Type> &parts) {
  Type index = IndexType::get(type.getContext());
  if (auto tile = dyn_cast<TileType>(type)) {
    parts.push_back(MemRefType::get(tile.getShape(), tile.getElementType()));
    parts.append(tile.getRank(), index);
  } else if (auto buffer = dyn_cast<BufferType>(type)) {
    // Upstream cannot free memory in another space, so the storage has none.
    parts.push_back(
        MemRefType::get(buffer.getShape(), buffer.getElementType()));
    parts.push_back(MemRefType::get(buffer.getRank(), index));
  } else {
    parts.push_back(type);
  }
  return success();
}

namespace {

struct ConvertMaskToLoops
    : mask::impl::ConvertMaskToLoopsPassBase<ConvertMaskToLoops> {
  void runOnOperation() override {
    for (auto op : collectOps<InnerTiledOp>(getOperation()))
      op.moveToTiles();
    TypeConverter converter;
    converter.addConversion(convertType);

    ConversionTarget target(getContext());
    target.addIllegalDialect<MaskDialect>();

    RewritePatternSet patterns(&getContext());
    addAccessLowerings(patterns, converter);
    addComputeLowerings(patterns, converter);
    addInnerTiledLowering(patterns, converter);
    addMoveLowerings(patterns, converter);
    addDebugLowerings(patterns, converter);
    addShapeLowerings(patterns, converter);
    if (failed(
            splitTypes(getOperation(), converter, target, std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace
