// The reference for the ops that touch memory: accesses, buffers and views.

#include "Lanes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::reference;

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

/// Where `lane` of `op` lies in its memory, in wide integers.
static Values locate(LaneBuilder &b, AccessOpInterface op, ValueRange offsets,
                     ValueRange lane) {
  Values position = llvm::map_to_vector(
      offsets, [&](Value offset) { return b.widen(offset); });
  for (auto [dim, step] : llvm::zip_equal(op.getSpannedDims(), lane))
    position[dim] = arith::AddIOp::create(b, position[dim], b.widen(step));
  return position;
}

static Values toIndices(LaneBuilder &b, ValueRange integers) {
  return llvm::map_to_vector(integers, [&](Value integer) -> Value {
    if (integer.getType().isIndex())
      return integer;
    return arith::IndexCastOp::create(b, b.getIndexType(), integer);
  });
}

/// Cuts `extents` to what is left of `memory` after `offsets`.
static void cutToMemory(LaneBuilder &b, AccessOpInterface op, Values &extents,
                        const Memory &memory, ValueRange offsets) {
  SmallVector<int64_t> spanned = op.getSpannedDims();
  for (auto [dim, size, offset] : llvm::enumerate(memory.shape, offsets)) {
    if (auto *found = llvm::find(spanned, dim); found != spanned.end()) {
      Value wideSize = b.widen(size);
      Value left = arith::SubIOp::create(b, wideSize, b.widen(offset));
      Value &extent = extents[found - spanned.begin()];
      extent = b.clamp(left, extent);
      continue;
    }
    Value past =
        arith::CmpIOp::create(b, arith::CmpIPredicate::sge, offset, size);
    for (Value &extent : extents)
      extent = arith::SelectOp::create(b, past, b.index(0), extent);
  }
}

template <typename Op>
static Value getElseValue(LaneBuilder &b, Op op, Operands<Op> in) {
  return op.getElseValue() ? in.getElseValue().front()
                           : b.zero(op.getType().getElementType());
}

static void lowerLoad(LaneBuilder &b, LoadOp op, Operands<LoadOp> in) {
  Memory source = b.getMemory(op.getSource(), in.getSource());
  Values offsets = flatten(in.getOffsets());
  Values extents = b.capacity(op.getType());
  b.cut(extents, flatten(in.getSizes()));
  b.intersectMask(extents, in.getMask());
  if (!op.getInBounds())
    cutToMemory(b, op, extents, source, offsets);

  b.replaceWith(b.generate(op.getType(), extents, [&](ValueRange lane) {
    Values position = locate(b, op, offsets, lane);
    Value inside = b.isInside(position, source.shape);
    return b.whenElse(
        arith::AndIOp::create(b, inside, b.isSelected(in.getMask(), lane)),
        [&] { return b.read(source.data, toIndices(b, position)); },
        getElseValue(b, op, in));
  }));
}

/// Replaces an op that writes `value` to `dest`. For each lane within
/// `extents`, `place` fills in its position and returns whether it is written.
static void writeLanes(LaneBuilder &b, const Tile &value, Value dest,
                       ValueRange extents,
                       function_ref<Value(ValueRange, Values &)> place) {
  Values position;
  auto write = [&](ValueRange lane, Value data) {
    Value element = b.read(value.data, lane);
    return b.write(element, data, toIndices(b, position));
  };
  if (isa<MemRefType>(dest.getType())) {
    b.forEachLane(extents, [&](ValueRange lane) {
      b.when(place(lane, position), [&] { write(lane, dest); });
    });
    return b.replaceWithValues({});
  }
  Value updated = b.foldLanes(extents, dest, [&](ValueRange lane, Value data) {
    return b.whenElse(
        place(lane, position), [&] { return write(lane, data); }, data);
  });
  b.replaceWithValues({{updated}});
}

static void lowerStore(LaneBuilder &b, StoreOp op, Operands<StoreOp> in) {
  Tile value = b.getTile(in.getValue());
  Memory dest = b.getMemory(op.getDest(), in.getDest());
  Values extents = value.extents;
  b.cut(extents, flatten(in.getSizes()));
  b.intersectMask(extents, in.getMask());

  auto place = [&](ValueRange lane, Values &position) -> Value {
    position = locate(b, op, flatten(in.getOffsets()), lane);
    Value inside = b.isInside(position, dest.shape);
    return arith::AndIOp::create(b, inside, b.isSelected(in.getMask(), lane));
  };
  writeLanes(b, value, dest.data, extents, place);
}

