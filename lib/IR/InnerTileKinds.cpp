// The kinds of mask.inner_tiled that the dialect itself has.

#include "Mask/IR/MaskOps.h"

#include "Verification.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mask;

/// `(m, k)`, `(n, k)` and `(m, n)`, the layout of `linalg.mmt4d`.
static SmallVector<AffineMap> getMatrixMaps(MLIRContext *context) {
  AffineExpr m, n, k;
  bindDims(context, m, n, k);
  return {AffineMap::get(3, 0, {m, k}, context),
          AffineMap::get(3, 0, {n, k}, context),
          AffineMap::get(3, 0, {m, n}, context)};
}

#include "Mask/IR/InnerTileKind.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Mask/IR/MaskAttrs.cpp.inc"

void MaskDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Mask/IR/MaskAttrs.cpp.inc"
      >();
}

static Value buildContraction(OpBuilder &builder, Location loc,
                              ValueRange tiles, ArrayRef<AffineMap> maps,
                              bool ordered) {
  auto op =
      ContractOp::create(builder, loc, tiles[0], tiles[1], tiles[2], maps);
  op.setOrdered(ordered);
  return op;
}

/// Whether `type` is a float of IEEE 754's sort, with -0 and infinities.
static bool isIEEEFloat(Type type) {
  auto real = dyn_cast<FloatType>(type);
  return real && APFloat::semanticsHasInf(real.getFloatSemantics());
}

LogicalResult
FloatDotAttr::verifyElementTypes(function_ref<InFlightDiagnostic()> emitError,
                                 TypeRange elements) const {
  Type sum = elements.back();
  if (llvm::all_of(elements, isIEEEFloat) &&
      llvm::all_of(elements, [&](Type type) {
        return type == sum ||
               type.getIntOrFloatBitWidth() < sum.getIntOrFloatBitWidth();
      }))
    return success();
  return emitError() << "expects floats that extend to the accumulator's type, "
                     << "but got " << elements;
}

TypedAttr FloatDotAttr::getPaddingValue(unsigned operand, Type element) const {
  return FloatAttr::get(element, operand == 0 ? -0.0 : 0.0);
}

Value FloatDotAttr::buildStep(OpBuilder &builder, Location loc, Value lhs,
                              Value rhs, Value acc) const {
  for (Value *factor : {&lhs, &rhs})
    if (factor->getType() != acc.getType())
      *factor = arith::ExtFOp::create(builder, loc, acc.getType(), *factor);
  return arith::AddFOp::create(builder, loc, acc,
                               arith::MulFOp::create(builder, loc, lhs, rhs));
}

Value FloatDotAttr::buildOnTiles(OpBuilder &builder, Location loc,
                                 ValueRange tiles, ArrayRef<AffineMap> maps,
                                 bool ordered) const {
  return buildContraction(builder, loc, tiles, maps, ordered);
}

LogicalResult
Int8DotAttr::verifyElementTypes(function_ref<InFlightDiagnostic()> emitError,
                                TypeRange elements) const {
  if (elements[0].isSignlessInteger(8) && elements[1].isSignlessInteger(8) &&
      elements[2].isSignlessInteger(32))
    return success();
  return emitError() << "expects i8, i8 and i32, but got " << elements;
}

TypedAttr Int8DotAttr::getPaddingValue(unsigned, Type element) const {
  return IntegerAttr::get(element, 0);
}

Value Int8DotAttr::buildStep(OpBuilder &builder, Location loc, Value lhs,
                             Value rhs, Value acc) const {
  for (Value *factor : {&lhs, &rhs})
    *factor = arith::ExtSIOp::create(builder, loc, acc.getType(), *factor);
  return arith::AddIOp::create(builder, loc, acc,
                               arith::MulIOp::create(builder, loc, lhs, rhs));
}

Value Int8DotAttr::buildOnTiles(OpBuilder &builder, Location loc,
                                ValueRange tiles, ArrayRef<AffineMap> maps,
                                bool ordered) const {
  return buildContraction(builder, loc, tiles, maps, ordered);
}

LogicalResult
MaxPlusAttr::verifyElementTypes(function_ref<InFlightDiagnostic()> emitError,
                                TypeRange elements) const {
  if (isIEEEFloat(elements[0]) && llvm::all_equal(elements))
    return success();
  return emitError() << "expects one float type with infinities, but got "
                     << elements;
}

