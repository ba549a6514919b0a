// Sends ragged loads through static storage, which holds the value that their
// consumer wants in the idle lanes. For a maximum:
//
//   %t = mask.load %x sizes [%n]       %t = mask.load %x sizes [%n]
//   mask.reduce %t                =>   mask.store (mask.pad %t, -inf), %storage
//                                      mask.reduce (mask.load %storage)
//
// `pad` then computes on whole tiles, and `pad-mask` still only on what is
// valid. Either way a `mask.narrow` gives each result its extents back, so no
// padding can reach a store or a division.

#include "RaggedLoop.h"

#include "Analysis/Domain.h"
#include "Analysis/Reduction.h"
#include "IR/Traps.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mask;

static bool canCopy(Operation *op) {
  auto load = dyn_cast<LoadOp>(op);
  return load && load.getInBounds() &&
         isa<ShapedType>(load.getSource().getType());
}

StringRef mask::whyNotPad(const RaggedLoop &ragged) {
  if (llvm::none_of(ragged.cutOps,
                    [](RaggedLoop::Cut cut) { return canCopy(cut.op); }))
    return "no load is ragged";
  if (ragged.hasScalableTiles)
    return "a scalable tile has no size to pad to";
  return whyNotPeel(ragged);
}

static bool isFull(ArrayRef<Extent> extents, ArrayRef<int64_t> capacities) {
  return llvm::all_of_zip(extents, capacities, std::mem_fn(&Extent::isFull));
}

/// Storage for a tile of `type`, of the same sort as `like`. Memory is moved
/// out of the loops later; a tensor is made outside them.
static Value allocate(ImplicitLocOpBuilder &b, TileType type, Value like) {
  if (isa<MemRefType>(like.getType()))
    return memref::AllocaOp::create(
        b, MemRefType::get(type.getShape(), type.getElementType()),
        b.getI64IntegerAttr(kStorageAlignment));
  OpBuilder::InsertionGuard restore(b);
  for (Operation *outer = b.getBlock()->getParentOp();
       isa<scf::ForOp, scf::IfOp>(outer); outer = outer->getParentOp()) {
    outer->removeDiscardableAttr(kIndependentAttr);
    b.setInsertionPoint(outer);
  }
  // Unlike a `tensor.empty`, this is not merged with another of its type.
  return bufferization::AllocTensorOp::create(
      b, RankedTensorType::get(type.getShape(), type.getElementType()),
      ValueRange());
}

namespace {
class Padder {
public:
  Padder(ArrayRef<Operation *> ops, bool keepsMask)
      : keepsMask(keepsMask), ragged(llvm::from_range, ops) {}

  /// Gives each operand of `op` the value at its place in `paddings`.
  void padOperands(Operation *op, ArrayRef<Extent> box,
                   ArrayRef<TypedAttr> paddings);
  void padLoad(LoadOp load);
  void widen(MapOp map);

private:
  /// Returns `tile`, which comes from `load`, made whole with `padding`.
  Value copy(ImplicitLocOpBuilder &b, Value tile, LoadOp load, Value padding);
  Value narrow(ImplicitLocOpBuilder &b, Value tile, ValueRange sizes);

  bool keepsMask;
  /// The ops whose tiles are ragged, less the loads that have been copied.
  DenseSet<Operation *> ragged;
  DenseSet<Operation *> narrowings;
};
} // namespace

Value Padder::copy(ImplicitLocOpBuilder &b, Value tile, LoadOp load,
                   Value padding) {
  ragged.erase(load);
  TileType type = load.getType();
  Value storage = allocate(b, type, load.getSource());
  SmallVector<Value> origin(type.getRank(),
                            arith::ConstantIndexOp::create(b, 0));
  auto store = [&](Value part) {
    return StoreOp::create(b, part, storage, origin, {}, {}, /*inBounds=*/true)
        .getResult();
  };
  // A load would have to wait for two stores that overlap. But upstream folds a
  // tensor away that is written whole and read again.
  if (isa<MemRefType>(storage.getType())) {
    store(PadOp::create(b, tile, padding));
  } else {
    storage = store(BroadcastOp::create(b, type, padding));
    storage = store(tile);
  }
  return LoadOp::create(b, type, storage, origin, {}, {}, /*inBounds=*/true);
}

Value Padder::narrow(ImplicitLocOpBuilder &b, Value tile, ValueRange sizes) {
  auto op = NarrowOp::create(b, tile, sizes);
  narrowings.insert(op);
  return op;
}

void Padder::padLoad(LoadOp load) {
  if (!ragged.contains(load))
    return;
  ImplicitLocOpBuilder b(load.getLoc(), load->getNextNode());
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(load->getUses()));
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(load.getType().getRank()))
    sizes.push_back(load.getMask() ? ValidDimOp::create(b, load, dim)
                                   : load.getSizes()[dim]);
  Value zero = arith::ConstantOp::create(
      b, b.getZeroAttr(load.getType().getElementType()));
  Value tile = narrow(b, copy(b, load, load, zero), sizes);
  for (OpOperand *use : uses)
    use->set(tile);
}

