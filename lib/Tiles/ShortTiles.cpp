#include "ShortTiles.h"
#include "Operands.h"

#include "Mask/IR/Combiners.h"
#include "Support/InlineBody.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

Indices ShortTiles::getExtents(Value tile) {
  return getExtents(tile, kDeepestIndex);
}

Indices ShortTiles::getExtents(Value tile, int depth) {
  if (auto found = extents.find(tile); found != extents.end())
    return found->second;
  Operation *op = tile.getDefiningOp();
  Indices shape;
  if (depth == 0 ||
      !isa_and_present<IotaOp, MapOp, BroadcastOp, TransposeOp>(op)) {
    for (int64_t dim : llvm::seq(cast<TileType>(tile.getType()).getRank()))
      shape.push_back(h.make<ValidDimOp>(tile, dim));
    return extents[tile] = shape;
  }
  for (int64_t capacity : getShapeOf(tile.getType()))
    shape.push_back(h.index(capacity));
  for (OpOperand *input : getTileInputs(op))
    for (auto [dim, extent] :
         llvm::zip(getDomainDims(*input), getExtents(input->get(), depth - 1)))
      shape[dim] = h.min(extent, shape[dim]);
  return extents[tile] = shape;
}

Value ShortTiles::narrow(MemoryBuilder &b, Value tile, ArrayRef<Value> sizes) {
  Indices all = b.indices(getShapeOf(tile.getType()));
  for (auto [each, size] : llvm::zip_equal(all, sizes))
    each = size ? size : each;
  return b.createOrFold<NarrowOp>(tile, all);
}

Value ShortTiles::pad(MemoryBuilder &b, Value tile, ArrayRef<Value> sizes,
                      Value value, const Indices &whole) {
  Dims dims = llvm::filter_to_vector(llvm::seq<int64_t>(sizes.size()),
                                     [&](int64_t k) { return bool(sizes[k]); });
  if (!dims.empty()) {
    tile = PadOp::create(b, tile, value, dims);
    pads[tile.getDefiningOp()].assign(sizes.begin(), sizes.end());
  }
  tile = narrow(b, tile, whole);
  extents[tile] = whole;
  return tile;
}

/// The results of `body` for scalars. They are constants where they can be.
static SmallVector<Value> evaluate(OpBuilder &b, Block &body,
                                   ValueRange arguments) {
  IRMapping values;
  values.map(body.getArguments(), arguments);
  for (Operation &op : body.without_terminator()) {
    SmallVector<Value> folded;
    if (succeeded(b.tryFold(b.clone(op, values), folded)))
      values.map(op.getResults(), folded);
  }
  return llvm::map_to_vector(
      body.getTerminator()->getOperands(),
      [&](Value each) { return values.lookupOrDefault(each); });
}

std::optional<ShortTiles::Fill>
ShortTiles::findFill(MemoryBuilder &b, Value tile, int64_t dim, int &budget) {
  if (!isa<TileType>(tile.getType()))
    return Fill{nullptr, tile};
  Operation *op = tile.getDefiningOp();
  if (auto found = pads.find(op); found != pads.end() && found->second[dim])
    return Fill{found->second[dim], cast<PadOp>(op).getValue()};
  if (--budget < 0 ||
      !isa_and_present<MapOp, NarrowOp, TransposeOp, BroadcastOp>(op) ||
      mayTrap(op))
    return std::nullopt;
  if (!isa<TileType>(op->getOperand(0).getType()))
    return Fill{nullptr, op->getOperand(0)};

  Value size;
  SmallVector<Value> values;
  for (OpOperand *input : getTileInputs(op)) {
    Dims dims = getDomainDims(*input);
    auto *own = llvm::find(dims, dim);
    std::optional<Fill> fill =
        own == dims.end()
            ? std::nullopt
            : findFill(b, input->get(), own - dims.begin(), budget);
    if (!fill || (size && fill->size && fill->size != size))
      return std::nullopt;
    size = size ? size : fill->size;
    values.push_back(fill->value);
  }
  if (auto map = dyn_cast<MapOp>(op))
    return Fill{size, evaluate(b, *map.getBody(),
                               values)[cast<OpResult>(tile).getResultNumber()]};
  return Fill{size, values[0]};
}

