// The lowering of each family of tile ops to unrolled tiles of vectors.

#ifndef MASK_LIB_BACKENDS_CPU_LOWERING_H
#define MASK_LIB_BACKENDS_CPU_LOWERING_H

#include "Memory.h"
#include "ScalableTiles.h"

#include "Mask/Analysis/Extents.h"
#include "Mask/IR/MaskOps.h"

namespace mlir::mask {

/// Holds the unrolled tile of each tile that has been lowered. The tile ops
/// stay in place until all are done, since the extents are stated in their
/// values.
class Lowering : public UnrollBuilder {
public:
  Lowering(Operation *root, Target target)
      : UnrollBuilder(root, std::move(target)), extents(root),
        scalableRows(findScalableTiles(root, extents, this->target)) {}

  /// The vectors, then the extents, that carry a tile through control flow.
  /// `row` is the type of a row, if that is scalable.
  SmallVector<Type> getCarriedTypes(TileType type, VectorType row) const;
  /// Null unless the rows of `tile` are scalable vectors.
  VectorType getScalableRow(Value tile) const {
    return scalableRows.lookup(tile);
  }
  bool haveOneDomain(Operation *lhs, Operation *rhs) const {
    return extents.getDomain(lhs) == extents.getDomain(rhs);
  }

  Box getBox(Value tile);
  Box getDomain(Operation *op);
  Unrolled getUnrolled(Value tile);
  bool isDefined(Value tile) const { return unrolledTiles.contains(tile); }
  /// The memory that `op` accesses through `memref`.
  Memory getMemory(Operation *op, Value memref);
  /// A tile or scalar operand over the whole of `domain`.
  Unrolled spread(OpOperand &operand, const Box &domain, int64_t lanes);
  /// The extra mask of `op` over the whole of `domain`, if it has one.
  std::optional<Unrolled> getExtraMask(Operation *op, const Box &domain,
                                       int64_t lanes);

  /// `result` is a tile, or a scalar held as an unrolled tile of one element.
  void define(Value result, const Unrolled &unrolled);
  void define(Value result, Value replacement);
  /// Erases `lowered`, the tile ops in the order of their lowering. A tile with
  /// scalable rows that control flow still carries becomes a tuple of its type
  /// and theirs, since a conversion goes by types alone.
  void finish(ArrayRef<Operation *> lowered);

  /// For each store that `lowerChannels` has seen, those that go with it.
  DenseMap<Operation *, SmallVector<StoreOp>> channelRuns;
  /// The loads that are only stored again, each with its rows along the lanes.
  DenseMap<Value, Unrolled> copiedPixels;

private:
  Box materialize(ArrayRef<int64_t> shape, ArrayRef<Extent> box);
  int64_t getCarriedLanes(TileType type) const;
  ValueRange getCarried(Value tile);

  ExtentAnalysis extents;
  DenseMap<Value, VectorType> scalableRows;
  DenseMap<Value, Unrolled> unrolledTiles;
  DenseMap<Value, Line> lines;
  DenseMap<Value, ValueRange> carried;
  SmallVector<std::pair<Value, Value>> replacements;
};

/// Whether the `mask.strategy` attribute of `op` names `strategy`.
bool asksFor(Operation *op, Strategy strategy);

/// Computes a scalar region in each lane of `arguments`. What may trap runs
/// only in the lanes of `getActive()`.
SmallVector<Value> applyToLanes(UnrollBuilder &b, Block &body,
                                ValueRange arguments,
                                function_ref<Value()> getActive);

/// The length of the vectors on which `op` runs, for rows of `count` elements.
int64_t getMapLanes(Lowering &b, MapOp op, int64_t count);

/// The product of two vectors of factors, and the sum of two terms, as `op`
/// computes them.
Value multiplyFactors(UnrollBuilder &b, ContractOp op, Value lhs, Value rhs);
Value addTerms(UnrollBuilder &b, ContractOp op, Value lhs, Value rhs);

/// Lowers an op on tiles with scalable rows, if it is one.
bool lowerScalable(Lowering &b, Operation *op);

void lower(Lowering &b, MapOp op);

/// Lowers an access of a few dense columns together with its transpose, if it
/// is one.
bool lowerInterleaved(Lowering &b, LoadOp op);
bool lowerInterleaved(Lowering &b, StoreOp op);
/// A vector of each of `width` channels, for pixels at `distances` from
/// `position`.
SmallVector<Value> gatherPixels(Lowering &b, Memory &memory, Value position,
                                Value distances, int64_t width);
/// The first `count` of `lanes` elements of `op` that lie a short `stride`
/// apart.
Value loadStrided(Lowering &b, LoadOp op, Memory &memory, Value position,
                  const Length &count, int64_t lanes, int64_t stride);
/// Lowers a run of stores, one to each of those columns, if `op` is in one.
bool lowerChannels(Lowering &b, StoreOp op);

void lower(Lowering &b, LoadOp op);
void lower(Lowering &b, StoreOp op);
void lower(Lowering &b, GatherOp op);
void lower(Lowering &b, ScatterOp op);

/// Lowers a scan of a single row that may be regrouped, if it is one.
bool lowerAlongLanes(Lowering &b, ScanOp op);

void lower(Lowering &b, ReduceOp op);
void lower(Lowering &b, ScanOp op);
void lower(Lowering &b, ContractOp op);

void lower(Lowering &b, BroadcastOp op);
void lower(Lowering &b, TransposeOp op);
void lower(Lowering &b, IotaOp op);
void lower(Lowering &b, PadOp op);
void lower(Lowering &b, ReshapeOp op);
void lower(Lowering &b, NarrowOp op);
void lower(Lowering &b, ValidDimOp op);
void lower(Lowering &b, ToVectorOp op);
void lower(Lowering &b, FromVectorOp op);

} // namespace mlir::mask

#endif // MASK_LIB_BACKENDS_CPU_LOWERING_H
