// The reference for the ops that compute: map, reduce, scan and contract.

#include "Lanes.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::reference;

using Tiles = SmallVector<Tile>;

static Tiles getTiles(LaneBuilder &b, ArrayRef<ValueRange> converted) {
  Tiles tiles;
  for (ValueRange values : converted)
    tiles.push_back(b.getTile(values));
  return tiles;
}

static Tiles allocateAll(LaneBuilder &b, TypeRange types, ValueRange extents) {
  Tiles tiles;
  for (Type type : types)
    tiles.push_back(b.allocate(type, extents));
  return tiles;
}

static Values readAll(LaneBuilder &b, ArrayRef<Tile> tiles, ValueRange lane) {
  return llvm::map_to_vector(
      tiles, [&](const Tile &tile) { return b.read(tile.data, lane); });
}

static void writeAll(LaneBuilder &b, ValueRange elements, ArrayRef<Tile> tiles,
                     ValueRange lane) {
  for (auto [element, tile] : llvm::zip_equal(elements, tiles))
    b.write(element, tile.data, lane);
}

static Values intersectAll(LaneBuilder &b, ArrayRef<Tile> tiles) {
  Values extents = tiles.front().extents;
  for (const Tile &tile : tiles.drop_front())
    b.intersect(extents, tile.extents);
  return extents;
}

/// Runs a scalar region on `arguments`, and returns what it yields.
static Values run(LaneBuilder &b, Block *body, ValueRange arguments) {
  IRMapping mapping;
  mapping.map(body->getArguments(), arguments);
  for (Operation &op : body->without_terminator())
    b.clone(op, mapping);
  return llvm::map_to_vector(
      body->getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

static void lowerMap(LaneBuilder &b, MapOp op, Operands<MapOp> in) {
  Tiles inputs = getTiles(b, in.getInputs());
  Values extents = intersectAll(b, inputs);
  Tiles results = allocateAll(b, op.getResultTypes(), extents);
  b.forEachLane(extents, [&](ValueRange lane) {
    writeAll(b, run(b, op.getBody(), readAll(b, inputs, lane)), results, lane);
  });
  b.replaceWith(results);
}

/// Cuts the `kept` entries of `extents` to the initial values, and returns
/// copies of those to accumulate in.
static Tiles startAccumulators(LaneBuilder &b, TypeRange types,
                               ArrayRef<ValueRange> converted, Values &extents,
                               ArrayRef<int64_t> kept) {
  Tiles inits = getTiles(b, converted);
  b.intersect(extents, intersectAll(b, inits), kept);
  Tiles accumulators = allocateAll(b, types, pick(extents, kept));
  b.forEachLane(pick(extents, kept), [&](ValueRange lane) {
    writeAll(b, readAll(b, inits, lane), accumulators, lane);
  });
  return accumulators;
}

/// Combines `lane` of the inputs into the accumulators, and returns the values
/// that those then have.
template <typename Op>
static Values combine(LaneBuilder &b, Op op, ArrayRef<Tile> inputs,
                      ArrayRef<Tile> accumulators, ValueRange lane) {
  Values keptLane = pick(lane, op.getKeptDims());
  Values arguments = readAll(b, inputs, lane);
  arguments.append(readAll(b, accumulators, keptLane));
  Values updated = run(b, op.getBody(), arguments);
  writeAll(b, updated, accumulators, keptLane);
  return updated;
}

static void lowerReduce(LaneBuilder &b, ReduceOp op, Operands<ReduceOp> in) {
  Tiles inputs = getTiles(b, in.getInputs());
  Values extents = intersectAll(b, inputs);
  b.intersectMask(extents, in.getMask());
  Tiles results = startAccumulators(b, op.getResultTypes(), in.getInits(),
                                    extents, op.getKeptDims());
  b.forEachLane(extents, [&](ValueRange lane) {
    b.when(b.isSelected(in.getMask(), lane),
           [&] { combine(b, op, inputs, results, lane); });
  });
  b.replaceWith(results);
}

static void lowerScan(LaneBuilder &b, ScanOp op, Operands<ScanOp> in) {
  Tiles inputs = getTiles(b, in.getInputs());
  Values extents = intersectAll(b, inputs);
  Tiles carries = startAccumulators(b, op.getCarries().getTypes(),
                                    in.getInits(), extents, op.getKeptDims());
  Tiles results = allocateAll(b, op.getScanned().getTypes(), extents);
  b.forEachLane(extents, [&](ValueRange step) {
    Values lane = step;
    if (op.getReverse())
      lane = b.mirror(step, extents, op.getDimensionAttr().getInt());
    writeAll(b, combine(b, op, inputs, carries, lane), results, lane);
  });
  results.append(carries);
  b.replaceWith(results);
}

static Value extend(LaneBuilder &b, Value value, Type type, bool isUnsigned) {
  if (value.getType() == type)
    return value;
  if (isa<FloatType>(type))
    return arith::ExtFOp::create(b, type, value);
  if (isUnsigned)
    return arith::ExtUIOp::create(b, type, value);
  return arith::ExtSIOp::create(b, type, value);
}

static Value addProduct(LaneBuilder &b, Value sum, Value lhs, Value rhs) {
  if (isa<FloatType>(sum.getType()))
    return arith::AddFOp::create(b, sum, arith::MulFOp::create(b, lhs, rhs));
  return arith::AddIOp::create(b, sum, arith::MulIOp::create(b, lhs, rhs));
}

SmallVector<int64_t> reference::getLoops(AffineMap map) {
  return llvm::map_to_vector(llvm::seq(map.getNumResults()), [&](unsigned dim) {
    return static_cast<int64_t>(map.getDimPosition(dim));
  });
}

static void lowerContract(LaneBuilder &b, ContractOp op,
                          Operands<ContractOp> in) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> lhsLoops = getLoops(maps[0]);
  SmallVector<int64_t> rhsLoops = getLoops(maps[1]);
  SmallVector<int64_t> accLoops = getLoops(maps[2]);
  Tile lhs = b.getTile(in.getLhs());
  Tile rhs = b.getTile(in.getRhs());

  Values extents = llvm::map_to_vector(
      op.getLoopCapacities(), [&](int64_t size) { return b.index(size); });
  b.intersect(extents, lhs.extents, lhsLoops);
  b.intersect(extents, rhs.extents, rhsLoops);
  Tile acc = startAccumulators(b, op.getType(), in.getAcc(), extents, accLoops)
                 .front();

  Type type = getElementTypeOf(op.getType());
  b.forEachLane(extents, [&](ValueRange lane) {
    Value x = extend(b, b.read(lhs.data, pick(lane, lhsLoops)), type,
                     op.getLhsUnsigned());
    Value y = extend(b, b.read(rhs.data, pick(lane, rhsLoops)), type,
                     op.getRhsUnsigned());
    Values accLane = pick(lane, accLoops);
    b.write(addProduct(b, b.read(acc.data, accLane), x, y), acc.data, accLane);
  });
  b.replaceWith(acc);
}

void reference::addComputeLowerings(RewritePatternSet &patterns,
                                    const TypeConverter &converter) {
  addLowering(patterns, converter, lowerMap);
  addLowering(patterns, converter, lowerReduce);
  addLowering(patterns, converter, lowerScan);
  addLowering(patterns, converter, lowerContract);
}