/// Whether adding zeros of either sign leaves the accumulator `sum` as it is.
/// For floats it must not be -0, which a sum that starts at +0 never becomes.
static bool absorbsZero(Value sum, int depth = kDeepestIndex) {
  if (!isa<FloatType>(getElementTypeOf(sum.getType())) ||
      matchPattern(sum, m_PosZeroFloat()))
    return true;
  if (depth == 0)
    return false;
  if (auto splat = sum.getDefiningOp<BroadcastOp>())
    return absorbsZero(splat.getSource(), depth - 1);
  auto carried = dyn_cast<BlockArgument>(sum);
  auto loop = dyn_cast<scf::ForOp>(sum.getParentBlock()->getParentOp());
  if (!carried || !loop)
    return false;
  Operation *step =
      loop.getTiedLoopYieldedValue(carried)->get().getDefiningOp();
  auto reduce = dyn_cast_if_present<ReduceOp>(step);
  bool adds = isa_and_present<ContractOp>(step) ||
              (reduce && isa_and_present<arith::AddFOp>(
                             matchCombiner(*reduce.getBody(), 1, 0)));
  return adds && getInits(step).size() == 1 && getInits(step)[0].get() == sum &&
         absorbsZero(loop.getTiedLoopInit(carried)->get(), depth - 1);
}

static bool isZero(Value value) {
  return matchPattern(value, m_Zero()) || matchPattern(value, m_AnyZeroFloat());
}

void ShortTiles::shorten(ContractOp op) {
  if (!absorbsZero(op.getAcc()))
    return;
  MemoryBuilder b(op.getLoc(), op);
  for (int64_t loop : getCombinedDims(op)) {
    // Both must be zero, as the other might be infinite.
    SmallVector<Indices> sizes;
    llvm::SmallSetVector<Value, 2> ends;
    for (OpOperand *input : getTileInputs(op)) {
      Dims dims = getDomainDims(*input);
      auto *own = llvm::find(dims, loop);
      int budget = kDeepestIndex;
      std::optional<Fill> fill =
          own == dims.end()
              ? std::nullopt
              : findFill(b, input->get(), own - dims.begin(), budget);
      if (fill && fill->size && isZero(fill->value)) {
        sizes.emplace_back(dims.size())[own - dims.begin()] = fill->size;
        ends.insert(fill->size);
      }
    }
    if (sizes.size() == 2 && ends.size() == 1)
      for (auto [input, each] : llvm::zip(getTileInputs(op), sizes))
        input->set(narrow(b, input->get(), each));
  }
}

void ShortTiles::shorten(ReduceOp op) {
  Block &body = *op.getBody();
  Operation *combiner = matchCombiner(body, 1, 0);
  if (op.getInputs().size() != 1 || !combiner || op.getMask() ||
      !llvm::hasSingleElement(body.without_terminator()) ||
      !llvm::is_contained(combiner->getOperands(), body.getArgument(0)))
    return;
  OpOperand &input = op.getInputsMutable()[0];
  Type element = op.getTileType().getElementType();
  bool isSum = isa<arith::AddIOp, arith::AddFOp>(combiner);
  for (int64_t dim : op.getDimensions()) {
    MemoryBuilder b(op.getLoc(), op);
    int budget = kDeepestIndex;
    std::optional<Fill> fill = findFill(b, input.get(), dim, budget);
    if (!fill || !fill->size)
      continue;
    Attribute constant;
    bool isNeutral =
        (matchPattern(fill->value, m_Constant(&constant)) &&
         constant == *getNeutralValue(combiner)) ||
        (isSum && isZero(fill->value) && absorbsZero(op.getInits()[0]));
    // Any other value joins the result afterwards, as often as it is left out.
    // That would round a narrow sum twice.
    if (!isNeutral &&
        (op.getTileType().getRank() != 1 || op.getOrdered() ||
         !(isIdempotent(combiner) || isSum) ||
         (isa<FloatType>(element) && !element.isF32() && !element.isF64())))
      continue;
    Value whole = getExtents(input.get())[dim];
    Indices sizes(op.getTileType().getRank());
    sizes[dim] = fill->size;
    input.set(narrow(b, input.get(), sizes));
    if (isNeutral)
      continue;

    Value result = op.getResult(0);
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
    b.setInsertionPointAfter(op);
    Value count = b.sub(whole, b.clamp(fill->size, whole));
    Value rest = fill->value;
    if (isa<arith::AddFOp>(combiner))
      rest = arith::MulFOp::create(
          b, rest,
          arith::SIToFPOp::create(
              b, element,
              arith::IndexCastOp::create(b, b.getI32Type(), count)));
    else if (isSum)
      rest = arith::MulIOp::create(
          b, rest,
          getValueOrCreateCastToIndexLike(b, b.getLoc(), element, count));
    Value total = arith::SelectOp::create(
        b, b.compare(arith::CmpIPredicate::sgt, count, b.index(0)),
        inlineBody(b, body, {rest, result})[0], result);
    for (OpOperand *use : uses)
      use->set(total);
  }
}

