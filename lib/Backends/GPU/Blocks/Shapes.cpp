// Elementwise ops, and the ops that only move elements or change extents.

#include "Lowerings.h"

#include "IR/Traps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

void threads::lower(BlockBuilder &b, MapOp op) {
  const Layout &layout = b.getLayout(op.getResult(0));
  Places places(b, layout);
  Values extents = b.getDomain(op);
  SmallVector<Values> inputs = llvm::map_to_vector(
      op.getInputs(), [&](Value input) { return b.get(input).slots; });
  Values zeros = llvm::map_to_vector(op.getResultTypes(), [&](Type type) {
    return b.zero(getElementTypeOf(type));
  });
  auto emit = [&](ValueRange limits) {
    Values results;
    for (size_t slot : llvm::seq(places.size()))
      results.append(b.choose(
          places.isWithin(slot, limits),
          [&] {
            return b.run(op.getBody(),
                         llvm::map_to_vector(inputs, [&](Values &input) {
                           return input[slot];
                         }));
          },
          [&] { return zeros; }));
    return results;
  };

  // An idle slot may hold poison, on which nothing may branch.
  bool skipsIdle =
      mayTrap(op) || getStrategy(op, b.plan.options) == Strategy::PadMask ||
      llvm::any_of(*op.getBody(),
                   [](Operation &inner) { return inner.getNumRegions() > 0; });
  Values all =
      skipsIdle ? b.splitEdge(op, extents, layout.shape, emit) : emit({});
  for (OpResult result : op->getResults()) {
    Values slots;
    for (size_t k = result.getResultNumber(); k < all.size(); k += zeros.size())
      slots.push_back(all[k]);
    b.set(result, slots, extents);
  }
}

/// Sets `result` to a full tile, whose slots `element` gives by their points.
static void generate(BlockBuilder &b, Value result,
                     function_ref<Value(ValueRange)> element) {
  const Layout &layout = b.getLayout(result);
  Places places(b, layout);
  Values slots;
  for (size_t slot : llvm::seq(places.size()))
    slots.push_back(element(places.getClampedPoint(slot)));
  b.set(result, {slots, b.indices(layout.shape)});
}

void threads::lower(BlockBuilder &b, IotaOp op) {
  generate(b, op, [&](ValueRange point) {
    return b.convert(point[op.getDimension()], op.getType().getElementType());
  });
}

void threads::lower(BlockBuilder &b, BroadcastOp op) {
  b.set(op, {b.spread(op.getSourceMutable()), b.getDomain(op)});
}

void threads::lower(BlockBuilder &b, TransposeOp op) {
  b.set(op, {b.spread(op.getSourceMutable()), b.getDomain(op)});
}

void threads::lower(BlockBuilder &b, NarrowOp op) {
  Tile tile = b.get(op.getSource());
  b.cut(tile.extents, op.getSizes(), op.getType().getShape());
  tile.fill = nullptr;
  tile.image.reset();
  b.set(op, std::move(tile));
}

void threads::lower(BlockBuilder &b, ValidDimOp op) {
  op.replaceAllUsesWith(b.get(op.getSource()).extents[op.getDimension()]);
}

/// The slots of `op`'s source, with its value past the extents in `dims`.
template <typename Op>
static Values fill(BlockBuilder &b, Op op, ArrayRef<int64_t> dims) {
  Tile tile = b.get(op.getSource());
  Attribute wanted;
  if (matchPattern(op.getValue(), m_Constant(&wanted)) && wanted == tile.fill)
    return tile.slots;
  const Layout &layout = b.getLayout(op.getSource());
  Values limits = keepOnly(tile.extents, dims);
  return b.splitEdge(
      op, limits, layout.shape, [&] { return tile.slots; },
      [&] {
        Places places(b, layout);
        Values slots;
        for (auto [slot, element] : llvm::enumerate(tile.slots))
          slots.push_back(
              b.select(places.isWithin(slot, limits), element, op.getValue()));
        return slots;
      });
}

void threads::lower(BlockBuilder &b, PadOp op) {
  Values extents = b.getDomain(op);
  for (int64_t dim : op.getPaddedDims())
    extents[dim] = b.index(op.getType().getShape()[dim]);
  b.set(op, {fill(b, op, op.getPaddedDims()), extents});
}

/// The filled source of `op` in shared memory, in row-major order.
template <typename Op>
static Value shareFilled(BlockBuilder &b, Op op) {
  TileType type = op.getSource().getType();
  Values slots = fill(b, op, to_vector(llvm::seq(type.getRank())));
  b.beginExchange();
  Value array = b.takeScratch(type.getShape(), type.getElementType());
  b.write(b.getLayout(op.getSource()), slots, array);
  b.barrier();
  return array;
}

void threads::lower(BlockBuilder &b, ReshapeOp op) {
  TileType type = op.getType();
  Value array = memref::ReinterpretCastOp::create(
      b, b.getSharedType(type.getShape(), type.getElementType()),
      shareFilled(b, op), 0, type.getShape(), computeStrides(type.getShape()));
  b.set(op, {b.read(b.getLayout(op), array), b.indices(type.getShape())});
}

void threads::lower(BlockBuilder &b, ToVectorOp op) {
  Value array = shareFilled(b, op);
  VectorType type = op.getType();
  Ints strides = computeStrides(type.getShape());
  Values elements;
  for (int64_t place : llvm::seq(type.getNumElements()))
    elements.push_back(memref::LoadOp::create(
        b, array, b.indices(delinearize(place, strides))));
  op.replaceAllUsesWith(
      vector::FromElementsOp::create(b, type, elements).getResult());
}

void threads::lower(BlockBuilder &b, FromVectorOp op) {
  TileType type = op.getType();
  // Only a vector of one dimension can be indexed at run time.
  Value flat = vector::ShapeCastOp::create(
      b, VectorType::get(type.getNumElements(), type.getElementType()),
      op.getSource());
  generate(b, op, [&](ValueRange point) {
    Value place = b.index(0);
    for (auto [size, at] : llvm::zip_equal(type.getShape(), point))
      place = b.add(b.multiply(place, size), at);
    return vector::ExtractOp::create(b, flat, OpFoldResult(place));
  });
}
