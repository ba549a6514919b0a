#include "Mask/IR/MaskOps.h"
#include "Mask/Mask.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/ADT/TypeSwitch.h"

#include "HostDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "HostAttrs.h.inc"

#include "HostDialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "HostAttrs.cpp.inc"

using namespace mlir;
using host::NegatedDotAttr;

void host::HostDialect::initialize() { addAttributes<NegatedDotAttr>(); }

SmallVector<int64_t> NegatedDotAttr::getLoopSizes() const { return {2, 2}; }

SmallVector<AffineMap> NegatedDotAttr::getIndexingMaps() const {
  AffineMap both = AffineMap::getMultiDimIdentityMap(2, getContext());
  return {both, both.getSubMap({1}), both.getSubMap({0})};
}

LogicalResult
NegatedDotAttr::verifyElementTypes(function_ref<InFlightDiagnostic()> emitError,
                                   TypeRange elements) const {
  if (llvm::all_of(elements, llvm::IsaPred<Float32Type>))
    return success();
  return emitError() << "expects f32";
}

TypedAttr NegatedDotAttr::getPaddingValue(unsigned, Type element) const {
  return FloatAttr::get(element, 0);
}

Value NegatedDotAttr::buildStep(OpBuilder &builder, Location loc, Value lhs,
                                Value rhs, Value acc) const {
  return arith::SubFOp::create(builder, loc, acc,
                               arith::MulFOp::create(builder, loc, lhs, rhs));
}

Value NegatedDotAttr::buildOnTiles(OpBuilder &builder, Location loc,
                                   ValueRange tiles, ArrayRef<AffineMap> maps,
                                   bool ordered) const {
  auto negated = mask::MapOp::create(
      builder, loc, TypeRange(builder.getF32Type()), tiles[0],
      [](OpBuilder &body, Location at, ValueRange elements) {
        Value result = arith::NegFOp::create(body, at, elements[0]);
        mask::YieldOp::create(body, at, result);
      });
  auto contract = mask::ContractOp::create(builder, loc, negated.getResult(0),
                                           tiles[1], tiles[2], maps);
  contract.setOrdered(ordered);
  return contract;
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  registry.insert<host::HostDialect>();
  mask::registerDialects(registry);
  mask::registerPasses();
  return asMainReturnCode(MlirOptMain(argc, argv, "host-opt\n", registry));
}
