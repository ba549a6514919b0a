// Lowers loads, stores, gathers and scatters. Loads and stores are `in_bounds`,
// so their extents and extra masks alone say which elements exist.

#include "Lowering.h"

#include "Analysis/Consecutive.h"
#include "Analysis/Domain.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::mask;

namespace {

/// The place in memory of each row of a load or store.
struct Rows {
  Rows(Lowering &b, AccessOpInterface op, const Box &box, bool repeatLast);

  Memory memory;
  SmallVector<Value> positions;
  /// The distance between lanes, and the same if it suits vector accesses.
  Value stride;
  std::optional<int64_t> knownStride;
};
} // namespace

/// With `repeatLast`, a row past an extent stands for the last one before it.
Rows::Rows(Lowering &b, AccessOpInterface op, const Box &box, bool repeatLast)
    : memory(b.getMemory(op, op.getMemory())) {
  SmallVector<int64_t> dims = op.getSpannedDims();
  stride = dims.empty() ? b.index(1) : memory.getStride(dims.back());
  if (memory.hasVectorLayout())
    knownStride = getConstantIntValue(stride);

  positions.assign(box.getNumRows(), memory.locate(op.getOffsets()));
  for (int64_t row = 1; row < box.getNumRows(); ++row) {
    if (!box.isLive(row))
      continue;
    // One step from an earlier row is cheaper than a product for each.
    SmallVector<int64_t> position = box.getPosition(row);
    size_t dim = position.size() - 1;
    while (position[dim] == 0)
      --dim;
    Value step = memory.getStride(dims[dim]);
    if (repeatLast)
      step = b.select(b.isBelow(position[dim], box.extents[dim]), step,
                      b.index(0));
    --position[dim];
    positions[row] = b.add(positions[box.getRow(position)], step);
  }
}

/// The lanes of a vector that are valid and pass the extra mask.
static Value getActive(Lowering &b, const Unrolled &unrolled,
                       const std::optional<Unrolled> &extra, int64_t row,
                       int64_t column) {
  Value active = b.both(b.getValid(unrolled, row, column),
                        extra ? extra->at(row, column) : Value());
  if (active && !isa<VectorType>(active.getType()))
    return b.splat(active, unrolled.getLanes());
  return active;
}

static Value reverse(Lowering &b, Value vector, int64_t lanes) {
  if (!vector)
    return nullptr;
  return b.shuffle(vector, vector, lanes,
                   [&](int64_t lane) { return lanes - 1 - lane; });
}

/// Needs one valid lane. Those past `count` repeat the last.
static Value loadLaneByLane(Lowering &b, Rows &rows, Value position,
                            const Length &count, VectorType type) {
  SmallVector<Value> elements(type.getNumElements(),
                              b.zero(type.getElementType()));
  for (int64_t lane : llvm::seq(count.max)) {
    if (lane > 0)
      position = b.add(
          position, b.select(b.isBelow(lane, count), rows.stride, b.index(0)));
    elements[lane] = rows.memory.loadElement(position);
  }
  return vector::FromElementsOp::create(b, type, elements);
}

/// Whether each element is only ever spread over whole vectors.
static bool isUsedAsScalars(Value tile) {
  return llvm::all_of(tile.getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    if (auto contract = dyn_cast<ContractOp>(user)) {
      auto acc = dyn_cast<OpResult>(contract.getResult());
      return isa<TileType>(acc.getType()) && !getDomainDims(acc).empty() &&
             !llvm::is_contained(getDomainDims(use), getDomainDims(acc).back());
    }
    auto broadcast = dyn_cast<BroadcastOp>(user);
    return broadcast && llvm::is_contained(broadcast.getAddedDims(),
                                           broadcast.getType().getRank() - 1);
  });
}

/// A narrow element that is widened at once is best loaded a part at a time.
static int64_t chooseLanes(Lowering &b, Value tile, int64_t count) {
  Type element = cast<TileType>(tile.getType()).getElementType();
  int64_t own =
      b.getLanes(element.isInteger(1) ? b.getI8Type() : element, count);
  int64_t wanted = 1;
  for (Operation *user : tile.getUsers()) {
    if (isa<BroadcastOp>(user))
      wanted = std::max(wanted, chooseLanes(b, user->getResult(0), count));
    else if (auto map = dyn_cast<MapOp>(user))
      wanted = std::max(wanted, getMapLanes(b, map, count));
    else
      return own;
  }
  return std::min(own, wanted);
}

