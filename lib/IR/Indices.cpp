#include "Indices.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mask;

std::optional<IndexedAccess> IndexedAccess::match(Operation *op) {
  return TypeSwitch<Operation *, std::optional<IndexedAccess>>(op)
      .Case<GatherOp, ScatterOp, AtomicScatterOp>([](auto access) {
        return IndexedAccess{&access.getMemoryMutable(),
                             access.getIndicesMutable(), access.getTileType()};
      })
      .Default([](Operation *) { return std::nullopt; });
}

size_t mask::countRowDims(TileType type, ValueRange indices) {
  for (Type index : indices.getTypes())
    if (auto tile = dyn_cast<TileType>(index))
      return std::max<int64_t>(type.getRank() - tile.getRank(), 0);
  return 0;
}

SmallVector<Value> mask::spreadIndices(ImplicitLocOpBuilder &b,
                                       const IndexedAccess &access) {
  SmallVector<Value> indices(OperandRange(access.indices));
  TileType type = access.type;
  int64_t rank = type.getRank();
  auto added = llvm::to_vector(
      llvm::seq<int64_t>(rank - countRowDims(type, indices), rank));
  for (Value &index : indices)
    if (isa<TileType>(index.getType()) && !added.empty())
      index = BroadcastOp::create(
          b, type.clone(getElementTypeOf(index.getType())), index, added);
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  for (int64_t dim : added) {
    int64_t along = static_cast<int64_t>(indices.size()) - rank + dim;
    SmallVector<Value> sizes = llvm::map_to_vector(type.getShape(), constant);
    // Further before the start nothing changes, but the difference may wrap.
    Value first = indices[along];
    sizes[dim] = arith::SubIOp::create(
        b, buildDim(b, access.memory->get(), along),
        arith::MaxSIOp::create(b, first, constant(-type.getShape()[dim])));
    indices[along] =
        NarrowOp::create(b, buildPositions(b, type, dim, first), sizes);
  }
  return indices;
}

Value mask::buildDim(ImplicitLocOpBuilder &b, Value memory, int64_t dim) {
  if (isa<BufferType, TileType>(memory.getType()))
    return ValidDimOp::create(b, memory, dim);
  if (isa<TensorType>(memory.getType()))
    return tensor::DimOp::create(b, memory, dim);
  return memref::DimOp::create(b, memory, dim);
}

Value mask::buildIsInside(ImplicitLocOpBuilder &b, Value position, Value size) {
  if (auto type = dyn_cast<IntegerType>(position.getType())) {
    if (type.getWidth() > IndexType::kInternalStorageBitWidth)
      size = arith::IndexCastOp::create(b, type, size);
    else
      position = arith::IndexCastOp::create(b, b.getIndexType(), position);
  }
  return arith::CmpIOp::create(b, arith::CmpIPredicate::ult, position, size);
}

Value mask::buildPositions(ImplicitLocOpBuilder &b, TileType type, int64_t dim,
                           Value offset) {
  Value lanes = IotaOp::create(b, type.clone(b.getIndexType()), dim);
  auto addOffset = [&](OpBuilder &, Location, ValueRange args) {
    YieldOp::create(b, arith::AddIOp::create(b, args[0], offset).getResult());
  };
  return MapOp::create(b, b.getIndexType(), lanes, addOffset).getResult(0);
}

ReduceOp mask::buildAll(ImplicitLocOpBuilder &b, Value flags) {
  // A reduction needs a dimension.
  if (getShapeOf(flags.getType()).empty())
    flags = BroadcastOp::create(b, TileType::get(1, b.getI1Type()), flags,
                                ArrayRef<int64_t>{0});
  Value yes = arith::ConstantIntOp::create(b, 1, 1);
  return ReduceOp::create(
      b, flags, yes,
      llvm::to_vector(llvm::seq<int64_t>(getShapeOf(flags.getType()).size())),
      [](OpBuilder &body, Location loc, ValueRange args) {
        Value both = arith::AndIOp::create(body, loc, args[1], args[0]);
        YieldOp::create(body, loc, both);
      });
}
