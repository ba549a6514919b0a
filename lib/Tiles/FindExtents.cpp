// Expects tile ops as a tile language spells them, with `start + iota` for an
// index and `index < n` for a mask. Leaves boxes and sizes where those say the
// same.
//
// Each op is looked at twice. The first time gives the condition that its
// rewrite needs. Once the ops are under those conditions, which moves them, the
// second time gives the values for the rewrite.

#include "Dialects.h"
#include "Linear.h"
#include "LoopIdioms.h"
#include "ShortTiles.h"
#include "Strides.h"

#include "Analysis/Consecutive.h"
#include "IR/Indices.h"
#include "Mask/Transforms/Passes.h"
#include "Support/Grids.h"
#include "Support/Remarks.h"
#include "Support/Versions.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/ControlFlowSinkUtils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_FINDEXTENTSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

namespace {
/// The elements that linear indices name.
struct Box {
  Indices starts;
  /// The dimension of the memory along which each one of the tile steps by 1.
  Dims dims;
  /// If there are none such: the offset of a view, and its strides.
  Value offset;
  Indices strides;
};

struct Finding {
  std::optional<Prefix> prefix;
  std::optional<Box> box;
  /// For a map: the value of the lanes past the prefix.
  Value other;
  Value condition;
};
} // namespace

/// The `arith.select` or `scf.if` that gives the one result of `map`.
static Operation *getChoice(MapOp map) {
  Operation *op = map.getBody()->getTerminator()->getOperand(0).getDefiningOp();
  bool isChoice = isa_and_present<arith::SelectOp, scf::IfOp>(op) &&
                  op->getParentOp() == map && op->getNumResults() == 1;
  return map.getNumResults() == 1 && isChoice ? op : nullptr;
}

static Dims findUnitSteps(ArrayRef<Linear> indices, int64_t rank) {
  Dims dims;
  for (auto [dim, index] : llvm::enumerate(indices)) {
    if (index.isUniform())
      continue;
    for (auto [k, stride] : llvm::enumerate(index.strides))
      if (getConstantIntValue(stride) != (k == dims.size() ? 1 : 0))
        return {};
    dims.push_back(static_cast<int64_t>(dim));
  }
  return static_cast<int64_t>(dims.size()) == rank ? dims : Dims();
}

static std::optional<Box> findBox(Hoister &h, LinearAnalysis &linear,
                                  const IndexedAccess &access,
                                  const std::optional<Prefix> &prefix) {
  Box box;
  SmallVector<Linear> indices;
  for (Value index : OperandRange(access.indices)) {
    std::optional<Linear> form =
        linear.findIndex(index, getIdentityDims(access.type.getRank()));
    if (!form)
      return std::nullopt;
    box.starts.push_back(linear.getStart(indices.emplace_back(*form)));
  }
  box.dims = findUnitSteps(indices, access.type.getRank());
  if (!box.dims.empty())
    return box;

  // A view has no bounds to guard the lanes that a mask switches off.
  auto op = cast<MaskableOpInterface>(access.memory->getOwner());
  Value memory = access.memory->get();
  if ((op.getExtraMask() && !prefix) || !isa<MemRefType>(memory.getType()))
    return std::nullopt;
  Indices layout = getLayout(h, memory);
  box.offset = layout.front();
  box.strides.assign(access.type.getRank(), h.index(0));
  for (auto [index, start, step] :
       llvm::zip(indices, box.starts, llvm::drop_begin(layout))) {
    box.offset = h.add(box.offset, h.mul(start, step));
    for (auto [sum, stride] : llvm::zip(box.strides, index.strides))
      sum = h.add(sum, h.mul(stride, step));
  }
  if (!isa<GatherOp>(op)) {
    Indices sizes;
    for (auto [k, capacity] : llvm::enumerate(access.type.getShape()))
      sizes.push_back(prefix && prefix->bounds[k]
                          ? h.min(prefix->bounds[k], h.index(capacity))
                          : h.index(capacity));
    linear.require(areElementsApart(h, sizes, box.strides));
  }
  return box;
}

