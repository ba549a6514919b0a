// What upstream's value-bounds analysis may know of extents and views.

#include "Mask/IR/ExternalModels.h"

#include "Mask/IR/MaskOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;
using namespace mlir::mask;

namespace {

struct ValidDimModel
    : ValueBoundsOpInterface::ExternalModel<ValidDimModel, ValidDimOp> {
  void populateBoundsForIndexValue(Operation *op, Value value,
                                   ValueBoundsConstraintSet &bounds) const {
    auto extent = cast<ValidDimOp>(op);
    bounds.bound(value) >= 0;
    bounds.bound(value) <=
        getShapeOf(extent.getSource().getType())[extent.getDimension()];
  }
};

struct ViewModel
    : ValueBoundsOpInterface::ExternalModel<ViewModel, TileViewOp> {
  void populateBoundsForShapedValueDim(Operation *op, Value value, int64_t dim,
                                       ValueBoundsConstraintSet &bounds) const {
    auto view = cast<TileViewOp>(op);
    Value source = view.getSource();
    bounds.bound(value)[dim] >= 0;
    if (auto buffer = dyn_cast<BufferType>(source.getType()))
      bounds.bound(value)[dim] <= buffer.getShape()[dim];
    else
      bounds.bound(value)[dim] <= bounds.getExpr(source, dim);
    // A size is no bound by itself: a negative one gives an empty view.
    if (std::optional<int64_t> size = getConstantIntValue(view.getSizes()[dim]))
      bounds.bound(value)[dim] <=
          std::clamp<int64_t>(*size, 0,
                              std::numeric_limits<int64_t>::max() - 1);
  }
};

struct HintModel
    : ValueBoundsOpInterface::ExternalModel<HintModel, TileHintOp> {
  void populateBoundsForShapedValueDim(Operation *op, Value value, int64_t dim,
                                       ValueBoundsConstraintSet &bounds) const {
    bounds.bound(value)[dim] == bounds.getExpr(op->getOperand(0), dim);
  }
};

} // namespace

void mask::registerValueBoundsModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, MaskDialect *) {
    ValidDimOp::attachInterface<ValidDimModel>(*context);
    TileViewOp::attachInterface<ViewModel>(*context);
    TileHintOp::attachInterface<HintModel>(*context);
  });
}