TypedAttr MaxPlusAttr::getPaddingValue(unsigned, Type element) const {
  return FloatAttr::get(
      element, APFloat::getInf(cast<FloatType>(element).getFloatSemantics(),
                               /*Negative=*/true));
}

Value MaxPlusAttr::buildStep(OpBuilder &builder, Location loc, Value lhs,
                             Value rhs, Value acc) const {
  return arith::MaximumFOp::create(
      builder, loc, acc, arith::AddFOp::create(builder, loc, lhs, rhs));
}

/// Transposes and broadcasts `tile`, whose dimensions are the loops in `map`,
/// to `space`, whose dimensions are `loops`.
static Value spreadOverLoops(OpBuilder &builder, Location loc, Value tile,
                             AffineMap map, ArrayRef<AffineExpr> loops,
                             TileType space) {
  SmallVector<int64_t> permutation, added;
  for (auto [dim, loop] : llvm::enumerate(loops)) {
    if (std::optional<unsigned> position = map.getResultPosition(loop))
      permutation.push_back(*position);
    else
      added.push_back(dim);
  }
  Value sorted = builder.createOrFold<TransposeOp>(loc, tile, permutation);
  return BroadcastOp::create(builder, loc, space, sorted, added);
}

Value MaxPlusAttr::buildOnTiles(OpBuilder &builder, Location loc,
                                ValueRange tiles, ArrayRef<AffineMap> maps,
                                bool ordered) const {
  // All sums at once, with the accumulator's dimensions first.
  llvm::MapVector<AffineExpr, int64_t> capacities;
  for (auto [tile, map] : llvm::reverse(llvm::zip_equal(tiles, maps)))
    for (auto [loop, size] :
         llvm::zip_equal(map.getResults(), getShapeOf(tile.getType())))
      capacities.try_emplace(loop, size);
  auto loops = llvm::to_vector(capacities.keys());
  auto shape = llvm::to_vector(capacities.values());
  if (failed(verifyCapacity([&] { return emitError(loc); }, shape)))
    return {};
  auto space = TileType::get(shape, getElementTypeOf(tiles[2].getType()));
  SmallVector<Value> terms;
  for (unsigned operand : {0, 1})
    terms.push_back(spreadOverLoops(builder, loc, tiles[operand], maps[operand],
                                    loops, space));
  auto sums = MapOp::create(
      builder, loc, space.getElementType(), terms,
      [](OpBuilder &b, Location at, ValueRange v) {
        YieldOp::create(b, at, Value(arith::AddFOp::create(b, at, v[0], v[1])));
      });
  // A maximum is the same in any order.
  return ReduceOp::create(
             builder, loc, sums.getResults(), tiles[2],
             llvm::to_vector(
                 llvm::seq<int64_t>(maps[2].getNumResults(), space.getRank())),
             [](OpBuilder &b, Location at, ValueRange v) {
               YieldOp::create(
                   b, at, Value(arith::MaximumFOp::create(b, at, v[1], v[0])));
             })
      .getResult(0);
}

/// The general kind that `mma_sync` is a case of.
static FloatDotAttr asFloatDot(MmaSyncAttr kind) {
  return FloatDotAttr::get(kind.getContext(), 16, 8, 16);
}

SmallVector<int64_t> MmaSyncAttr::getLoopSizes() const {
  return asFloatDot(*this).getLoopSizes();
}

SmallVector<AffineMap> MmaSyncAttr::getIndexingMaps() const {
  return getMatrixMaps(getContext());
}

LogicalResult
MmaSyncAttr::verifyElementTypes(function_ref<InFlightDiagnostic()> emitError,
                                TypeRange elements) const {
  if (isa<Float16Type, BFloat16Type>(elements[0]) &&
      elements[1] == elements[0] && elements[2].isF32())
    return success();
  return emitError() << "expects two of f16 or two of bf16, and f32, but got "
                     << elements;
}

TypedAttr MmaSyncAttr::getPaddingValue(unsigned operand, Type element) const {
  return asFloatDot(*this).getPaddingValue(operand, element);
}

Value MmaSyncAttr::buildStep(OpBuilder &builder, Location loc, Value lhs,
                             Value rhs, Value acc) const {
  return asFloatDot(*this).buildStep(builder, loc, lhs, rhs, acc);
}

Value MmaSyncAttr::buildOnTiles(OpBuilder &builder, Location loc,
                                ValueRange tiles, ArrayRef<AffineMap> maps,
                                bool ordered) const {
  return buildContraction(builder, loc, tiles, maps, ordered);
}
