// Expects linalg ops on memrefs. Leaves no wide matrix product that converts
// the elements of its left operand one by one, and again for each panel.

#include "BodyArray.h"
#include "Contraction.h"
#include "Mask/Conversion/Passes.h"
#include "Support/TensorOps.h"

namespace mlir::mask {
#define GEN_PASS_DEF_WIDENROWSPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

/// The left operand, if it is extended from a narrow float and serves several
/// panels. Weights would be converted again at each call, so they stay.
static std::optional<BodyArray> findRows(linalg::LinalgOp op) {
  auto product = matchProductSum(op, arith::AddFOp::getOperationName(),
                                 arith::MulFOp::getOperationName());
  auto isExtended = [](Value factor) {
    auto extension = factor.getDefiningOp<arith::ExtFOp>();
    return extension && isNarrowFloat(extension.getIn().getType());
  };
  if (!product || llvm::none_of(*product, isExtended))
    return std::nullopt;
  auto statement = llvm::expectedToOptional(Statement::build(op));
  auto contraction = statement ? matchContraction(**statement) : std::nullopt;
  if (!contraction ||
      (*statement)->limits[contraction->lane] < kFewestColumnsToWiden)
    return std::nullopt;
  for (Value factor : *product) {
    std::optional<BodyArray> rows = BodyArray::find(op, factor);
    if (rows && isExtended(factor) &&
        rows->map.isFunctionOfDim(contraction->row) &&
        !rows->map.isFunctionOfDim(contraction->lane) && !rows->readsGlobal())
      return rows;
  }
  return std::nullopt;
}

static void widenRows(linalg::LinalgOp op) {
  IRRewriter rewriter(op);
  if (!findRows(op))
    return;
  linalg::GenericOp generic = generalize(rewriter, op);
  BodyArray rows = *findRows(generic);
  ImplicitLocOpBuilder b(generic.getLoc(), generic);
  Value wide = allocateTemporary(b, rows.getSizes(b), rows.value.getType());
  fillArrays(b, wide, [&](ValueRange at, ValueRange) {
    return SmallVector<Value>{rows.emit(b, at)};
  });

  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  maps.insert(maps.end() - 1, rows.map);
  rows.value.replaceAllUsesWith(generic.getBody()->insertArgument(
      generic.getNumDpsInputs(), rows.value.getType(), b.getLoc()));
  generic.getInputsMutable().append(wide);
  generic.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  for (Operation &step :
       llvm::make_early_inc_range(llvm::reverse(*generic.getBody())))
    if (isOpTriviallyDead(&step))
      step.erase();
}

namespace {
struct WidenRows : mask::impl::WidenRowsPassBase<WidenRows> {
  void runOnOperation() override {
    llvm::for_each(collectOps<linalg::LinalgOp>(getOperation()), widenRows);
  }
};
} // namespace