void mask::lower(Lowering &b, LoadOp op) {
  if (lowerInterleaved(b, op))
    return;
  Box box = b.getDomain(op);
  int64_t lanes = chooseLanes(b, op, box.extents.back().max);
  Unrolled unrolled = b.makeUnrolled(box, op.getType().getElementType(), lanes);
  std::optional<Unrolled> extra = b.getExtraMask(op, box, lanes);

  // Where a real element is known to exist, reading it again beats a mask.
  bool hasRow = !extra && llvm::all_of(ArrayRef(box.extents).drop_back(),
                                       [](Length e) { return e.min > 0; });
  Rows rows(b, op, box, /*repeatLast=*/hasRow);
  int64_t stride = rows.knownStride.value_or(0);
  bool wantsScalars = isUsedAsScalars(op);

  auto load = [&](int64_t row, int64_t column) -> Value {
    Value position = b.add(rows.positions[row],
                           b.multiply(b.index(column * lanes), rows.stride));
    Length count = b.countFrom(column * lanes, lanes, box.extents.back());
    bool hasLane = hasRow && count.min > 0;
    if (hasLane && wantsScalars)
      return loadLaneByLane(b, rows, position, count, unrolled.type);
    if (hasRow && stride == 1)
      return rows.memory.loadFirst(position, count, lanes);
    if (hasRow && stride > 1 && stride <= kLongestDenseStride)
      return loadStrided(b, op, rows.memory, position, count, lanes, stride);
    if (hasLane && stride != -1)
      return loadLaneByLane(b, rows, position, count, unrolled.type);

    Value active = getActive(b, unrolled, extra, row, column);
    if (stride == 1)
      return rows.memory.loadMasked(position, active, lanes);
    if (stride == -1)
      return reverse(b,
                     rows.memory.loadMasked(b.add(position, 1 - lanes),
                                            reverse(b, active, lanes), lanes),
                     lanes);
    Value steps =
        vector::StepOp::create(b, VectorType::get(lanes, b.getIndexType()));
    return rows.memory.gather(
        position, b.multiply(steps, b.splat(rows.stride, lanes)), active);
  };
  unrolled.forEachLive([&](int64_t row, int64_t column) {
    Value &vector = unrolled.at(row, column) = load(row, column);
    if (extra && op.getElseValue())
      vector = b.select(extra->at(row, column), vector,
                        b.splat(op.getElseValue(), lanes));
  });
  b.define(op, unrolled);
}

/// Stores each active lane of one vector by itself, in order.
static void storeLaneByLane(Lowering &b, Memory &memory,
                            const Unrolled &unrolled,
                            const std::optional<Unrolled> &extra, int64_t row,
                            int64_t column,
                            function_ref<Value(int64_t)> getPosition) {
  int64_t lanes = unrolled.getLanes();
  Length count = b.countFrom(column * lanes, lanes, unrolled.extents.back());
  for (int64_t lane : llvm::seq(count.max)) {
    Value active =
        b.both(b.isBelow(lane, count),
               extra ? b.extract(extra->at(row, column), lane) : Value());
    b.guard(active, {}, [&] {
      memory.storeElement(getPosition(lane),
                          b.extract(unrolled.at(row, column), lane));
      return SmallVector<Value>();
    });
  }
}

/// Calls `store(row, column)` for each vector, where its row is valid.
static void forEachValidRow(Lowering &b, const Unrolled &unrolled,
                            function_ref<void(int64_t, int64_t)> store) {
  unrolled.forEachLive([&](int64_t row, int64_t first) {
    if (first > 0)
      return;
    b.guard(b.isRowValid(unrolled, row), {}, [&] {
      for (int64_t column = 0;
           column * unrolled.getLanes() < unrolled.extents.back().max; ++column)
        store(row, column);
      return SmallVector<Value>();
    });
  });
}

