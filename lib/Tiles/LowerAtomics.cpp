// Expects atomic ops on memrefs, without whole rows. For a CPU it leaves none,
// and for a GPU only atomic scatters.
//
// Lanes may name one element, so a scatter runs lane by lane, in a scalar loop.
// A store names each once, and without a lock is a load, a map and a store.

#include "Dialects.h"
#include "Memory.h"
#include "Operands.h"
#include "Staging.h"

#include "Analysis/Aliasing.h"
#include "Analysis/Domain.h"
#include "IR/Indices.h"
#include "Mask/Transforms/Edge.h"
#include "Mask/Transforms/Passes.h"
#include "Support/Atomics.h"
#include "Support/Grids.h"
#include "Support/InFunction.h"
#include "Support/InlineBody.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_LOWERATOMICSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

namespace {
/// What may run beside an op, in increasing order.
enum class Rivals : uint8_t { None, Trips, CallersTrips, Unknown };
} // namespace

/// The rivals that the ops around `op` in its function give it.
static Rivals findRivals(Operation *op) {
  Rivals rivals = Rivals::None;
  while ((op = op->getParentOp()) && !isa<FunctionOpInterface>(op)) {
    if (isGrid(op) || op->hasAttr(kIndependentAttr))
      rivals = Rivals::Trips;
    else if (!isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp,
                  scf::ExecuteRegionOp, memref::AllocaScopeOp,
                  affine::AffineForOp, affine::AffineIfOp>(op))
      return Rivals::Unknown;
  }
  return rivals;
}

static void makeSequentialAround(Operation *op) {
  for (op = op->getParentOp(); op && !isa<FunctionOpInterface>(op);)
    makeSequential(std::exchange(op, op->getParentOp()));
}

static void updateTile(AtomicStoreOp op) {
  MemoryBuilder b(op.getLoc(), op);
  Value value = op.getValue();
  // The promise holds only for the lanes that are valid in the value.
  Indices sizes = op.getSizes();
  if (op.getInBounds()) {
    sizes = b.getValidShape(value);
    for (auto [size, given] : llvm::zip(sizes, op.getSizes()))
      size = b.min(size, given);
  }
  auto old = LoadOp::create(b, op.getType(), op.getDest(), op.getOffsets(),
                            sizes, op.getSpannedDims(), op.getInBounds());
  old.setExtraMask(op.getMask(), op.getMaskedDims());
  auto map = [&](function_ref<Value(ValueRange)> compute) {
    return MapOp::create(b, op.getType().getElementType(), {old, value},
                         [&](OpBuilder &, Location, ValueRange lanes) {
                           YieldOp::create(b, compute(lanes));
                         })
        .getResult(0);
  };
  if (!op->use_empty())
    op.replaceAllUsesWith(map([](ValueRange lanes) { return lanes[0]; }));
  Value next = map([&](ValueRange lanes) {
    return combine(b, op.getKind(), lanes[0], lanes[1]);
  });
  auto store = StoreOp::create(b, next, op.getDest(), op.getOffsets(), sizes,
                               op.getSpannedDims(), op.getInBounds());
  store.setExtraMask(op.getMask(), op.getMaskedDims());
  op.erase();
}

static AtomicScatterOp toScatter(AtomicStoreOp op) {
  resolveBounds(op);
  MemoryBuilder b(op.getLoc(), op);
  TileType type = op.getType();
  Value dest = op.getDest();
  Indices indices = op.getOffsets();
  if (indices.empty()) {
    dest = memref::ExpandShapeOp::create(b, ArrayRef<int64_t>{1}, dest,
                                         ArrayRef<ReassociationIndices>());
    indices.push_back(b.index(0));
  }
  for (auto [k, dim] : llvm::enumerate(op.getSpannedDims()))
    indices[dim] =
        buildPositions(b, type, static_cast<int64_t>(k), indices[dim]);
  if (type.getRank() == 0)
    indices[0] =
        BroadcastOp::create(b, type.clone(b.getIndexType()), indices[0]);
  Value value = op.getValue();
  if (!op.getSizes().empty())
    value = NarrowOp::create(b, value, op.getSizes());
  auto scatter = AtomicScatterOp::create(b, op.getKind(), value, dest, indices,
                                         op.getMask(), op.getMaskDimsAttr(),
                                         op.getLocked());
  op.replaceAllUsesWith(scatter.getResult());
  op.erase();
  return scatter;
}

/// Gives the element of an operand in one lane.
using Reader = std::function<Value(ValueRange)>;

static Reader makeReader(MemoryBuilder &b, AtomicScatterOp op, Value tile) {
  auto splat = tile.getDefiningOp<BroadcastOp>();
  Value scalar = splat ? splat.getSource() : tile;
  if (!isa<TileType>(scalar.getType()))
    return [=](ValueRange) { return scalar; };
  // A scalar load extends for free.
  auto map = tile.getDefiningOp<MapOp>();
  if (map && map.getInputs().size() == 1 && map.getNumResults() == 1 &&
      llvm::hasNItems(*map.getBody(), 2) &&
      isa<CastOpInterface>(map.getBody()->front()))
    return [&b, body = map.getBody(),
            inner = makeReader(b, op, map.getInputs()[0])](ValueRange lane) {
      return inlineBody(b, *body, inner(lane))[0];
    };
  auto load = tile.getDefiningOp<LoadOp>();
  Value memory;
  if (load && !load.getMask() && isa<MemRefType>(load.getSource().getType()) &&
      liesInside(load) && load.getType().getRank() > 0 &&
      !mayAlias(op.getDest(), load.getSource()) &&
      !mayWriteBetween(load, op, load.getSource()))
    memory = viewOrCopy(b, load, b.getExtents(load), /*mustCopy=*/false);
  else
    memory = b.stage(tile);
  return [&b, memory](ValueRange lane) -> Value {
    return memref::LoadOp::create(b, memory, lane);
  };
}