namespace {
/// The indices of a gather or a scatter.
class Indexer {
public:
  /// Cuts `extents` to the index tiles, and to the end of the rows.
  Indexer(LaneBuilder &b, ArrayRef<ValueRange> indices, const Memory &memory,
          Values &extents)
      : b(b), indices(indices) {
    for (ValueRange index : indices) {
      if (isShared(index))
        continue;
      b.intersect(extents, b.getTile(index).extents);
      rowDims = extents.size() - b.getTile(index).extents.size();
    }
    for (auto [extent, offset, size] :
         llvm::zip(MutableArrayRef(extents).take_back(rowDims),
                   indices.take_back(rowDims),
                   ArrayRef(memory.shape).take_back(rowDims))) {
      Value end = b.widen(size);
      extent = b.clamp(arith::SubIOp::create(b, end, b.widen(offset.front())),
                       extent);
    }
  }

  /// Where `lane` lies in the memory, in wide integers.
  Values locate(ValueRange lane) const {
    Values position = llvm::map_to_vector(indices, [&](ValueRange index) {
      return b.widen(isShared(index)
                         ? index.front()
                         : b.read(index.front(), lane.drop_back(rowDims)));
    });
    for (auto [at, step] :
         llvm::zip(MutableArrayRef(position).take_back(rowDims),
                   lane.take_back(rowDims)))
      at = arith::AddIOp::create(b, at, b.widen(step));
    return position;
  }

private:
  static bool isShared(ValueRange index) {
    return index.front().getType().isIndex();
  }

  LaneBuilder &b;
  ArrayRef<ValueRange> indices;
  size_t rowDims = 0;
};
} // namespace

static void lowerGather(LaneBuilder &b, GatherOp op, Operands<GatherOp> in) {
  Memory source = b.getMemory(op.getSource(), in.getSource());
  Values extents = b.capacity(op.getType());
  Indexer indexer(b, in.getIndices(), source, extents);
  b.intersectMask(extents, in.getMask());

  b.replaceWith(b.generate(op.getType(), extents, [&](ValueRange lane) {
    Value otherwise = getElseValue(b, op, in);
    auto read = [&] {
      Values position = indexer.locate(lane);
      auto load = [&] { return b.read(source.data, toIndices(b, position)); };
      return isa<TileType>(op.getSource().getType())
                 ? b.whenElse(b.isInside(position, source.shape), load,
                              otherwise)
                 : load();
    };
    return b.whenElse(b.isSelected(in.getMask(), lane), read, otherwise);
  }));
}

/// Gives the position of a lane, and returns whether the lane is selected.
using Place = function_ref<Value(ValueRange, Values &)>;

/// Calls `write` with what a scatter, plain or atomic, puts where.
template <typename Op>
static void
scatter(LaneBuilder &b, Op op, Operands<Op> in,
        function_ref<void(const Tile &, Value, ValueRange, Place)> write) {
  Tile value = b.getTile(in.getValue());
  Memory dest = b.getMemory(op.getDest(), in.getDest());
  Values extents = value.extents;
  Indexer indexer(b, in.getIndices(), dest, extents);
  b.intersectMask(extents, in.getMask());
  write(value, dest.data, extents, [&](ValueRange lane, Values &position) {
    position = indexer.locate(lane);
    return b.isSelected(in.getMask(), lane);
  });
}

static void lowerScatter(LaneBuilder &b, ScatterOp op, Operands<ScatterOp> in) {
  scatter(b, op, in, [&](const auto &...how) { writeLanes(b, how...); });
}

/// Replaces an atomic op. The reference has one thread, and so needs no lock.
template <typename Op>
static void updateLanes(LaneBuilder &b, Op op, const Tile &value, Value dest,
                        ValueRange extents, Place place) {
  b.replaceWith(b.generate(op.getType(), extents, [&](ValueRange lane) {
    Values position;
    Value isActive = place(lane, position);
    auto update = [&] {
      Values at = toIndices(b, position);
      Value old = b.read(dest, at);
      Value next = b.read(value.data, lane);
      if (op.getKind() != arith::AtomicRMWKind::assign)
        next = arith::getReductionOp(op.getKind(), b, b.getLoc(), old, next);
      b.write(next, dest, at);
      return old;
    };
    return b.whenElse(isActive, update, b.zero(op.getType().getElementType()));
  }));
}

