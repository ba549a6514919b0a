#include "Memory.h"

#include "Analysis/Domain.h"
#include "Mask/Analysis/IndexRange.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

/// `in_bounds` says nothing of the lanes that an extra mask switches off.
static bool isWhollyInside(AccessOpInterface access) {
  return access.getInBounds() &&
         !cast<MaskableOpInterface>(*access).getExtraMask();
}

Value MemoryBuilder::index(int64_t value) {
  return arith::ConstantIndexOp::create(*this, value);
}

Indices MemoryBuilder::indices(ArrayRef<int64_t> values) {
  return llvm::map_to_vector(values,
                             [&](int64_t value) { return index(value); });
}

Indices MemoryBuilder::zeros(size_t count) { return Indices(count, index(0)); }

Value MemoryBuilder::min(Value lhs, Value rhs) {
  IndexRange left = getIndexRange(lhs);
  IndexRange right = getIndexRange(rhs);
  if (left.max <= right.min)
    return lhs;
  return right.max <= left.min ? rhs : createOrFold<arith::MinSIOp>(lhs, rhs);
}

Value MemoryBuilder::max(Value lhs, Value rhs) {
  IndexRange left = getIndexRange(lhs);
  IndexRange right = getIndexRange(rhs);
  if (left.min >= right.max)
    return lhs;
  return right.min >= left.max ? rhs : createOrFold<arith::MaxSIOp>(lhs, rhs);
}

Value MemoryBuilder::clamp(Value value, Value limit) {
  return min(max(value, index(0)), limit);
}

Value MemoryBuilder::sub(Value lhs, Value rhs) {
  return createOrFold<arith::SubIOp>(lhs, rhs);
}

Value MemoryBuilder::compare(arith::CmpIPredicate predicate, Value lhs,
                             Value rhs) {
  return createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
}

Value MemoryBuilder::both(Value lhs, Value rhs) {
  return createOrFold<arith::AndIOp>(lhs, rhs);
}

Value MemoryBuilder::either(Value lhs, Value rhs) {
  return createOrFold<arith::OrIOp>(lhs, rhs);
}

Value MemoryBuilder::boolean(bool value) {
  return arith::ConstantOp::create(*this, getBoolAttr(value));
}

Value MemoryBuilder::zero(Type element) {
  return arith::ConstantOp::create(*this, getZeroAttr(element));
}

Value MemoryBuilder::select(Value mask, Value chosen, Value other) {
  auto body = [](OpBuilder &b, Location loc, ValueRange lanes) {
    Value lane = arith::SelectOp::create(b, loc, lanes[0], lanes[1], lanes[2]);
    YieldOp::create(b, loc, lane);
  };
  return MapOp::create(*this, TypeRange(getElementTypeOf(chosen.getType())),
                       ValueRange{mask, chosen, other}, body)
      .getResult(0);
}

Value MemoryBuilder::getFullRankMask(MaskableOpInterface op) {
  TileType type = op.getTileType();
  SmallVector<int64_t> added = getOtherDims(type.getRank(), op.getMaskedDims());
  if (added.empty())
    return op.getExtraMask();
  return BroadcastOp::create(*this, type.clone(getI1Type()), op.getExtraMask(),
                             added);
}

Indices MemoryBuilder::getShape(Value memref) {
  Indices shape;
  for (int64_t dim : llvm::seq(cast<MemRefType>(memref.getType()).getRank()))
    shape.push_back(createOrFold<memref::DimOp>(memref, dim));
  return shape;
}

Indices MemoryBuilder::getValidShape(Value tile) {
  Indices shape;
  for (int64_t dim : llvm::seq(cast<TileType>(tile.getType()).getRank()))
    shape.push_back(createOrFold<ValidDimOp>(tile, dim));
  return shape;
}

Indices MemoryBuilder::getExtents(AccessOpInterface access) {
  ArrayRef<int64_t> capacity = access.getTileType().getShape();
  Indices extents = indices(capacity);
  for (auto [extent, size] : llvm::zip(extents, access.getSizes()))
    extent = clamp(size, extent);
  if (access.getInBounds())
    return extents;

  SmallVector<int64_t> dims = access.getSpannedDims();
  Indices shape = getShape(access.getMemory());
  Value inside = boolean(true);
  for (auto [dim, offset] : llvm::enumerate(access.getOffsets())) {
    size_t k = llvm::find(dims, dim) - dims.begin();
    if (k == dims.size()) {
      inside =
          both(inside, compare(arith::CmpIPredicate::slt, offset, shape[dim]));
      continue;
    }
    Value left = sub(shape[dim], max(offset, index(-capacity[k])));
    extents[k] = clamp(left, extents[k]);
  }
  for (Value &extent : extents)
    extent = createOrFold<arith::SelectOp>(inside, extent, index(0));
  return extents;
}