static void updateLanes(AtomicScatterOp op, Rivals rivals) {
  MemoryBuilder b(op.getLoc(), op);
  Indices extents = b.indices(op.getType().getShape());
  for (OpOperand &operand : op->getOpOperands())
    if (isa<TileType>(operand.get().getType()))
      for (auto [dim, extent] :
           llvm::zip(getDomainDims(operand), b.getValidShape(operand.get())))
        extents[dim] = b.min(extent, extents[dim]);
  auto read = [&](Value operand) { return makeReader(b, op, operand); };
  Reader value = read(op.getValue());
  Reader mask = op.getMask() ? read(op.getMask()) : nullptr;
  SmallVector<Reader> indices = llvm::map_to_vector(op.getIndices(), read);
  Value olds = op->use_empty() ? nullptr : b.allocateFor(op.getType());

  auto update = [&](ValueRange lane) -> Value {
    Indices at = llvm::map_to_vector(indices, [&](const Reader &index) {
      return getValueOrCreateCastToIndexLike(b, b.getLoc(), b.getIndexType(),
                                             index(lane));
    });
    if (rivals == Rivals::None)
      return updateAlone(b, op.getKind(), value(lane), op.getDest(), at);
    auto locked = memref::AtomicRMWOp::create(b, op.getKind(), value(lane),
                                              op.getDest(), at);
    if (rivals == Rivals::Trips)
      locked->setAttr(kAmongTripsAttr, b.getUnitAttr());
    return locked;
  };
  auto visit = [&](OpBuilder &, Location, ValueRange lane) {
    Value isActive =
        mask ? mask(pick(Indices(lane), op.getMaskedDims())) : b.boolean(true);
    auto branch = scf::IfOp::create(
        b, isActive,
        [&](OpBuilder &, Location) { scf::YieldOp::create(b, update(lane)); },
        [&](OpBuilder &, Location) {
          scf::YieldOp::create(b, b.zero(op.getType().getElementType()));
        });
    if (olds)
      memref::StoreOp::create(b, branch.getResult(0), olds, lane);
  };
  scf::buildLoopNest(b, b.getLoc(), b.zeros(extents.size()), extents,
                     Indices(extents.size(), b.index(1)), visit);
  if (olds)
    op.replaceAllUsesWith(b.loadWhole(op.getType(), olds, extents));
  op.erase();
}

namespace {
struct LowerAtomics : mask::impl::LowerAtomicsPassBase<LowerAtomics> {
  using Base::Base;

  /// Any call in a parallel loop is taken to reach any function that is used.
  Rivals findAllRivals(Operation *op) {
    if (op->getInherentAttr("locked").value_or(nullptr))
      return Rivals::Unknown;
    Rivals rivals = findRivals(op);
    auto function = op->getParentOfType<FunctionOpInterface>();
    auto [entry, isNew] = callersRivals.try_emplace(function, Rivals::None);
    if (isNew && !parallelCalls.empty() &&
        !SymbolTable::symbolKnownUseEmpty(function, getOperation()))
      for (Operation *call : parallelCalls) {
        if (oneThread)
          makeSequentialAround(call);
        if (Rivals around = findRivals(call); around != Rivals::None)
          entry->second =
              std::max({entry->second, around, Rivals::CallersTrips});
      }
    if (oneThread && rivals == Rivals::Trips) {
      makeSequentialAround(op);
      rivals = Rivals::None;
    }
    return std::max(rivals, entry->second);
  }

  void runOnOperation() override {
    SmallVector<Operation *> ops;
    parallelCalls.clear();
    callersRivals.clear();
    getOperation()->walk([&](Operation *op) {
      if (isa<CallOpInterface>(op) && findRivals(op) != Rivals::None)
        parallelCalls.push_back(op);
      if (isa<AtomicStoreOp, AtomicScatterOp>(op) && !isMove(op) &&
          isa<MemRefType>(op->getOperand(1).getType()))
        ops.push_back(op);
    });
    if (ops.empty())
      return markAllAnalysesPreserved();
    for (Operation *op : ops) {
      if (failed(verifyIsInFunction(op)))
        return signalPassFailure();
      Rivals rivals = forGPU ? Rivals::Unknown : findAllRivals(op);
      auto store = dyn_cast<AtomicStoreOp>(op);
      if (store && rivals == Rivals::None) {
        updateTile(store);
        continue;
      }
      auto scatter = store ? toScatter(store) : cast<AtomicScatterOp>(op);
      if (!forGPU)
        updateLanes(scatter, rivals);
    }
  }

  SmallVector<Operation *> parallelCalls;
  DenseMap<Operation *, Rivals> callersRivals;
};
} // namespace