static void lowerAtomicStore(LaneBuilder &b, AtomicStoreOp op,
                             Operands<AtomicStoreOp> in) {
  Tile value = b.getTile(in.getValue());
  Memory dest = b.getMemory(op.getDest(), in.getDest());
  Values offsets = flatten(in.getOffsets());
  Values extents = value.extents;
  b.cut(extents, flatten(in.getSizes()));
  b.intersectMask(extents, in.getMask());
  if (!op.getInBounds())
    cutToMemory(b, op, extents, dest, offsets);

  auto place = [&](ValueRange lane, Values &position) -> Value {
    position = locate(b, op, offsets, lane);
    Value inside = b.isInside(position, dest.shape);
    return arith::AndIOp::create(b, inside, b.isSelected(in.getMask(), lane));
  };
  updateLanes(b, op, value, dest.data, extents, place);
}

static void lowerAtomicScatter(LaneBuilder &b, AtomicScatterOp op,
                               Operands<AtomicScatterOp> in) {
  scatter(b, op, in, [&](const auto &...how) { updateLanes(b, op, how...); });
}

static void lowerHint(LaneBuilder &b, TileHintOp, Operands<TileHintOp> in) {
  b.replaceWithValues({in.getSource()});
}

//===----------------------------------------------------------------------===//
// Buffers and views
//===----------------------------------------------------------------------===//

/// Writes `sizes`, clamped to the capacity of `type`, to a buffer's `shape`.
static void setShape(LaneBuilder &b, BufferType type, Value shape,
                     ValueRange sizes) {
  Values extents = b.capacity(type);
  b.cut(extents, sizes);
  for (auto [dim, extent] : llvm::enumerate(extents))
    b.write(extent, shape, b.index(dim));
}

/// The storage is on the heap, so that neither a large buffer nor one in a loop
/// can exhaust the stack. It is freed once no reference to it is left.
static void lowerAlloc(LaneBuilder &b, AllocTileOp op,
                       Operands<AllocTileOp> in) {
  BufferType type = op.getType();
  Value data = b.allocate(type, {}).data;
  // Memory that was never written would be poison.
  b.forEachLane(b.capacity(type), [&](ValueRange lane) {
    b.write(b.zero(type.getElementType()), data, lane);
  });
  Value shape = memref::AllocOp::create(
      b, MemRefType::get(type.getRank(), b.getIndexType()));
  setShape(b, type, shape, flatten(in.getSizes()));
  b.replaceWithValues({{data, shape}});
}

static void lowerSetValidShape(LaneBuilder &b, SetValidShapeOp op,
                               Operands<SetValidShapeOp> in) {
  setShape(b, op.getBuffer().getType(), in.getBuffer().back(),
           flatten(in.getSizes()));
  b.replaceWithValues({});
}

static void lowerView(LaneBuilder &b, TileViewOp op, Operands<TileViewOp> in) {
  Memory source = b.getMemory(op.getSource(), in.getSource());
  SmallVector<OpFoldResult> starts;
  SmallVector<OpFoldResult> lengths;
  for (auto [offset, size, limit] : llvm::zip_equal(
           flatten(in.getOffsets()), flatten(in.getSizes()), source.shape)) {
    Value first = b.widen(offset);
    Value start = b.clamp(first, limit);
    Value end = b.clamp(arith::AddIOp::create(b, first, b.widen(size)), limit);
    Value length = arith::SubIOp::create(b, end, start);
    starts.push_back(start);
    lengths.push_back(b.clamp(b.widen(length), limit));
  }
  SmallVector<OpFoldResult> steps(starts.size(), b.getIndexAttr(1));
  Value view =
      memref::SubViewOp::create(b, source.data, starts, lengths, steps);
  Attribute space = op.getType().getMemorySpace();
  MemRefType type = MemRefType::Builder(cast<MemRefType>(view.getType()))
                        .setMemorySpace(space);
  view = memref::MemorySpaceCastOp::create(b, type, view);
  b.replaceWithValues({{memref::CastOp::create(b, op.getType(), view)}});
}

void reference::addAccessLowerings(RewritePatternSet &patterns,
                                   const TypeConverter &converter) {
  addLowering(patterns, converter, lowerLoad);
  addLowering(patterns, converter, lowerStore);
  addLowering(patterns, converter, lowerGather);
  addLowering(patterns, converter, lowerScatter);
  addLowering(patterns, converter, lowerAtomicStore);
  addLowering(patterns, converter, lowerAtomicScatter);
  addLowering(patterns, converter, lowerHint);
  addLowering(patterns, converter, lowerAlloc);
  addLowering(patterns, converter, lowerSetValidShape);
  addLowering(patterns, converter, lowerView);
}