Window MemoryBuilder::getWindow(AccessOpInterface access, ValueRange extents) {
  if (isWhollyInside(access))
    return {access.getOffsets(), zeros(extents.size()), extents};
  SmallVector<int64_t> dims = access.getSpannedDims();
  if (access.getInBounds() || !liesInside(access))
    return getWindow(access.getMemory(), access.getOffsets(), extents, dims);
  // The extents already end where the memref does.
  Indices offsets = getShape(access.getMemory());
  for (auto [limit, offset] : llvm::zip(offsets, access.getOffsets()))
    limit = min(offset, limit);
  return {offsets, zeros(extents.size()), extents};
}

Window MemoryBuilder::getWindow(Value memref, ValueRange offsets,
                                ValueRange sizes, ArrayRef<int64_t> dims) {
  Window window;
  Value inside = boolean(true);
  for (auto [dim, offset, length] :
       llvm::enumerate(offsets, getShape(memref))) {
    Value start = clamp(offset, length);
    window.offsets.push_back(start);
    if (!llvm::is_contained(dims, dim)) {
      inside = both(inside, compare(arith::CmpIPredicate::ult, offset, length));
      continue;
    }
    Value size = max(sizes[window.sizes.size()], index(0));
    Value before = min(max(offset, sub(index(0), size)), index(0));
    Value skipped = sub(index(0), before);
    window.skipped.push_back(skipped);
    window.sizes.push_back(min(sub(length, start), sub(size, skipped)));
  }
  for (Value &size : window.sizes)
    size = createOrFold<arith::SelectOp>(inside, size, index(0));
  return window;
}

Value MemoryBuilder::subview(Value memref, ValueRange offsets, ValueRange sizes,
                             ArrayRef<int64_t> dims) {
  auto source = cast<MemRefType>(memref.getType());
  SmallVector<int64_t> kept(dims);
  if (kept.empty())
    kept = llvm::to_vector(llvm::seq(source.getRank()));
  if (kept.empty())
    return memref;
  SmallVector<OpFoldResult> ones(source.getRank(), getIndexAttr(1));
  SmallVector<OpFoldResult> shape = ones;
  for (auto [dim, size] : llvm::zip_equal(kept, sizes))
    shape[dim] = size;
  // The offsets and sizes stay values: an empty view may start out of bounds,
  // which the verifier refuses of constants.
  SmallVector<OpFoldResult> starts(offsets);
  SmallVector<int64_t> strides = source.getStridesAndOffset().first;
  auto layout = StridedLayoutAttr::get(
      getContext(), ShapedType::kDynamic,
      llvm::map_to_vector(kept, [&](int64_t dim) { return strides[dim]; }));
  auto type =
      MemRefType::get(SmallVector<int64_t>(kept.size(), ShapedType::kDynamic),
                      source.getElementType(), layout, source.getMemorySpace());
  return memref::SubViewOp::create(*this, type, memref, starts, shape, ones);
}

Value MemoryBuilder::allocate(MemRefType type) {
  return memref::AllocaOp::create(*this, type,
                                  getI64IntegerAttr(kStorageAlignment));
}

Value MemoryBuilder::allocateFor(Type type) {
  return allocate(MemRefType::get(getShapeOf(type), getElementTypeOf(type)));
}

void MemoryBuilder::storeWhole(Value value, Value storage) {
  Indices origin = zeros(getShapeOf(value.getType()).size());
  if (isa<TileType>(value.getType()))
    StoreOp::create(*this, value, storage, origin, ValueRange(),
                    ArrayRef<int64_t>(), /*inBounds=*/true);
  else
    memref::StoreOp::create(*this, value, storage, origin);
}

Value MemoryBuilder::stage(Value tile) {
  Value storage = allocateFor(tile.getType());
  storeWhole(tile, storage);
  return storage;
}

Value MemoryBuilder::loadWhole(TileType type, Value storage, ValueRange sizes) {
  return LoadOp::create(*this, type, storage, zeros(type.getRank()), sizes,
                        ArrayRef<int64_t>(), /*inBounds=*/true);
}

bool tiles::liesInside(AccessOpInterface access) {
  if (isWhollyInside(access))
    return true;
  // The one element of a rank-0 tile is valid even past the end.
  return access.getTileType().getRank() > 0 &&
         llvm::all_of(access.getOffsets(), [](Value offset) {
           return getIndexRange(offset).min >= 0;
         });
}

bool tiles::haveSameLanes(AccessOpInterface lhs, AccessOpInterface rhs) {
  return lhs.getMemory() == rhs.getMemory() &&
         lhs.getTileType() == rhs.getTileType() &&
         lhs.getSpannedDims() == rhs.getSpannedDims() &&
         getAsOpFoldResult(lhs.getOffsets()) ==
             getAsOpFoldResult(rhs.getOffsets());
}
