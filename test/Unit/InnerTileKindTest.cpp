// A kind of mask.inner_tiled from outside the dialect.

#include "Mask/IR/MaskOps.h"
#include "Mask/Mask.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::mask;

namespace {
/// Four lanes of `acc += lhs * rhs`. The unit attribute stands in for one that
/// another dialect would define.
struct LaneKind : InnerTileKind::ExternalModel<LaneKind, UnitAttr> {
  static SmallVector<int64_t> getLoopSizes(Attribute) { return {4}; }
  static SmallVector<AffineMap> getIndexingMaps(Attribute kind) {
    return SmallVector(3,
                       AffineMap::getMultiDimIdentityMap(1, kind.getContext()));
  }
  static LogicalResult
  verifyElementTypes(Attribute, function_ref<InFlightDiagnostic()>, TypeRange) {
    return success();
  }
  static TypedAttr getPaddingValue(Attribute, unsigned, Type element) {
    return IntegerAttr::get(element, 0);
  }
  static Value buildStep(Attribute, OpBuilder &builder, Location loc, Value lhs,
                         Value rhs, Value acc) {
    return arith::AddIOp::create(builder, loc, acc,
                                 arith::MulIOp::create(builder, loc, lhs, rhs));
  }
  static Value buildOnTiles(Attribute, OpBuilder &builder, Location loc,
                            ValueRange tiles, ArrayRef<AffineMap> maps, bool) {
    return ContractOp::create(builder, loc, tiles[0], tiles[1], tiles[2], maps);
  }
};
} // namespace

TEST(InnerTileKind, ForeignKindLowersOneTileAtATime) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  UnitAttr::attachInterface<LaneKind>(context);
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(R"(
    #k = affine_map<(k) -> (k)>
    func.func @f(%a: tensor<?x4xi32>, %c: tensor<4xi32>) -> tensor<4xi32> {
      %r = mask.inner_tiled %a, %a into %c kind unit
          indexing_maps [#k, #k, affine_map<(k) -> ()>]
          : tensor<?x4xi32>, tensor<?x4xi32> into tensor<4xi32>
      return %r : tensor<4xi32>
    })",
                                                             &context);
  ASSERT_TRUE(module);
  PassManager pm(&context);
  pm.addPass(createLowerInnerTiledPass());
  pm.addPass(createBufferizePass());
  ASSERT_TRUE(succeeded(pm.run(*module)));

  SmallVector<ContractOp> lowered;
  module->walk([&](ContractOp op) { lowered.push_back(op); });
  ASSERT_EQ(lowered.size(), 1U);
  EXPECT_TRUE(isa<scf::ForOp>(lowered[0]->getParentOp()));
  EXPECT_EQ(lowered[0].getLoopCapacities(), SmallVector<int64_t>{4});
}
