#include "Lanes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::reference;

Values reference::pick(ValueRange values, ArrayRef<int64_t> dims) {
  return llvm::map_to_vector(dims, [&](int64_t dim) { return values[dim]; });
}

Values reference::flatten(ArrayRef<ValueRange> converted) {
  return llvm::map_to_vector(converted,
                             [](ValueRange values) { return values.front(); });
}

Tile LaneBuilder::getTile(ValueRange converted) {
  Value first = converted.front();
  if (isa<MemRefType>(first.getType()))
    return {first, converted.drop_front()};
  return generate(first.getType(), {}, [&](ValueRange) { return first; });
}

Memory LaneBuilder::getMemory(Value original, ValueRange converted) {
  Type type = original.getType();
  if (isa<TileType>(type))
    return {converted.front(), converted.drop_front()};
  Memory memory{converted.front(), {}};
  for (int64_t dim : llvm::seq<int64_t>(getShapeOf(type).size())) {
    if (isa<BufferType>(type))
      memory.shape.push_back(read(converted.back(), index(dim)));
    else if (isa<TensorType>(type))
      memory.shape.push_back(tensor::DimOp::create(*this, memory.data, dim));
    else
      memory.shape.push_back(memref::DimOp::create(*this, memory.data, dim));
  }
  return memory;
}

Tile LaneBuilder::allocate(Type type, ValueRange extents) {
  auto storage = MemRefType::get(getShapeOf(type), getElementTypeOf(type));
  return {memref::AllocOp::create(*this, storage), extents};
}

void LaneBuilder::replaceWith(ArrayRef<Tile> results) {
  SmallVector<Values> values;
  for (auto [tile, type] : llvm::zip_equal(results, op->getResultTypes())) {
    values.push_back({isa<TileType>(type) ? tile.data : read(tile.data, {})});
    values.back().append(tile.extents);
  }
  replaceWithValues(std::move(values));
}

void LaneBuilder::replaceWithValues(SmallVector<Values> results) {
  rewriter.replaceOpWithMultiple(op, std::move(results));
}

Value LaneBuilder::read(Value data, ValueRange lane) {
  if (isa<TensorType>(data.getType()))
    return tensor::ExtractOp::create(*this, data, lane);
  return memref::LoadOp::create(*this, data, lane);
}

Value LaneBuilder::write(Value element, Value data, ValueRange lane) {
  if (isa<TensorType>(data.getType()))
    return tensor::InsertOp::create(*this, element, data, lane);
  memref::StoreOp::create(*this, element, data, lane);
  return data;
}

void LaneBuilder::forEachLane(ValueRange extents,
                              function_ref<void(ValueRange)> body) {
  scf::buildLoopNest(
      *this, getLoc(), Values(extents.size(), index(0)), extents,
      Values(extents.size(), index(1)),
      [&](OpBuilder &, Location, ValueRange lane) { body(lane); });
}

Value LaneBuilder::foldLanes(ValueRange extents, Value init,
                             function_ref<Value(ValueRange, Value)> body) {
  auto step = [&](OpBuilder &, Location, ValueRange lane, ValueRange carried) {
    return scf::ValueVector{body(lane, carried.front())};
  };
  return scf::buildLoopNest(*this, getLoc(), Values(extents.size(), index(0)),
                            extents, Values(extents.size(), index(1)), init,
                            step)
      .results.front();
}

Tile LaneBuilder::generate(Type type, ValueRange extents,
                           function_ref<Value(ValueRange)> element) {
  Tile tile = allocate(type, extents);
  forEachLane(extents,
              [&](ValueRange lane) { write(element(lane), tile.data, lane); });
  return tile;
}

void LaneBuilder::when(Value condition, function_ref<void()> body) {
  scf::IfOp::create(*this, condition, [&](OpBuilder &, Location) {
    body();
    scf::YieldOp::create(*this);
  });
}

Value LaneBuilder::whenElse(Value condition, function_ref<Value()> body,
                            Value otherwise) {
  return scf::IfOp::create(
             *this, condition,
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(*this, body());
             },
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(*this, otherwise);
             })
      .getResult(0);
}

void LaneBuilder::intersect(Values &extents, ValueRange other,
                            ArrayRef<int64_t> dims) {
  for (auto [dim, extent] : llvm::zip_equal(dims, other))
    extents[dim] = arith::MinSIOp::create(*this, extents[dim], extent);
}

void LaneBuilder::intersect(Values &extents, ValueRange other) {
  intersect(extents, other, llvm::to_vector(llvm::seq<int64_t>(other.size())));
}

void LaneBuilder::cut(Values &extents, ValueRange sizes) {
  for (auto [extent, size] : llvm::zip(extents, sizes))
    extent = clamp(widen(size), extent);
}

void LaneBuilder::intersectMask(Values &extents, ValueRange convertedMask) {
  if (!convertedMask.empty())
    intersect(extents, getTile(convertedMask).extents,
              cast<MaskableOpInterface>(op).getMaskedDims());
}

Value LaneBuilder::isSelected(ValueRange convertedMask, ValueRange lane) {
  if (convertedMask.empty())
    return arith::ConstantIntOp::create(*this, 1, 1);
  return read(getTile(convertedMask).data,
              pick(lane, cast<MaskableOpInterface>(op).getMaskedDims()));
}

Values LaneBuilder::mirror(ValueRange lane, ValueRange extents, int64_t dim) {
  Values mirrored = lane;
  Value last = arith::SubIOp::create(*this, extents[dim], index(1));
  mirrored[dim] = arith::SubIOp::create(*this, last, lane[dim]);
  return mirrored;
}

Value LaneBuilder::index(int64_t value) {
  return arith::ConstantIndexOp::create(*this, value);
}

Value LaneBuilder::zero(Type type) {
  return arith::ConstantOp::create(*this, getZeroAttr(type));
}

Values LaneBuilder::capacity(Type type) {
  return llvm::map_to_vector(getShapeOf(type),
                             [&](int64_t size) { return index(size); });
}

Value LaneBuilder::widen(Value value) {
  Type wide = getIntegerType(128);
  if (value.getType().isIndex())
    return arith::IndexCastOp::create(*this, wide, value);
  if (value.getType().getIntOrFloatBitWidth() < 128)
    return arith::ExtSIOp::create(*this, wide, value);
  return value;
}

Value LaneBuilder::clamp(Value value, Value limit) {
  value = arith::MaxSIOp::create(*this, value, zero(value.getType()));
  value = arith::MinSIOp::create(*this, value, widen(limit));
  return arith::IndexCastOp::create(*this, getIndexType(), value);
}

Value LaneBuilder::isInside(ValueRange positions, ValueRange shape) {
  Value inside = arith::ConstantIntOp::create(*this, 1, 1);
  // As an unsigned number, a negative position is above every size.
  for (auto [position, size] : llvm::zip_equal(positions, shape)) {
    Value wide = widen(position);
    Value end = arith::IndexCastOp::create(*this, wide.getType(), size);
    Value below =
        arith::CmpIOp::create(*this, arith::CmpIPredicate::ult, wide, end);
    inside = arith::AndIOp::create(*this, inside, below);
  }
  return inside;
}