static Unrolled getStoredGrid(Lowering &b, Value tile, const Box &box) {
  Unrolled unrolled = b.getUnrolled(tile);
  unrolled.extents = box.extents;
  Type element = unrolled.type.getElementType();
  // A mask keeps its lanes: regrouping bits costs more than a narrow store.
  if (element.isInteger(1))
    return unrolled;
  return b.rechunk(unrolled, b.getLanes(element, box.extents.back().max));
}

void mask::lower(Lowering &b, StoreOp op) {
  if (lowerInterleaved(b, op) || lowerChannels(b, op))
    return;
  Box box = b.getDomain(op);
  Unrolled unrolled = getStoredGrid(b, op.getValue(), box);
  int64_t lanes = unrolled.getLanes();
  std::optional<Unrolled> extra = b.getExtraMask(op, box, lanes);
  Rows rows(b, op, box, /*repeatLast=*/false);

  // The last, partial vectors of the rows that surely exist go together.
  SmallVector<Value> edgePositions;
  SmallVector<Value> edgeVectors;
  int64_t edge = (box.extents.back().max - 1) / lanes;
  Length edgeCount = b.countFrom(edge * lanes, lanes, box.extents.back());
  bool sharesEdge =
      rows.knownStride == 1 && !extra &&
      !rows.memory.prefersMask(AccessKind::MaskedStore, edgeCount, lanes);

  forEachValidRow(b, unrolled, [&](int64_t row, int64_t column) {
    auto getPosition = [&](int64_t lane) {
      return b.add(rows.positions[row],
                   b.multiply(b.index(column * lanes + lane), rows.stride));
    };
    Length count = b.countFrom(column * lanes, lanes, box.extents.back());
    Value vector = unrolled.at(row, column);
    auto getMask = [&] {
      return b.both(b.maskFirst(count, lanes),
                    extra ? extra->at(row, column) : Value());
    };
    if (sharesEdge && column == edge && b.getBlock() == op->getBlock()) {
      edgePositions.push_back(getPosition(0));
      edgeVectors.push_back(vector);
    } else if (rows.knownStride == 1 && !extra)
      rows.memory.storeFirst({getPosition(0)}, count, {vector});
    else if (rows.knownStride == 1)
      rows.memory.storeMasked(getPosition(0), getMask(), vector);
    else if (rows.knownStride == -1)
      rows.memory.storeMasked(getPosition(lanes - 1),
                              reverse(b, getMask(), lanes),
                              reverse(b, vector, lanes));
    else
      storeLaneByLane(b, rows.memory, unrolled, extra, row, column,
                      getPosition);
  });
  if (!edgeVectors.empty())
    rows.memory.storeFirst(edgePositions, edgeCount, edgeVectors);
}

/// Where the lanes of a gather or scatter are: the indices that they share give
/// the returned position, and the others give `distances` from it.
static Value locate(Lowering &b, Memory &memory, ValueRange indices,
                    Unrolled &distances) {
  Value position = memory.getOffset();
  int64_t lanes = distances.getLanes();
  for (auto [dim, index] : llvm::enumerate(indices)) {
    Value stride = memory.getStride(static_cast<int64_t>(dim));
    if (!isa<TileType>(index.getType())) {
      position = b.add(position, b.multiply(index, stride));
      continue;
    }
    Unrolled unrolled = b.rechunk(b.getUnrolled(index), lanes);
    distances.forEachLive([&](int64_t row, int64_t column) {
      Value steps = unrolled.at(row, column);
      if (!unrolled.type.getElementType().isIndex())
        steps = arith::IndexCastOp::create(b, distances.type, steps);
      Value &sum = distances.at(row, column);
      sum = b.add(b.multiply(steps, b.splat(stride, lanes)), sum);
    });
  }
  return position;
}

/// Where the first lane of a row is.
static Value locateRow(Lowering &b, Memory &memory, ValueRange indices,
                       int64_t row) {
  return memory.locate(llvm::map_to_vector(indices, [&](Value index) {
    if (!isa<TileType>(index.getType()))
      return index;
    return getValueOrCreateCastToIndexLike(
        b, b.getLoc(), b.getIndexType(),
        b.extract(b.getUnrolled(index).at(row, 0), 0));
  }));
}

