// Expects the register tiles of a tile program. Leaves each of their limits in
// a form that costs a full tile nothing.
//
// The strategies treat `bound - index` of an `scf.for`. Any other limit is
// loose: that of the offset `program / 4 * 64`, say, or a length that was
// loaded. An op with such limits runs without them where a test shows that they
// cut nothing.

#include "Mask/Analysis/Extents.h"
#include "Mask/IR/MaskOps.h"
#include "Mask/Transforms/Passes.h"
#include "Support/Grids.h"
#include "Support/Hoister.h"
#include "Support/Versions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::mask {
#define GEN_PASS_DEF_EXPOSEEDGESPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

/// Whether `index` places or cuts a tile.
static bool walksTiles(Value index) {
  return llvm::any_of(index.getUsers(),
                      llvm::IsaPred<AccessOpInterface, arith::SubIOp>);
}

/// The product `counter * block` that walks tiles, if the counter does not.
static arith::MulIOp findOffset(Value counter) {
  for (Operation *user : counter.getUsers())
    if (auto product = dyn_cast<arith::MulIOp>(user);
        product && getConstantIntValue(product.getRhs()) > 1 &&
        walksTiles(product) && !walksTiles(counter))
      return product;
  return nullptr;
}

/// Lets a loop over the numbers of blocks count their offsets.
static void countOffsets(scf::ForOp loop) {
  Value counter = loop.getInductionVar();
  arith::MulIOp offset = findOffset(counter);
  if (!offset || !counter.getType().isIndex() || loop.getUnsignedCmp())
    return;
  int64_t block = *getConstantIntValue(offset.getRhs());
  MutableArrayRef<OpOperand> bounds = loop->getOpOperands().take_front(3);
  for (OpOperand &bound : bounds) {
    IndexRange range = getIndexRange(bound.get());
    if (range.min < INT64_MIN / 2 / block || range.max > INT64_MAX / 2 / block)
      return;
  }
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Value factor = arith::ConstantIndexOp::create(b, block);
  for (OpOperand &bound : bounds)
    bound.set(b.createOrFold<arith::MulIOp>(bound.get(), factor));
  b.setInsertionPointToStart(loop.getBody());
  auto number = arith::DivSIOp::create(b, counter, factor);
  counter.replaceAllUsesExcept(number, number);
  offset.replaceAllUsesWith(counter);
  offset.erase();
}

/// Whether the strategies treat `limit`.
static bool isCountdown(Value limit) {
  auto left = limit.getDefiningOp<arith::SubIOp>();
  scf::ForOp loop =
      left ? scf::getForInductionVarOwner(left.getRhs()) : nullptr;
  return loop && left.getRhs() == loop.getInductionVar() &&
         loop.isDefinedOutsideOfLoop(left.getLhs()) &&
         getConstantIntValue(loop.getStep()) &&
         getIndexRange(left.getRhs()).min >= 0;
}

namespace {
/// The sizes of an op without its loose limits, and when those will do.
struct Tight {
  SmallVector<Value> sizes;
  Value condition;
};
} // namespace

static Tight tighten(Hoister &h, Operation *op) {
  auto access = dyn_cast<AccessOpInterface>(op);
  TileType type = access ? access.getTileType() : cast<NarrowOp>(op).getType();
  ValueRange sizes = access ? access.getSizes() : cast<NarrowOp>(op).getSizes();
  SmallVector<Extent> extents;
  for (auto [k, capacity] : llvm::enumerate(type.getShape())) {
    extents.push_back({capacity, {}});
    if (!sizes.empty())
      extents.back().intersect(h.hoist(sizes[k]));
  }

  Tight tight{{}, h.boolean(true)};
  auto require = [&](Value low, Value high) {
    tight.condition = h.both(tight.condition, h.isAtMost(low, high));
  };
  if (access && !access.getInBounds()) {
    SmallVector<int64_t> spanned = access.getSpannedDims();
    for (auto [dim, given] : llvm::enumerate(access.getOffsets())) {
      Value offset = h.hoist(given);
      Value length = h.dim(access.getMemory(), static_cast<int64_t>(dim));
      require(h.index(0), offset);
      if (auto *k = llvm::find(spanned, dim); k != spanned.end())
        extents[k - spanned.begin()].intersect(h.sub(length, offset));
      else if (!isKnownBelow(offset, length))
        require(offset, h.sub(length, h.index(1)));
    }
  }
  for (const Extent &extent : extents) {
    Value size = h.index(extent.bound);
    for (Extent::Term term : extent.terms) {
      if (isCountdown(term.value))
        size = h.min(term.value, size);
      else
        require(h.index(extent.bound), term.value);
    }
    tight.sizes.push_back(size);
  }
  return tight;
}

/// Whether `op` is repeated, and leaves its strategy to the compiler.
static bool mayGetVersion(Operation *op) {
  auto access = dyn_cast<AccessOpInterface>(op);
  if (access ? !isa<MemRefType>(access.getMemory().getType())
             : !isa<NarrowOp>(op))
    return false;
  for (Operation *each = op; each; each = each->getParentOp())
    if (each->hasAttr(kStrategyAttr))
      return false;
  return op->getParentOfType<LoopLikeOpInterface>() != nullptr;
}

static void addFullVersions(FunctionOpInterface function) {
  SmallVector<Guarded> requests;
  {
    Hoister h(function);
    for (Operation *op : getOwnOps(function))
      if (mayGetVersion(op)) {
        Tight tight = tighten(h, op);
        requests.push_back({op, tight.condition, tight.sizes});
      }
  }
  auto holdsNoLinalg = [](Operation *op) {
    return !op->walk([](linalg::LinalgOp) {
                return WalkResult::interrupt();
              }).wasInterrupted();
  };
  addVersions(llvm::to_vector(llvm::make_pointer_range(requests)),
              [&](ArrayRef<Operation *> copied) {
                return llvm::all_of(copied, holdsNoLinalg);
              });
  for (const Guarded &request : requests) {
    if (!request.holds)
      continue;
    if (auto access = dyn_cast<AccessOpInterface>(request.op)) {
      access.getSizesMutable().assign(request.needs);
      access.setInBounds(true);
    } else {
      cast<NarrowOp>(request.op).getSizesMutable().assign(request.needs);
    }
  }
}

static SetVector<Operation *> findAroundAccesses(FunctionOpInterface function) {
  SetVector<Operation *> found;
  function.walk([&](AccessOpInterface access) {
    for (Operation *op = access->getParentOp();
         op != function && found.insert(op);)
      op = op->getParentOp();
  });
  return found;
}

namespace {
struct ExposeEdges : mask::impl::ExposeEdgesPassBase<ExposeEdges> {
  using Base::Base;

  void runOnOperation() override {
    for (FunctionOpInterface function : prepareFunctions(getOperation())) {
      for (Operation *grid : findAroundAccesses(function)) {
        if (!isGrid(grid) ||
            llvm::none_of(grid->getRegion(0).getArguments(), [](Value index) {
              return walksTiles(index) || findOffset(index);
            }))
          continue;
        bool reduces = grid->getNumResults() > 0;
        if (keepGrids && (reduces || grid->getRegion(0).getNumArguments() > 1))
          continue;
        for (scf::ForOp loop : toForLoops(grid))
          if (!reduces)
            loop->setAttr(kIndependentAttr, UnitAttr::get(&getContext()));
      }
      for (Operation *op : findAroundAccesses(function))
        if (auto loop = dyn_cast<scf::ForOp>(op))
          countOffsets(loop);
      if (symbolizeStrategy(strategy) != Strategy::Mask)
        addFullVersions(function);
    }
  }
};
} // namespace