static std::optional<Finding> examine(Hoister &h, MapOp map) {
  Operation *choice = getChoice(map);
  if (!choice)
    return std::nullopt;
  LinearAnalysis linear(h, map.getTileType().getShape());
  auto branch = dyn_cast<scf::IfOp>(choice);
  Finding found;
  found.other = linear.findShared(branch ? branch.elseYield().getOperand(0)
                                         : choice->getOperand(2));
  // A condition that all lanes share is no edge, and a mask is read as it is.
  if (!found.other || found.other.getType().isInteger(1) ||
      linear.findShared(choice->getOperand(0)))
    return std::nullopt;
  found.prefix = linear.findPrefix(
      choice->getOperand(0), getIdentityDims(map.getTileType().getRank()));
  found.condition = linear.getCondition();
  return found.prefix ? std::optional(found) : std::nullopt;
}

static std::optional<Finding> examine(Hoister &h, Operation *op) {
  if (auto map = dyn_cast<MapOp>(op))
    return examine(h, map);
  auto masked = dyn_cast<MaskableOpInterface>(op);
  if (!masked || masked.getTileType().getRank() == 0 ||
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<BufferType>))
    return std::nullopt;
  LinearAnalysis linear(h, masked.getTileType().getShape());
  Finding found;
  auto access = dyn_cast<AccessOpInterface>(op);
  // The valid shape of a result is found from the memref.
  if (masked.getExtraMask() && (!access || isa<StoreOp>(op) ||
                                isa<MemRefType>(access.getMemory().getType())))
    found.prefix =
        linear.findPrefix(masked.getExtraMask(), Dims(masked.getMaskedDims()));
  // A kept lane that is switched off still gives its initial value.
  if (auto reduce = dyn_cast<ReduceOp>(op); reduce && found.prefix)
    for (int64_t dim : reduce.getKeptDims())
      if (found.prefix->sizes[dim])
        return std::nullopt;
  found.condition = linear.getCondition();
  if (std::optional<IndexedAccess> indexed = IndexedAccess::match(op)) {
    found.box = findBox(h, linear, *indexed, found.prefix);
    if (found.box && matchPattern(linear.getCondition(), m_Zero()))
      found.box.reset();
    if (found.box)
      found.condition = linear.getCondition();
  }
  return found.prefix || found.box ? std::optional(found) : std::nullopt;
}

namespace {
/// Replaced ops stay until the end, as the hoister knows their values.
class Rewriter {
public:
  explicit Rewriter(FunctionOpInterface function)
      : function(function), h(function), tiles(h),
        b(function.getLoc(), function.getContext()) {}

  /// Returns whether `op` has become an access to a box.
  bool rewrite(Operation *op) {
    std::optional<Finding> found = examine(h, op);
    if (!found)
      return false;
    b.setLoc(op->getLoc());
    b.setInsertionPoint(op);
    Indices cuts = found->prefix ? found->prefix->sizes
                                 : Indices(found->box->dims.empty()
                                               ? found->box->strides.size()
                                               : found->box->dims.size());
    if (auto map = dyn_cast<MapOp>(op)) {
      rewriteChoice(map, cuts, found->other);
      return false;
    }

    auto masked = cast<MaskableOpInterface>(op);
    Indices whole = getDomain(masked);
    Indices sizes = isa<AccessOpInterface>(op) ? getSizes(masked) : whole;
    for (auto [size, cut] : llvm::zip(sizes, cuts))
      size = cut ? b.min(cut, size) : size;
    Operation *plain =
        found->box ? createAccess(masked, *found->box, sizes) : b.clone(*op);
    cast<MaskableOpInterface>(plain).setExtraMask(
        found->prefix ? nullptr : masked.getExtraMask(),
        masked.getMaskedDims());
    if (auto access = dyn_cast<AccessOpInterface>(plain))
      access.getSizesMutable().assign(sizes);
    else
      narrowOperands(plain, sizes);

    SmallVector<Value> results(plain->getResults());
    if (!isa<ReduceOp, StoreOp, ScatterOp>(op)) {
      Value other = getElseValue(op);
      results[0] = tiles.pad(
          b, results[0], cuts,
          other ? other : b.zero(masked.getTileType().getElementType()), whole);
    }
    op->replaceAllUsesWith(results);
    replaced.push_back(op);
    return found->box.has_value();
  }