static void gatherRows(Lowering &b, GatherOp op, Memory &memory) {
  Box box = b.getDomain(op);
  int64_t lanes = chooseLanes(b, op, box.extents.back().max);
  Unrolled unrolled = b.makeUnrolled(box, op.getType().getElementType(), lanes);
  std::optional<Unrolled> extra = b.getExtraMask(op, box, lanes);
  unrolled.forEachLive([&](int64_t row, int64_t column) {
    Value position =
        b.add(locateRow(b, memory, op.getIndices(), row), column * lanes);
    Length count = b.countFrom(column * lanes, lanes, box.extents.back());
    Value &vector = unrolled.at(row, column);
    vector = b.guard(b.isRowValid(box, row), vector, [&] {
      return SmallVector<Value>{
          extra ? memory.loadMasked(
                      position,
                      b.both(b.maskFirst(count, lanes), extra->at(row, column)),
                      lanes)
                : memory.loadFirst(position, count, lanes)};
    })[0];
    if (extra && op.getElseValue())
      vector = b.select(extra->at(row, column), vector,
                        b.splat(op.getElseValue(), lanes));
  });
  b.define(op, unrolled);
}

void mask::lower(Lowering &b, GatherOp op) {
  Memory memory = b.getMemory(op, op.getSource());
  if (movesRows(op) && memory.hasVectorLayout())
    return gatherRows(b, op, memory);
  Box box = b.getDomain(op);
  Type element = op.getType().getElementType();
  int64_t count = box.extents.back().max;
  int64_t lanes =
      std::min(b.getLanes(element, count), b.getLanes(b.getI32Type(), count));
  Unrolled unrolled = b.makeUnrolled(box, element, lanes);
  Unrolled distances = b.makeUnrolled(box, b.getIndexType(), lanes);
  std::optional<Unrolled> extra = b.getExtraMask(op, box, lanes);
  Value position = locate(b, memory, op.getIndices(), distances);
  int64_t width = box.getRank() == 2 ? box.shape[0] : 0;
  bool movesPixels = width > 1 && width <= kMostInterleaved &&
                     box.extents[0].min == width && !extra &&
                     movesRuns(op, 0) && memory.hasVectorLayout();
  int64_t wholeColumns = movesPixels ? box.extents[1].min / lanes : 0;
  for (int64_t column : llvm::seq(wholeColumns))
    for (auto [row, channel] : llvm::enumerate(
             gatherPixels(b, memory, position, distances.at(0, column), width)))
      unrolled.at(static_cast<int64_t>(row), column) = channel;
  unrolled.forEachLive([&](int64_t row, int64_t column) {
    if (column < wholeColumns)
      return;
    Value &vector = unrolled.at(row, column);
    vector = memory.gather(position, distances.at(row, column),
                           getActive(b, unrolled, extra, row, column));
    if (extra && op.getElseValue())
      vector = b.select(extra->at(row, column), vector,
                        b.splat(op.getElseValue(), lanes));
  });
  b.define(op, unrolled);
}

/// `vector.scatter` is undefined on duplicate indices, so it is not used.
void mask::lower(Lowering &b, ScatterOp op) {
  Box box = b.getDomain(op);
  Unrolled unrolled = getStoredGrid(b, op.getValue(), box);
  int64_t lanes = unrolled.getLanes();
  std::optional<Unrolled> extra = b.getExtraMask(op, box, lanes);
  Memory memory = b.getMemory(op, op.getDest());
  if (movesRows(op) && memory.hasVectorLayout())
    return forEachValidRow(b, unrolled, [&](int64_t row, int64_t column) {
      Value position =
          b.add(locateRow(b, memory, op.getIndices(), row), column * lanes);
      Length count = b.countFrom(column * lanes, lanes, box.extents.back());
      if (extra)
        memory.storeMasked(
            position, b.both(b.maskFirst(count, lanes), extra->at(row, column)),
            unrolled.at(row, column));
      else
        memory.storeFirst({position}, count, {unrolled.at(row, column)});
    });
  Unrolled distances = b.makeUnrolled(box, b.getIndexType(), lanes);
  Value position = locate(b, memory, op.getIndices(), distances);
  forEachValidRow(b, unrolled, [&](int64_t row, int64_t column) {
    storeLaneByLane(b, memory, unrolled, extra, row, column, [&](int64_t lane) {
      return b.add(position, b.extract(distances.at(row, column), lane));
    });
  });
}
