// Expects any tile ops, and leaves only those that the back ends know.
//
// Elements change their places by way of scratch storage. A large tile then
// lives there anyway, LLVM turns a small one's accesses into shuffles, and on a
// GPU it is the shared memory through which threads exchange. The whole
// capacity is loaded back and then narrowed, so that no load needs a mask.

#include "Dialects.h"
#include "Memory.h"

#include "Analysis/Domain.h"
#include "IR/Indices.h"
#include "Mask/Transforms/Passes.h"
#include "Support/InFunction.h"
#include "Support/Print.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::mask {
#define GEN_PASS_DEF_EXPANDMOVESPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;
using arith::CmpIPredicate;

/// Other elements of `storage`, which is contiguous and has no offset.
static Value view(MemoryBuilder &b, Value storage, int64_t offset,
                  ArrayRef<int64_t> shape, ArrayRef<int64_t> strides) {
  auto type = MemRefType::get(shape, getElementTypeOf(storage.getType()),
                              b.getAttr<StridedLayoutAttr>(offset, strides));
  return memref::ReinterpretCastOp::create(b, type, storage, offset, shape,
                                           strides);
}

static Value loadAll(MemoryBuilder &b, Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  return b.loadWhole(TileType::get(type.getShape(), type.getElementType()),
                     memref, {});
}

static void storeAt(MemoryBuilder &b, Value tile, Value storage, int64_t dim,
                    Value offset) {
  Indices offsets = b.zeros(getShapeOf(tile.getType()).size());
  offsets[dim] = offset;
  StoreOp::create(b, tile, storage, offsets, {}, {}, /*inBounds=*/true);
}

/// `tile` with only the dimensions `kept`, if the ops that made it can simply
/// leave out the others. Those have a capacity of 1, and are then full.
static Value dropUnits(MemoryBuilder &b, Value tile, ArrayRef<int64_t> kept,
                       int &budget) {
  auto whole = cast<TileType>(tile.getType());
  if (static_cast<int64_t>(kept.size()) == whole.getRank())
    return tile;
  auto type =
      TileType::get(selectDims(whole.getShape(), kept), whole.getElementType());
  if (auto iota = tile.getDefiningOp<IotaOp>()) {
    const int64_t *dim = llvm::find(kept, iota.getDimensionAttr().getInt());
    if (dim == kept.end())
      return BroadcastOp::create(b, type, b.zero(type.getElementType()));
    return IotaOp::create(b, type, dim - kept.begin());
  }
  if (auto broadcast = tile.getDefiningOp<BroadcastOp>()) {
    SmallVector<int64_t> own =
        getOtherDims(whole.getRank(), broadcast.getAddedDims());
    SmallVector<int64_t> added, keptOfSource;
    for (auto [k, dim] : llvm::enumerate(kept)) {
      if (llvm::is_contained(own, dim))
        keptOfSource.push_back(llvm::find(own, dim) - own.begin());
      else
        added.push_back(static_cast<int64_t>(k));
    }
    Value source = broadcast.getSource();
    if (isa<TileType>(source.getType()))
      source = dropUnits(b, source, keptOfSource, budget);
    return source ? b.createOrFold<BroadcastOp>(type, source, added) : nullptr;
  }
  auto map = tile.getDefiningOp<MapOp>();
  if (!map || --budget < 0)
    return nullptr;
  SmallVector<Value> inputs;
  for (Value input : map.getInputs())
    if (!inputs.emplace_back(dropUnits(b, input, kept, budget)))
      return nullptr;
  Operation *copy = b.clone(*map);
  copy->setOperands(inputs);
  for (Value result : copy->getResults())
    result.setType(type.clone(getElementTypeOf(result.getType())));
  return copy->getResult(cast<OpResult>(tile).getResultNumber());
}

static Value flip(MemoryBuilder &b, Value tile, int64_t dim) {
  ArrayRef<int64_t> shape = getShapeOf(tile.getType());
  Indices extents = b.getValidShape(tile);
  // With the last valid element at the end, the view is a static one.
  Value storage = b.allocateFor(tile.getType());
  storeAt(b, tile, storage, dim, b.sub(b.index(shape[dim]), extents[dim]));
  SmallVector<int64_t> strides = computeStrides(shape);
  int64_t last = (shape[dim] - 1) * strides[dim];
  strides[dim] = -strides[dim];
  return NarrowOp::create(b, loadAll(b, view(b, storage, last, shape, strides)),
                          extents);
}

