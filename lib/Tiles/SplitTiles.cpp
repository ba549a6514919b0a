// Expects ops on large tiles, and leaves loop nests whose code does not depend
// on the capacity.
//
// A large tile becomes its extents, which are computed where it was defined,
// and either a memref with its elements or nothing: a fused tile is computed
// again inside the nest that reads it. That is sound because such ops have no
// effects, and because a load is only read late if no write may come between.
// The one write that remains is the nest's own, which a run-time check guards.

#include "Dialects.h"
#include "FusionPlan.h"
#include "Nest.h"
#include "SizeLimit.h"
#include "Staging.h"

#include "Analysis/Aliasing.h"
#include "Mask/Transforms/Passes.h"
#include "Support/InFunction.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_SPLITTILESPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

static bool shouldSplit(Operation *op, const SizeLimit &limit) {
  return (hasDomain(op) || isa<ReshapeOp>(op)) && limit.touchesLarge(op) &&
         !isa<AtomicScatterOp>(op) &&
         llvm::none_of(op->getOperandTypes(),
                       llvm::IsaPred<TensorType, BufferType>);
}

/// The bounds already guard a load, so its extra mask can be a select.
static void unmask(LoadOp load) {
  MemoryBuilder b(load.getLoc(), load);
  TileType type = load.getType();
  Value other = load.getElseValue();
  other = other ? other : b.zero(type.getElementType());
  Value mask = b.getFullRankMask(load);

  auto plain = cast<LoadOp>(b.clone(*load));
  plain.setExtraMask(nullptr);
  plain.setInBounds(false);
  Value loaded = plain;
  // Lanes that are switched off may lie past the end, and yet be valid.
  if (load.getInBounds())
    loaded =
        NarrowOp::create(b, PadOp::create(b, plain, other), b.getExtents(load));
  load.replaceAllUsesWith(
      b.select(mask, loaded, BroadcastOp::create(b, type, other)));
  load.erase();
}

static void padSource(ReshapeOp reshape) {
  OpBuilder b(reshape);
  reshape.getSourceMutable().assign(PadOp::create(
      b, reshape.getLoc(), reshape.getSource(), reshape.getValue()));
}

namespace {

class Splitter {
public:
  Splitter(MLIRContext *context, const SetVector<Operation *> &ops,
           int64_t lanes)
      : b(UnknownLoc::get(context), context), ops(ops), plan(ops),
        lanes(lanes) {}

  void run() {
    for (Operation *op : ops)
      split(op);
    for (Operation *op : llvm::reverse(ops))
      op->erase();
  }

private:
  void split(Operation *op) {
    b.setLoc(op->getLoc());
    b.setInsertionPoint(op);
    for (Value operand : op->getOperands())
      if (isa<TileType>(operand.getType()) && !extents.contains(operand))
        import(operand);
    if (auto reshape = dyn_cast<ReshapeOp>(op))
      emitReshape(reshape);
    else
      emitDomain(op);
    for (const Borrowed &storage : std::exchange(borrowed, {}))
      storage.free(b);
    for (Value result : op->getResults())
      replaceOutsideUses(result);
  }

  void emitDomain(Operation *op) {
    Indices domain = getDomain(op);
    for (OpResult result : op->getResults())
      extents[result] = pick(domain, getResultDims(result));

    if (auto load = dyn_cast<LoadOp>(op)) {
      if (!plan.isFused(op) || plan.isRead(op))
        views[load] = viewOrCopy(b, load, domain, !plan.isFused(op));
    } else if (auto store = dyn_cast<StoreOp>(op)) {
      emitStore(store, domain);
    } else if (auto scatter = dyn_cast<ScatterOp>(op)) {
      Nest nest = makeNest(op, domain);
      protect(nest, scatter.getDest());
      emit(nest);
    } else if (!plan.isFused(op) && !plan.isSunk(op)) {
      emitToStorage(op, domain);
    }
  }

  /// Stores a tile that is not split, so that nests can read it.
  void import(Value tile) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(tile);
    views[tile] = b.stage(tile);
    extents[tile] = b.getValidShape(tile);
  }

  void replaceOutsideUses(Value result) {
    Value whole;
    Indices shape = extents[result];
    auto type = dyn_cast<TileType>(result.getType());
    for (OpOperand &use : llvm::make_early_inc_range(result.getUses())) {
      if (auto dim = dyn_cast<ValidDimOp>(use.getOwner())) {
        dim.replaceAllUsesWith(shape[dim.getDimension()]);
        dim.erase();
      } else if (!type || !ops.contains(use.getOwner())) {
        if (!whole && type)
          whole = b.loadWhole(type, views[result], shape);
        else if (!whole)
          whole = memref::LoadOp::create(b, views[result], ValueRange());
        use.set(whole);
      }
    }
  }