  void finish() {
    for (Operation *op : getOwnOps(function))
      if (!op->use_empty())
        tiles.shorten(op);
    for (Operation *op : replaced)
      op->erase();
    tiles.dropUnreadPads(function);
  }

private:
  static Value getElseValue(Operation *op) {
    if (auto load = dyn_cast<LoadOp>(op))
      return load.getElseValue();
    auto gather = dyn_cast<GatherOp>(op);
    return gather ? gather.getElseValue() : nullptr;
  }

  void intersect(Indices &domain, Value tile, ArrayRef<int64_t> dims) {
    for (auto [dim, extent] : llvm::zip(dims, tiles.getExtents(tile)))
      domain[dim] = b.min(extent, domain[dim]);
  }

  /// The valid shape of what `op` reads, or the part of its indices and mask
  /// in that of what it writes.
  Indices getDomain(MaskableOpInterface op) {
    auto access = dyn_cast<AccessOpInterface>(*op);
    Dims all = getIdentityDims(op.getTileType().getRank());
    Indices domain = access && !isa<StoreOp>(op)
                         ? b.getExtents(access)
                         : b.indices(op.getTileType().getShape());
    if (op.getExtraMask())
      intersect(domain, op.getExtraMask(), op.getMaskedDims());
    if (std::optional<IndexedAccess> indexed = IndexedAccess::match(op))
      for (Value index : OperandRange(indexed->indices))
        if (isa<TileType>(index.getType()))
          intersect(domain, index, all);
    if (isa<AtomicStoreOp, AtomicScatterOp>(op) && !op->use_empty())
      intersect(domain, op->getOperand(0), all);
    return domain;
  }

  /// The sizes of the access `op`, cut by the valid shape of its mask.
  Indices getSizes(MaskableOpInterface op) {
    Indices sizes = cast<AccessOpInterface>(*op).getSizes();
    if (sizes.empty())
      sizes = b.indices(op.getTileType().getShape());
    intersect(sizes, op.getExtraMask(), op.getMaskedDims());
    return sizes;
  }

  void narrowOperands(Operation *op, const Indices &sizes) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(op);
    for (OpOperand *input : getTileInputs(op))
      input->set(tiles.narrow(b, input->get(), sizes));
  }

  Operation *createAccess(MaskableOpInterface op, const Box &box,
                          const Indices &sizes) {
    TileType type = op.getTileType();
    Value memory = IndexedAccess::match(op)->memory->get();
    Indices offsets = box.starts;
    if (box.dims.empty()) {
      Indices shape = b.indices(type.getShape());
      for (auto [length, size] : llvm::zip(shape, sizes))
        length = b.clamp(size, length);
      memory = reinterpret(b, memory, box.offset, shape, box.strides);
      offsets = b.zeros(sizes.size());
    }
    Operation *access = nullptr;
    if (auto gather = dyn_cast<GatherOp>(*op)) {
      auto load = LoadOp::create(b, type, memory, offsets, sizes, box.dims,
                                 /*inBounds=*/true);
      if (gather.getElseValue() && gather.getMask())
        load.getElseValueMutable().assign(gather.getElseValue());
      access = load;
    } else if (auto atomic = dyn_cast<AtomicScatterOp>(*op)) {
      access = AtomicStoreOp::create(
          b, type, atomic.getKind(), atomic.getValue(), memory, offsets, sizes,
          /*mask=*/nullptr,
          box.dims.empty() ? nullptr : b.getDenseI64ArrayAttr(box.dims),
          /*mask_dims=*/nullptr, /*in_bounds=*/true, atomic.getLocked());
    } else {
      access = StoreOp::create(b, op->getOperand(0), memory, offsets, sizes,
                               box.dims, /*inBounds=*/true);
    }
    access->setDiscardableAttrs(op->getDiscardableAttrDictionary());
    return access;
  }