void Padder::padOperands(Operation *op, ArrayRef<Extent> box,
                         ArrayRef<TypedAttr> paddings) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  // A load that only this op reads goes through storage that holds the op's
  // padding. One from outside a loop would then be copied in each trip.
  SmallVector<std::pair<OpOperand *, LoadOp>> tiles;
  for (OpOperand &operand : op->getOpOperands()) {
    auto load = operand.get().getDefiningOp<LoadOp>();
    bool isOwn = load && ragged.contains(load) && canCopy(load) &&
                 load->hasOneUse() && load->getBlock() == op->getBlock();
    if (isOwn || (!keepsMask && isa<TileType>(operand.get().getType())))
      tiles.emplace_back(&operand, isOwn ? load : nullptr);
  }
  SmallVector<Value> domain;
  for (const Extent &extent : box) {
    Value &size =
        domain.emplace_back(arith::ConstantIndexOp::create(b, extent.bound));
    for (Extent::Term term : extent.terms)
      size = arith::MinSIOp::create(
          b,
          term.isIndex() ? term.value
                         : ValidDimOp::create(b, term.value, term.dim),
          size);
  }
  auto getSizes = [&](ArrayRef<int64_t> dims) {
    return llvm::map_to_vector(dims, [&](int64_t dim) { return domain[dim]; });
  };

  for (auto [use, load] : tiles) {
    OpOperand &operand = *use;
    Value tile = operand.get();
    unsigned number = operand.getOperandNumber();
    Value padding = arith::ConstantOp::create(
        b, number < paddings.size()
               ? paddings[number]
               : b.getZeroAttr(getElementTypeOf(tile.getType())));
    SmallVector<Value> sizes = getSizes(getDomainDims(operand));
    tile = NarrowOp::create(b, tile, sizes);
    tile =
        load ? copy(b, tile, load, padding) : PadOp::create(b, tile, padding);
    operand.set(keepsMask ? narrow(b, tile, sizes) : tile);
  }
  b.setInsertionPointAfter(op);
  for (OpResult result : op->getResults()) {
    if (keepsMask || !isa<TileType>(result.getType()))
      continue;
    Value valid = narrow(b, result, getSizes(getDomainDims(result)));
    result.replaceAllUsesExcept(valid, valid.getDefiningOp());
  }
}

/// Lets `map`, which cannot trap, run on the padding too: the narrowing of its
/// inputs moves to its results.
void Padder::widen(MapOp map) {
  ImplicitLocOpBuilder b(map.getLoc(), map.getContext());
  for (OpOperand &input : map.getInputsMutable()) {
    auto cut = input.get().getDefiningOp<NarrowOp>();
    for (; cut && narrowings.contains(cut);
         cut = input.get().getDefiningOp<NarrowOp>()) {
      input.set(cut.getSource());
      b.setInsertionPointAfter(map);
      for (Value result : map.getResults()) {
        Value moved = narrow(b, result, cut.getSizes());
        result.replaceAllUsesExcept(moved, moved.getDefiningOp());
      }
    }
  }
}

/// For each input of a reduction or a contraction, a value that changes no
/// result. None if it has no such values.
static SmallVector<TypedAttr> getNeutralInputs(Operation *op) {
  if (isa<ReduceOp>(op))
    return llvm::map_to_vector(matchReductions(op),
                               std::mem_fn(&Reduction::neutral));
  auto contract = dyn_cast<ContractOp>(op);
  if (!contract)
    return {};
  // A factor's padding must meet the other's, since zero times infinity is NaN.
  SmallVector<AffineMap> maps = contract.getIndexingMapsArray();
  for (int64_t loop : getCombinedDims(op))
    if (!maps[0].isFunctionOfDim(loop) || !maps[1].isFunctionOfDim(loop))
      return {};
  Builder b(op);
  Type left = contract.getLhs().getType().getElementType();
  // A product of -0 keeps the sign of a sum of zeros.
  return {isa<FloatType>(left) ? b.getFloatAttr(left, -0.0)
                               : b.getZeroAttr(left),
          b.getZeroAttr(contract.getRhs().getType().getElementType())};
}

void mask::padTiles(ArrayRef<Operation *> ops, const ExtentAnalysis &extents,
                    bool keepsMask) {
  SmallVector<Operation *> ragged =
      llvm::filter_to_vector(ops, [&](Operation *op) {
        return hasDomain(op) &&
               !isFull(extents.getDomain(op), getDomainCapacities(op));
      });
  // The analysis knows nothing of the tiles that are made below.
  auto domains = llvm::map_to_vector(
      ragged, [&](Operation *op) { return extents.getDomain(op); });
  Padder padder(ragged, keepsMask);
  for (auto [op, domain] : llvm::zip_equal(ragged, domains))
    if (SmallVector<TypedAttr> paddings = getNeutralInputs(op);
        !paddings.empty())
      padder.padOperands(op, domain, paddings);
  for (Operation *op : ragged) {
    auto map = dyn_cast<MapOp>(op);
    if (canCopy(op))
      padder.padLoad(cast<LoadOp>(op));
    else if (map && keepsMask)
      map->setAttr(kStrategyAttr,
                   StringAttr::get(op->getContext(),
                                   stringifyStrategy(Strategy::PadMask)));
    else if (map && !mayTrap(map))
      padder.widen(map);
  }
}

void mask::pad(const RaggedLoop &ragged, ArrayRef<int64_t> versions,
               bool keepsMask) {
  Operation *function =
      ragged.loop->getParentWithTrait<OpTrait::IsIsolatedFromAbove>();
  SmallVector<Operation *> ops;
  // Versions by size are what skips the work on the padding.
  for (Operation *part : peel(ragged, versions))
    ops.append(collectOps<Operation *>(part));
  padTiles(ops, ExtentAnalysis(function), keepsMask);
}