  /// The valid extents of the domain of `op`.
  Indices getDomain(Operation *op) {
    auto access = dyn_cast<AccessOpInterface>(op);
    Indices domain =
        access ? b.getExtents(access) : b.indices(getDomainCapacities(op));
    auto pad = dyn_cast<PadOp>(op);
    for (OpOperand &operand : op->getOpOperands()) {
      if (!isa<TileType>(operand.get().getType()))
        continue;
      for (auto [dim, extent] :
           llvm::zip(getDomainDims(operand), extents[operand.get()]))
        if (!pad || !llvm::is_contained(pad.getPaddedDims(), dim))
          domain[dim] = b.min(extent, domain[dim]);
    }
    if (auto narrow = dyn_cast<NarrowOp>(op))
      for (auto [extent, size] : llvm::zip(domain, narrow.getSizes()))
        extent = b.clamp(size, extent);
    return domain;
  }

  /// Follows fused ops from `tile` to the tiles that are in memory.
  void addChain(Nest &nest, Value tile, const Dims &loops) {
    if (Value view = views.lookup(tile)) {
      nest.leaves[tile] = view;
      if (llvm::none_of(nest.reads, [&](const LoopOperand &read) {
            return read.value == tile && read.loops == loops;
          }))
        nest.reads.push_back({tile, loops});
      return;
    }
    Operation *op = tile.getDefiningOp();
    if (!nest.fused.insert(op) && isa<MapOp, PadOp, GatherOp>(op))
      return;
    for (OpOperand *input : getTileInputs(op))
      addChain(nest, input->get(), pick(loops, getDomainDims(*input)));
  }

  void addInput(Nest &nest, Value tile, const Dims &loops) {
    nest.inputs.push_back({tile, loops});
    addChain(nest, tile, loops);
  }

  /// A nest that computes `op` from its inputs.
  Nest makeNest(Operation *op, const Indices &domain) {
    Nest nest = makeEmptyNest(op, getDomainCapacities(op), domain);
    nest.isCopy = false;
    for (OpOperand *input : getTileInputs(op))
      addInput(nest, input->get(), getDomainDims(*input));
    return nest;
  }

  Nest makeEmptyNest(Operation *op, ArrayRef<int64_t> capacity,
                     const Indices &sizes) {
    Nest nest;
    nest.op = op;
    nest.capacity.assign(capacity.begin(), capacity.end());
    nest.origin = b.zeros(sizes.size());
    nest.sizes = sizes;
    return nest;
  }

  /// A nest that copies `tiles`, of one capacity, to `memrefs`.
  Nest makeCopy(Operation *op, ValueRange tiles, ValueRange memrefs,
                const Indices &sizes) {
    Nest nest = makeEmptyNest(op, getShapeOf(tiles[0].getType()), sizes);
    for (auto [tile, memref] : llvm::zip(tiles, memrefs)) {
      addInput(nest, tile, getIdentityDims(sizes.size()));
      nest.outputs.push_back({memref, getIdentityDims(sizes.size())});
    }
    return nest;
  }

  void emit(const Nest &nest) {
    if (fitsLinalg(nest))
      emitAsLinalg(b, nest);
    else
      emitAsLoops(b, nest, lanes, extents);
  }

  void emitToStorage(Operation *op, const Indices &domain) {
    SmallVector<Value> storage;
    for (Type type : op->getResultTypes())
      storage.push_back(b.allocateFor(type));
    if (getInits(op).empty())
      emit(makeCopy(op, op->getResults(), storage, domain));
    else
      emitAccumulation(op, domain, storage);
    for (auto [result, memref] : llvm::zip(op->getResults(), storage))
      views[result] = memref;
  }

  void emitReshape(ReshapeOp op) {
    TileType source = op.getSource().getType();
    Value storage = b.allocateFor(source);
    emit(makeCopy(op, op.getSource(), storage, b.indices(source.getShape())));
    auto type =
        MemRefType::get(op.getType().getShape(), source.getElementType());
    extents[op] = b.indices(type.getShape());
    views[op] = memref::ReinterpretCastOp::create(
        b, type, storage, 0, type.getShape(), type.getStridesAndOffset().first);
  }