  void rewriteChoice(MapOp map, const Indices &cuts, Value other) {
    Indices whole = tiles.getExtents(map.getResult(0));
    auto inside = cast<MapOp>(b.clone(*map));
    narrowOperands(inside, cuts);
    IRRewriter rewriter(getChoice(inside));
    if (auto branch = dyn_cast<scf::IfOp>(getChoice(inside))) {
      scf::YieldOp yield = branch.thenYield();
      rewriter.inlineBlockBefore(branch.thenBlock(), branch);
      rewriter.replaceOp(branch, yield.getOperands());
      yield.erase();
    } else {
      rewriter.replaceOp(getChoice(inside), getChoice(inside)->getOperand(1));
    }
    map.getResult(0).replaceAllUsesWith(
        tiles.pad(b, inside.getResult(0), cuts, other, whole));
    replaced.push_back(map);
  }

  FunctionOpInterface function;
  Hoister h;
  ShortTiles tiles;
  MemoryBuilder b;
  SmallVector<Operation *> replaced;
};
} // namespace

/// A second version must not split a kernel, or take more shared memory in one.
static bool mayCopyOnGPU(ArrayRef<Operation *> ops) {
  Operation *grid = ops.front()->getParentOp();
  while (grid && !isGrid(grid))
    grid = grid->getParentOp();
  return llvm::all_of(ops, [&](Operation *op) {
    auto takesStorage = [](Operation *each) {
      return isa<AllocTileOp, memref::AllocaOp, ContractOp>(each)
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    };
    return grid ? !op->walk(takesStorage).wasInterrupted() : isGrid(op);
  });
}

static void reportGathers(ArrayRef<Operation *> ops) {
  for (Operation *op : ops) {
    auto lock = lockRemarks();
    remark::missed(op->getLoc(), getRemarkOptions("Gather"))
        << remark::add("{0} moves {1}", op->getName().getStringRef(),
                       movesRows(op) ? "one row at a time"
                                     : "each element by itself")
        << remark::reason("its indices are no box that is known to be whole");
  }
}

namespace {
struct FindExtents : mask::impl::FindExtentsPassBase<FindExtents> {
  using Base::Base;

  void runOnOperation() override {
    for (FunctionOpInterface function : prepareFunctions(getOperation())) {
      simplifyLoops(function);
      run(function);
    }
  }

  void run(FunctionOpInterface function) {
    SmallVector<Operation *> ops =
        llvm::filter_to_vector(getOwnOps(function), [](Operation *op) {
          return isa<MapOp, MaskableOpInterface>(op);
        });
    if (ops.empty())
      return;
    SmallVector<Guarded> requests;
    {
      Hoister h(function);
      for (Operation *op : ops)
        if (std::optional<Finding> found = examine(h, op))
          requests.push_back({op, found->condition, {}});
    }
    SmallVector<scf::IfOp> branches =
        addVersions(llvm::to_vector(llvm::make_pointer_range(requests)),
                    [&](ArrayRef<Operation *> copied) {
                      return versions && (!forGPU || mayCopyOnGPU(copied));
                    });

    Rewriter rewriter(function);
    SetVector<Operation *> gathers;
    for (Operation *op : ops)
      if (IndexedAccess::match(op))
        gathers.insert(op);
    for (const Guarded &request : requests)
      if (request.holds && rewriter.rewrite(request.op))
        gathers.remove(request.op);
    reportGathers(gathers.getArrayRef());
    rewriter.finish();

    // Only the other versions still need the tiles of indices. A branch may
    // have been dead code.
    for (Operation *op : getOwnOps(function)) {
      if (!llvm::is_contained(branches, op))
        continue;
      auto branch = cast<scf::IfOp>(op);
      DominanceInfo dominance;
      controlFlowSink(
          RegionRange(ArrayRef<Region *>{&branch.getElseRegion()}), dominance,
          [](Operation *op, Region *) {
            return isa<IotaOp, MapOp, BroadcastOp, TransposeOp>(op);
          },
          [](Operation *op, Region *region) {
            op->moveBefore(&region->front(), region->front().begin());
          });
    }
  }
};
} // namespace
