// Scans one row in its vectors. Each step combines every lane with one that is
// twice as far back as in the step before, so 8 lanes take three. The total of
// the earlier vectors joins last, and only that op waits for them.

#include "Lowering.h"

#include "Analysis/Reduction.h"
#include "IR/Traps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::mask;

using Vectors = SmallVector<Value>;

static Vectors combine(Lowering &b, ScanOp op, const Vectors &later,
                       const Vectors &earlier) {
  return applyToLanes(
      b, *op.getBody(),
      llvm::to_vector_of<Value>(llvm::concat<const Value>(later, earlier)),
      [] { return Value(); });
}

static Vectors shuffle(Lowering &b, const Vectors &vectors, int64_t lanes,
                       function_ref<int64_t(int64_t)> source) {
  return llvm::map_to_vector(vectors, [&](Value vector) {
    return b.shuffle(vector, vector, lanes, source);
  });
}

/// In each block of `2 * half` lanes, the upper half takes in the last lane of
/// the lower one. Only the last steps then cross 128 bits, which is slow.
static Vectors scanVectors(Lowering &b, ScanOp op, Vectors vectors,
                           int64_t lanes) {
  for (int64_t half = 1; half < lanes; half *= 2) {
    Vectors joined =
        combine(b, op, vectors, shuffle(b, vectors, lanes, [&](int64_t lane) {
                  return (lane & -2 * half) + half - 1;
                }));
    for (auto [vector, both] : llvm::zip(vectors, joined))
      vector = b.shuffle(vector, both, lanes, [&](int64_t lane) {
        return (lane & half) != 0 ? lanes + lane : lane;
      });
  }
  return vectors;
}

bool mask::lowerAlongLanes(Lowering &b, ScanOp op) {
  TileType type = op.getTileType();
  // Lanes that do not count are combined too, which must be harmless.
  if (!op.isReorderable() || mayTrap(op) ||
      type.getShape()[op.getDimension()] != type.getNumElements() ||
      type.getShape().back() == 1)
    return false;
  allowWrapping(op.getRegion());
  Box domain = b.getDomain(op);
  int64_t lanes = b.getLanes(type.getElementType(), domain.extents.back().max);
  SmallVector<Unrolled> tiles;
  for (OpOperand &input : op.getInputsMutable())
    tiles.push_back(b.spread(input, domain, lanes));
  // A carry is valid even if the row is empty.
  Vectors carries = llvm::map_to_vector(op.getInits(), [&](Value init) {
    if (isa<TileType>(init.getType()))
      init = b.extract(b.getUnrolled(init).vectors[0], 0);
    return b.splat(init, lanes);
  });

  tiles[0].forEachLive([&](int64_t row, int64_t column) {
    Vectors own = scanVectors(
        b, op,
        llvm::map_to_vector(
            tiles, [&](const Unrolled &tile) { return tile.at(row, column); }),
        lanes);
    for (auto [tile, vector] : llvm::zip(tiles, combine(b, op, own, carries)))
      tile.at(row, column) = vector;

    Length count = b.countFrom(column * lanes, lanes, domain.extents.back());
    Value last =
        b.createOrFold<arith::MaxSIOp>(b.add(count.value, -1), b.index(0));
    for (Value &vector : own)
      vector = b.splat(
          b.createOrFold<vector::ExtractOp>(vector, getAsOpFoldResult(last)),
          lanes);
    for (auto [carry, next] : llvm::zip(carries, combine(b, op, own, carries)))
      carry = b.select(b.isBelow(0, count), next, carry);
  });

  for (auto [result, tile] : llvm::zip_equal(op.getScanned(), tiles))
    b.define(result, tile);
  for (auto [result, carry] : llvm::zip_equal(op.getCarries(), carries)) {
    Unrolled kept = b.makeUnrolled(domain.pick(op.getKeptDims()),
                                   getElementTypeOf(result.getType()), 1);
    kept.vectors[0] = b.splat(b.extract(carry, 0), 1);
    b.define(result, kept);
  }
  return true;
}