  void emitAccumulation(Operation *op, const Indices &domain,
                        ArrayRef<Value> storage) {
    MutableArrayRef<OpOperand> inits = getInits(op);
    ArrayRef<Value> totals = storage.take_back(inits.size());
    SmallVector<Value> sources;
    SmallVector<Value> memrefs;
    for (auto [init, total] : llvm::zip(inits, totals)) {
      Operation *source = init.get().getDefiningOp();
      if (!isa<TileType>(init.get().getType()) || !ops.contains(source)) {
        b.storeWhole(init.get(), total);
        continue;
      }
      sources.push_back(init.get());
      memrefs.push_back(total);
    }
    if (!sources.empty())
      emit(makeCopy(op, sources, memrefs, extents[op->getResults().back()]));

    Nest nest = makeNest(op, domain);
    for (auto [result, memref] : llvm::zip(op->getResults(), storage))
      nest.outputs.push_back({memref, getResultDims(result)});
    emit(nest);
  }

  void emitStore(StoreOp store, const Indices &domain) {
    auto access = cast<AccessOpInterface>(*store);
    Window window = b.getWindow(access, domain);
    Value dest = b.subview(store.getDest(), window.offsets, window.sizes,
                           access.getSpannedDims());
    Operation *sunk = store.getValue().getDefiningOp();
    sunk = plan.isSunk(sunk) ? sunk : nullptr;
    Value value = sunk ? getInits(sunk)[0].get() : store.getValue();

    Nest copy = makeCopy(store, value, dest, window.sizes);
    copy.origin = window.skipped;
    if (store.getMask())
      addInput(copy, store.getMask(), Dims(store.getMaskedDims()));
    protect(copy, dest, access);
    if (!sunk) {
      emit(copy);
      return;
    }

    Nest nest = makeNest(sunk, getDomain(sunk));
    nest.outputs.push_back({dest, getDomainDims(sunk->getOpResult(0))});
    for (auto [k, loop] : llvm::enumerate(nest.outputs[0].loops)) {
      nest.origin[loop] = window.skipped[k];
      nest.sizes[loop] = window.sizes[k];
    }
    protect(nest, dest);
    if (!isLoadedFrom(value, access))
      emit(copy);
    emit(nest);
  }

  /// Whether `tile` is read in place from the very lanes that `store` writes.
  bool isLoadedFrom(Value tile, AccessOpInterface store) {
    auto load = tile.getDefiningOp<LoadOp>();
    return load && plan.isFused(load) && haveSameLanes(load, store);
  }

  /// Keeps the writes of `nest` to `dest` from changing what it reads. `store`
  /// is given if the nest writes each element once, at its own position.
  void protect(Nest &nest, Value dest, AccessOpInterface store = nullptr) {
    for (auto &leaf : nest.leaves) {
      auto load = leaf.first.getDefiningOp<LoadOp>();
      if (!load || !plan.isFused(load) || !mayAlias(dest, load.getSource()))
        continue;
      bool isElementwise =
          store && llvm::all_of(nest.reads, [&](const LoopOperand &read) {
            return read.value != load || read.loops == nest.outputs[0].loops;
          });
      if (isElementwise && isLoadedFrom(load, store))
        continue;
      Value isAligned = isElementwise ? b.boolean(true) : nullptr;
      if (isElementwise)
        for (Value first : nest.origin)
          isAligned = b.both(isAligned, b.compare(arith::CmpIPredicate::eq,
                                                  first, b.index(0)));
      leaf.second = copyIfOverlapping(b, leaf.second, load.getType(), dest,
                                      isAligned, borrowed);
    }
  }

  MemoryBuilder b;
  const SetVector<Operation *> &ops;
  FusionPlan plan;
  int64_t lanes;
  DenseMap<Value, Indices> extents;
  /// For each tile that is not fused, a memref with its elements at the origin.
  DenseMap<Value, Value> views;
  /// What the current op's nests read, and must free.
  SmallVector<Borrowed> borrowed;
};

struct SplitTiles : mask::impl::SplitTilesPassBase<SplitTiles> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Target> target = Target::get(getOperation());
    if (failed(target))
      return signalPassFailure();
    SizeLimit limit(getOperation(), *target, maxVectors);

    // The walk below never meets a use in a block that nothing reaches.
    IRRewriter rewriter(&getContext());
    (void)eraseUnreachableBlocks(rewriter, getOperation()->getRegions());
    getOperation().walk([&](Operation *op) {
      if (!shouldSplit(op, limit))
        return;
      if (auto load = dyn_cast<LoadOp>(op); load && load.getMask())
        unmask(load);
      else if (auto reshape = dyn_cast<ReshapeOp>(op))
        padSource(reshape);
    });

    SetVector<Operation *> ops;
    getOperation().walk<WalkOrder::PreOrder, ForwardDominanceIterator<>>(
        [&](Operation *op) {
          if (shouldSplit(op, limit))
            ops.insert(op);
        });
    for (Operation *op : ops)
      if (failed(verifyIsInFunction(op)))
        return signalPassFailure();
    Splitter(&getContext(), ops, limit.getLanes()).run();
  }
};

} // namespace