void ShortTiles::shorten(Operation *op) {
  if (auto reduce = dyn_cast<ReduceOp>(op))
    shorten(reduce);
  else if (auto contract = dyn_cast<ContractOp>(op))
    shorten(contract);
}

/// Whether `size` is at most `limit`, as a minimum that includes it.
static bool isWithin(Value size, Value limit, int depth = 4) {
  auto least = size.getDefiningOp<arith::MinSIOp>();
  return size == limit || (least && depth > 0 &&
                           (isWithin(least.getLhs(), limit, depth - 1) ||
                            isWithin(least.getRhs(), limit, depth - 1)));
}

/// Whether nothing changes if `tile` ends at `size` in `dim`.
static bool isUnreadFrom(Value tile, int64_t dim, Value size) {
  SetVector<std::pair<Value, int64_t>> work;
  work.insert({tile, dim});
  for (size_t next = 0; next < work.size(); ++next) {
    auto [value, along] = work[next];
    if (next > kMostLinearOps)
      return false;
    for (OpOperand &use : value.getUses()) {
      Operation *op = use.getOwner();
      auto loop =
          dyn_cast<scf::ForOp>(isa<scf::YieldOp>(op) ? op->getParentOp() : op);
      if (loop && !isDefinedIn(size, loop)) {
        unsigned k = use.getOperandNumber() -
                     (op == loop ? loop.getNumControlOperands() : 0);
        work.insert({loop.getRegionIterArg(k), along});
        work.insert({loop.getResult(k), along});
        continue;
      }
      if (auto atomic = dyn_cast<AtomicStoreOp>(op);
          atomic && use.getOperandNumber() == 0 && !atomic.getSizes().empty() &&
          isWithin(atomic.getSizes()[along], size))
        continue;
      if (!hasDomain(op))
        return false;
      int64_t cut = getDomainDims(use)[along];
      ValueRange sizes;
      if (auto access = dyn_cast<AccessOpInterface>(op))
        sizes = access.getSizes();
      else if (auto narrow = dyn_cast<NarrowOp>(op))
        sizes = narrow.getSizes();
      if (!sizes.empty() && isWithin(sizes[cut], size))
        continue;
      auto pad = dyn_cast<PadOp>(op);
      if (!isMemoryEffectFree(op) || isa<ScatterOp, StoreOp>(op) ||
          llvm::is_contained(getCombinedDims(op), cut) ||
          (pad && llvm::is_contained(pad.getPaddedDims(), cut)))
        return false;
      for (OpResult result : op->getResults()) {
        Dims dims = getResultDims(result);
        work.insert({result, llvm::find(dims, cut) - dims.begin()});
      }
    }
  }
  return true;
}

void ShortTiles::dropUnreadPads(FunctionOpInterface function) {
  // A size may have no use, if its range shows that it cuts nothing.
  DenseSet<Operation *> sizes;
  for (const Indices &ends : llvm::make_second_range(pads))
    for (Value size : ends)
      if (size)
        sizes.insert(size.getDefiningOp());
  IRRewriter rewriter(function);
  SmallVector<Operation *> ops = getOwnOps(function);
  // A dead op, or a later pad that goes, reads no lanes of an earlier one.
  for (Operation *op : llvm::reverse(ops)) {
    if (isOpTriviallyDead(op) && !sizes.contains(op)) {
      op->erase();
      continue;
    }
    auto found = pads.find(op);
    if (found == pads.end())
      continue;
    auto pad = cast<PadOp>(op);
    Dims read = llvm::filter_to_vector(pad.getPaddedDims(), [&](int64_t dim) {
      return !isUnreadFrom(pad, dim, found->second[dim]);
    });
    if (read.empty())
      rewriter.replaceOp(pad, pad.getSource());
    else
      pad.setDims(read);
  }
}