/// Storage in which the inputs take turns along their last dimension. They are
/// stacked and then transposed, as a store with a stride would be slow.
static Value interleaveLanes(MemoryBuilder &b, ConcatOp op, Value length) {
  auto input = cast<TileType>(op.getInputs()[0].getType());
  auto count = static_cast<int64_t>(op.getInputs().size());
  int64_t size = input.getNumElements();
  int64_t width = input.getShape().back();
  SmallVector<int64_t> shape{count, size / width, width};
  Value stack = b.allocate(MemRefType::get(shape, input.getElementType()));
  for (auto [k, tile] : llvm::enumerate(op.getInputs()))
    b.storeWhole(tile,
                 view(b, stack, static_cast<int64_t>(k) * size,
                      input.getShape(), computeStrides(input.getShape())));
  Indices sizes = b.indices(shape);
  sizes.back() = length;
  Value turned = TransposeOp::create(
      b, NarrowOp::create(b, loadAll(b, stack), sizes), {1, 2, 0});
  ArrayRef<int64_t> whole = op.getType().getShape();
  return view(b, b.stage(turned), 0, whole, computeStrides(whole));
}

namespace {
class Expander {
public:
  Expander(MLIRContext *context, bool forGPU)
      : b(UnknownLoc::get(context), context), forGPU(forGPU) {}

  void expand(Operation *op) {
    b.setLoc(op->getLoc());
    b.setInsertionPoint(op);
    if (std::optional<IndexedAccess> access = IndexedAccess::match(op)) {
      access->indices.assign(spreadIndices(b, *access));
      if (isa<TileType>(access->memory->get().getType()))
        gatherFromTile(cast<GatherOp>(op));
      return;
    }
    if (auto scan = dyn_cast<ScanOp>(op))
      return reverse(scan);
    TypeSwitch<Operation *>(op)
        .Case([&](SliceOp slice) { slice.replaceAllUsesWith(take(slice)); })
        .Case([&](ConcatOp concat) { concat.replaceAllUsesWith(join(concat)); })
        .Case([&](FlipOp each) {
          each.replaceAllUsesWith(
              flip(b, each.getSource(), each.getDimensionAttr().getInt()));
        })
        .Case([&](PrintOp print) {
          Value storage = b.stage(print.getSource());
          emitPrint(b, print.getLabel(), storage,
                    b.getValidShape(print.getSource()), forGPU);
        })
        .Case([&](AssertOp check) {
          cf::AssertOp::create(b,
                               buildAll(b, check.getCondition()).getResult(0),
                               check.getMessage());
        });
    op->erase();
  }

private:
  /// The ops of one block that read a tile share its storage.
  Value getStorage(Value tile) {
    Value &storage = storages[{tile, b.getBlock()}];
    if (!storage)
      storage = b.stage(tile);
    return storage;
  }

  /// The elements of `op` along the dimensions of its result that `move`.
  Value loadPart(SliceOp op, ArrayRef<int64_t> move) {
    SmallVector<int64_t> dims = selectDims(op.getSpannedDims(), move);
    SmallVector<int64_t> steps = selectDims(op.getSteps(), move);
    SmallVector<int64_t> shape = selectDims(op.getType().getShape(), move);
    Value storage = getStorage(op.getSource());
    if (llvm::all_of(steps, [](int64_t step) { return step == 1; }))
      return LoadOp::create(
          b, TileType::get(shape, op.getType().getElementType()), storage,
          b.indices(op.getOffsets()), {}, dims, /*inBounds=*/true);
    SmallVector<int64_t> strides =
        computeStrides(op.getSource().getType().getShape());
    return loadAll(
        b, view(b, storage, linearize(op.getOffsets(), strides), shape,
                computeElementwiseMul(selectDims(strides, dims), steps)));
  }

  Value take(SliceOp op) {
    TileType type = op.getType();
    SmallVector<int64_t> dims = op.getSpannedDims();
    SmallVector<int64_t> steps = op.getSteps();
    SmallVector<int64_t> move = llvm::filter_to_vector(
        llvm::seq(type.getRank()), [&](int64_t k) { return steps[k] != 0; });
    auto repeat = [&](Value part) {
      return b.createOrFold<BroadcastOp>(type, part,
                                         getOtherDims(type.getRank(), move));
    };
    int budget = kDeepestIndex;
    if (ShapedType::getNumElements(selectDims(type.getShape(), move)) ==
        op.getSource().getType().getNumElements())
      if (Value part =
              dropUnits(b, op.getSource(), selectDims(dims, move), budget))
        return repeat(part);

    Indices sizes;
    Value exists = b.boolean(true);
    for (auto [dim, offset, extent] :
         llvm::enumerate(op.getOffsets(), b.getValidShape(op.getSource()))) {
      Value isValid = b.compare(CmpIPredicate::slt, b.index(offset), extent);
      size_t k = sizes.size();
      if (!llvm::is_contained(dims, dim))
        exists = b.both(exists, isValid);
      else if (steps[k] == 0)
        sizes.push_back(b.createOrFold<arith::SelectOp>(
            isValid, b.index(type.getShape()[k]), b.index(0)));
      else
        sizes.push_back(b.createOrFold<arith::CeilDivSIOp>(
            b.sub(extent, b.index(offset)), b.index(steps[k])));
    }
    Value whole = repeat(loadPart(op, move));
    if (sizes.empty())
      return b.select(
          BroadcastOp::create(b, type.clone(b.getI1Type()), exists), whole,
          BroadcastOp::create(b, type, b.zero(type.getElementType())));
    for (Value &size : sizes)
      size = b.createOrFold<arith::SelectOp>(exists, size, b.index(0));
    return NarrowOp::create(b, whole, sizes);
  }

