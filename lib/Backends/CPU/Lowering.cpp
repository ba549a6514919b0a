#include "Lowering.h"

#include "Analysis/Domain.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace mlir::mask;

bool mask::asksFor(Operation *op, Strategy strategy) {
  auto name = op->getAttrOfType<StringAttr>(kStrategyAttr);
  return name && symbolizeStrategy(name) == strategy;
}

int64_t Lowering::getCarriedLanes(TileType type) const {
  Type element = type.getElementType();
  int64_t lanes =
      getLanes(element, type.getRank() ? type.getShape().back() : 1);
  // With AVX-512, LLVM aborts on some calls that pass a `<1 x i1>`.
  return element.isInteger(1) ? std::max<int64_t>(lanes, 2) : lanes;
}

SmallVector<Type> Lowering::getCarriedTypes(TileType type,
                                            VectorType row) const {
  int64_t width = type.getRank() == 0 ? 1 : type.getShape().back();
  int64_t lanes = row ? width : getCarriedLanes(type);
  int64_t rows = width == 0 ? 0 : type.getNumElements() / width;
  SmallVector<Type> types(rows * llvm::divideCeilSigned(width, lanes),
                          row ? row
                              : VectorType::get(lanes, type.getElementType()));
  types.append(type.getRank(), IndexType::get(type.getContext()));
  return types;
}

ValueRange Lowering::getCarried(Value tile) {
  auto [entry, isNew] = carried.try_emplace(tile);
  if (isNew) {
    InsertionGuard restore(*this);
    setInsertionPointAfterValue(tile);
    entry->second = UnrealizedConversionCastOp::create(
                        *this,
                        getCarriedTypes(cast<TileType>(tile.getType()),
                                        getScalableRow(tile)),
                        tile)
                        .getResults();
  }
  return entry->second;
}

Box Lowering::materialize(ArrayRef<int64_t> shape, ArrayRef<Extent> box) {
  Box result{to_vector(shape), {}};
  for (const Extent &extent : box) {
    IndexRange range = extent.getRange();
    Value value = index(extent.bound);
    for (auto [term, dim] : extent.terms) {
      if (auto type = dyn_cast<TileType>(term.getType()))
        term = getCarried(term).take_back(type.getRank())[dim];
      value = arith::MinSIOp::create(*this, term, value);
    }
    if (range.isConstant())
      value = index(range.min);
    else if (range.min == 0)
      value = arith::MaxSIOp::create(*this, value, index(0));
    result.extents.push_back({value, range.min, range.max});
  }
  return result;
}

Box Lowering::getBox(Value tile) {
  return materialize(cast<TileType>(tile.getType()).getShape(),
                     extents.getExtents(tile));
}

Box Lowering::getDomain(Operation *op) {
  Box box = materialize(getDomainCapacities(op), extents.getDomain(op));
  return box.shape.empty() ? Box{{1}, {length(1)}} : box;
}

Unrolled Lowering::getUnrolled(Value tile) {
  if (auto found = unrolledTiles.find(tile); found != unrolledTiles.end())
    return found->second;
  auto type = cast<TileType>(tile.getType());
  VectorType row = getScalableRow(tile);
  Unrolled unrolled = row ? makeScalable(getBox(tile), row)
                          : makeUnrolled(getBox(tile), type.getElementType(),
                                         getCarriedLanes(type));
  unrolled.vectors = getCarried(tile).drop_back(type.getRank());
  return unrolled;
}

Memory Lowering::getMemory(Operation *op, Value memref) {
  bool forceMasks = asksFor(op, Strategy::Mask);
  // Storage that only a loop uses may become each thread's own, so nothing
  // outside the loop may refer to it.
  if (isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(
          memref.getDefiningOp()))
    return {*this, Line(*this, memref), forceMasks};
  InsertionGuard restore(*this);
  setInsertionPointAfterValue(memref);
  // The shared constants stand at the top of the function, among the casts of
  // its tile arguments.
  while (
      isa<arith::ConstantOp, UnrealizedConversionCastOp>(*getInsertionPoint()))
    setInsertionPointAfter(&*getInsertionPoint());
  return {*this, lines.try_emplace(memref, *this, memref).first->second,
          forceMasks};
}

Unrolled Lowering::spread(OpOperand &operand, const Box &domain,
                          int64_t lanes) {
  Value value = operand.get();
  if (isa<TileType>(value.getType()))
    return broadcast(getUnrolled(value), domain, getDomainDims(operand), lanes);
  Unrolled unrolled = makeUnrolled(domain, value.getType(), lanes);
  unrolled.vectors.assign(unrolled.vectors.size(),
                          splat(value, unrolled.getLanes()));
  return unrolled;
}

std::optional<Unrolled> Lowering::getExtraMask(Operation *op, const Box &domain,
                                               int64_t lanes) {
  auto masked = dyn_cast<MaskableOpInterface>(op);
  if (!masked || !masked.getExtraMask())
    return std::nullopt;
  return broadcast(getUnrolled(masked.getExtraMask()), domain,
                   masked.getMaskedDims(), lanes);
}

void Lowering::define(Value result, Value replacement) {
  replacements.emplace_back(result, replacement);
}

void Lowering::define(Value result, const Unrolled &unrolled) {
  auto type = dyn_cast<TileType>(result.getType());
  if (!type)
    return define(result, extract(unrolled.vectors.front(), 0));
  unrolledTiles[result] = unrolled;
  if (llvm::all_of(result.getUsers(), [](Operation *user) {
        return isa_and_nonnull<MaskDialect>(user->getDialect());
      }))
    return;

  VectorType row = getScalableRow(result);
  SmallVector<Value> values =
      (row ? unrolled : rechunk(unrolled, getCarriedLanes(type))).vectors;
  for (const Length &extent :
       ArrayRef(unrolled.extents).take_front(type.getRank()))
    values.push_back(extent.value);
  Value whole =
      UnrealizedConversionCastOp::create(*this, type, values).getResult(0);
  if (row)
    scalableRows[whole] = row;
  define(result, whole);
}

void Lowering::finish(ArrayRef<Operation *> lowered) {
  // A replacement may be the result of an op that was lowered earlier.
  for (auto [result, replacement] : llvm::reverse(replacements))
    result.replaceAllUsesWith(replacement);
  for (auto [tile, row] : scalableRows)
    tile.setType(getTupleType({tile.getType(), row}));
  for (Operation *op : lowered)
    op->dropAllReferences();
  for (Operation *op : lowered)
    op->erase();
}