  Value join(ConcatOp op) {
    int64_t dim = op.getDimensionAttr().getInt();
    ArrayRef<int64_t> shape = op.getType().getShape();
    int64_t step =
        op.getInterleaved() ? static_cast<int64_t>(op.getInputs().size()) : 1;
    bool turnsLanes = step > 1 && dim + 1 == op.getType().getRank();
    Value storage = turnsLanes ? nullptr : b.allocateFor(op.getType());
    Indices extents = b.indices(shape);
    Value end = b.index(0);
    for (auto [number, input] : llvm::enumerate(op.getInputs())) {
      auto k = static_cast<int64_t>(number);
      SmallVector<int64_t> strides = computeStrides(shape);
      int64_t offset = k * std::exchange(strides[dim], step * strides[dim]);
      if (step == 1)
        storeAt(b, input, storage, dim, end);
      else if (!turnsLanes)
        b.storeWhole(input, view(b, storage, offset,
                                 getShapeOf(input.getType()), strides));
      Indices own = b.getValidShape(input);
      end = b.createOrFold<arith::AddIOp>(
          step == 1 ? end : b.index(k),
          b.createOrFold<arith::MulIOp>(own[dim], b.index(step)));
      own[dim] = step == 1 ? extents[dim] : end;
      for (auto [extent, limit] : llvm::zip(extents, own))
        extent = b.min(limit, extent);
    }
    if (step == 1)
      extents[dim] = end;
    if (turnsLanes)
      storage = interleaveLanes(b, op, b.getValidShape(op.getInputs()[0])[dim]);
    return NarrowOp::create(b, loadAll(b, storage), extents);
  }

  void gatherFromTile(GatherOp op) {
    Indices shape = b.getValidShape(op.getSource());
    SmallVector<Value> inputs = llvm::filter_to_vector(
        op.getIndices(), [](Value each) { return !each.getType().isIndex(); });
    if (op.getMask())
      inputs.push_back(b.getFullRankMask(op));
    auto isActive = [&](OpBuilder &, Location, ValueRange lanes) {
      Value all = b.boolean(true);
      for (auto [index, size] : llvm::zip(op.getIndices(), shape)) {
        Value position = index.getType().isIndex() ? index : lanes.front();
        lanes = lanes.drop_front(index.getType().isIndex() ? 0 : 1);
        all = b.both(all, buildIsInside(b, position, size));
      }
      // The index of a lane that is off may be poison.
      if (!lanes.empty())
        all = arith::SelectOp::create(b, lanes.front(), all, b.boolean(false));
      YieldOp::create(b, all);
    };
    op.setExtraMask(
        MapOp::create(b, b.getI1Type(), inputs, isActive).getResult(0));
    op.getSourceMutable().set(getStorage(op.getSource()));
  }

  void reverse(ScanOp op) {
    int64_t dim = op.getDimensionAttr().getInt();
    // The inputs must end at one place, to be in step when they are flipped.
    Indices sizes = b.indices(op.getTileType().getShape());
    for (Value input : op.getInputs())
      sizes[dim] = b.min(b.getValidShape(input)[dim], sizes[dim]);
    for (OpOperand &input : op.getInputsMutable())
      input.set(flip(b, NarrowOp::create(b, input.get(), sizes), dim));
    op.setReverse(false);
    b.setInsertionPointAfter(op);
    for (Value result : op.getScanned()) {
      SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
      Value flipped = flip(b, result, dim);
      for (OpOperand *use : uses)
        use->set(flipped);
    }
  }

  MemoryBuilder b;
  bool forGPU;
  DenseMap<std::pair<Value, Block *>, Value> storages;
};

struct ExpandMoves : mask::impl::ExpandMovesPassBase<ExpandMoves> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (isMove(op))
        ops.push_back(op);
    });
    if (ops.empty())
      return markAllAnalysesPreserved();
    Expander expander(&getContext(), forGPU);
    for (Operation *op : ops) {
      if (failed(verifyIsInFunction(op)))
        return signalPassFailure();
      expander.expand(op);
    }
  }
};
} // namespace
