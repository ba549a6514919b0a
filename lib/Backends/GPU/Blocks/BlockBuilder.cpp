#include "BlockBuilder.h"

#include "Analysis/Domain.h"
#include "Mask/Analysis/IndexRange.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;
using arith::CmpIPredicate;

BlockBuilder::BlockBuilder(Plan &plan)
    : ImplicitLocOpBuilder(plan.launch.getLoc(), plan.launch.getContext()),
      plan(plan) {
  setInsertionPointToStart(&plan.launch.getBody().front());
  shared = gpu::DynamicSharedMemoryOp::create(
      *this, getSharedType(ShapedType::kDynamic, getI8Type()));
  scratchStart = arith::ConstantIndexOp::create(*this, 0);
}

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

Value BlockBuilder::index(int64_t value) {
  return constant(getIndexAttr(value));
}

Values BlockBuilder::indices(ArrayRef<int64_t> values) {
  return llvm::map_to_vector(values,
                             [&](int64_t value) { return index(value); });
}

Value BlockBuilder::integer(int64_t value, unsigned width) {
  return arith::ConstantIntOp::create(*this, value, width);
}

Value BlockBuilder::constant(Attribute value) {
  return arith::ConstantOp::create(*this, cast<TypedAttr>(value));
}

Value BlockBuilder::add(Value lhs, Value rhs) {
  return createOrFold<arith::AddIOp>(lhs, rhs);
}

Value BlockBuilder::subtract(Value lhs, Value rhs) {
  return createOrFold<arith::SubIOp>(lhs, rhs);
}

Value BlockBuilder::multiply(Value lhs, int64_t factor) {
  return createOrFold<arith::MulIOp>(lhs, index(factor));
}

Value BlockBuilder::min(Value lhs, Value rhs) {
  IndexRange left = getIndexRange(lhs);
  IndexRange right = getIndexRange(rhs);
  if (left.max <= right.min)
    return lhs;
  return right.max <= left.min ? rhs : createOrFold<arith::MinSIOp>(lhs, rhs);
}

Value BlockBuilder::clamp(Value value, int64_t low, int64_t high) {
  if (getIndexRange(value).min < low)
    value = createOrFold<arith::MaxSIOp>(value, index(low));
  return min(index(high), value);
}

Value BlockBuilder::less(Value lhs, Value rhs) {
  return createOrFold<arith::CmpIOp>(CmpIPredicate::slt, lhs, rhs);
}

Value BlockBuilder::equal(Value lhs, int64_t rhs) {
  return createOrFold<arith::CmpIOp>(CmpIPredicate::eq, lhs, index(rhs));
}

Value BlockBuilder::both(Value lhs, Value rhs) {
  return matchPattern(rhs, m_One()) ? lhs : select(lhs, rhs, integer(0, 1));
}

Value BlockBuilder::select(Value condition, Value lhs, Value rhs) {
  return createOrFold<arith::SelectOp>(condition, lhs, rhs);
}

Value BlockBuilder::convert(Value indexOrInteger, Type type) {
  if (indexOrInteger.getType() == type)
    return indexOrInteger;
  return createOrFold<arith::IndexCastOp>(type, indexOrInteger);
}

Values BlockBuilder::run(Block *body, ValueRange arguments) {
  IRMapping mapping;
  mapping.map(body->getArguments(), arguments);
  for (Operation &op : body->without_terminator())
    clone(op, mapping);
  return llvm::map_to_vector(
      body->getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

//===----------------------------------------------------------------------===//
// Control flow and threads
//===----------------------------------------------------------------------===//

Values BlockBuilder::choose(Value condition, function_ref<Values()> ifTrue,
                            function_ref<Values()> ifFalse) {
  if (matchPattern(condition, m_Constant()))
    return matchPattern(condition, m_Zero()) ? ifFalse() : ifTrue();
  // The arms decide the types, but must see their function while they are
  // built.
  auto draft = scf::IfOp::create(*this, TypeRange(), condition,
                                 /*addThenBlock=*/true, /*addElseBlock=*/true);
  setInsertionPointToEnd(draft.thenBlock());
  scf::YieldOp::create(*this, ifTrue());
  setInsertionPointToEnd(draft.elseBlock());
  auto yield = scf::YieldOp::create(*this, ifFalse());
  setInsertionPointAfter(draft);
  auto branch =
      scf::IfOp::create(*this, yield.getOperandTypes(), condition,
                        /*addThenBlock=*/false, /*addElseBlock=*/false);
  branch.getThenRegion().takeBody(draft.getThenRegion());
  branch.getElseRegion().takeBody(draft.getElseRegion());
  draft.erase();
  return branch.getResults();
}

void BlockBuilder::when(Value condition, function_ref<void()> body) {
  choose(
      condition,
      [&] {
        body();
        return Values();
      },
      [] { return Values(); });
}

Values
BlockBuilder::forEach(ValueRange extents, ValueRange carried,
                      function_ref<Values(ValueRange, ValueRange)> body) {
  return scf::buildLoopNest(
             *this, getLoc(), Values(extents.size(), index(0)), extents,
             Values(extents.size(), index(1)), carried,
             [&](OpBuilder &, Location, ValueRange point, ValueRange values) {
               return body(point, values);
             })
      .results;
}

Values BlockBuilder::splitEdge(Operation *op, ValueRange extents,
                               ArrayRef<int64_t> shape,
                               function_ref<Values()> full,
                               function_ref<Values()> edge) {
  Value isFull = integer(1, 1);
  for (auto [extent, capacity] : llvm::zip_equal(extents, shape))
    if (extent)
      isFull = both(isFull, equal(extent, capacity));
  if (getStrategy(op, plan.options) == Strategy::Mask &&
      !matchPattern(isFull, m_One()))
    return edge();
  return choose(isFull, full, edge);
}

Values BlockBuilder::splitEdge(Operation *op, ValueRange extents,
                               ArrayRef<int64_t> shape,
                               function_ref<Values(ValueRange)> body) {
  Values capacities;
  for (auto [extent, capacity] : llvm::zip_equal(extents, shape))
    capacities.push_back(extent ? index(capacity) : extent);
  return splitEdge(
      op, extents, shape, [&] { return body(capacities); },
      [&] { return body(extents); });
}

Value BlockBuilder::getThreadBits(int64_t first, int64_t count) {
  Value thread = plan.launch.getThreadIds().x;
  return createOrFold<arith::AndIOp>(
      createOrFold<arith::ShRUIOp>(thread, index(first)),
      index((int64_t(1) << count) - 1));
}

Value BlockBuilder::isLeader() {
  return equal(plan.launch.getThreadIds().x, 0);
}

void BlockBuilder::barrier() { gpu::BarrierOp::create(*this); }

void BlockBuilder::publish() {
  // Without the space, this would be a memory barrier for the whole GPU.
  if (plan.options.chip.isHopper)
    NVVM::FenceProxyOp::create(
        *this, NVVM::ProxyKind::async_shared,
        getAttr<NVVM::SharedSpaceAttr>(NVVM::SharedSpace::shared_cta));
  barrier();
}

Value BlockBuilder::makeCounter() {
  InsertionGuard restore(*this);
  // LLVM keeps only the variables of the entry block in registers.
  setInsertionPointToStart(&plan.launch.getBody().front());
  Value counter = LLVM::AllocaOp::create(
      *this, getType<LLVM::LLVMPointerType>(), getI32Type(), integer(1, 32));
  LLVM::StoreOp::create(*this, integer(0, 32), counter);
  return counter;
}

Value BlockBuilder::hide(Value value) {
  return LLVM::InlineAsmOp::create(*this, value.getType(), value, "",
                                   value.getType().isF32() ? "=f,0" : "=r,0",
                                   /*has_side_effects=*/true,
                                   /*is_align_stack=*/false,
                                   LLVM::TailCallKind::None, nullptr, nullptr)
      .getRes();
}

/// Gives each loop a hidden copy of the thread's number. LLVM would otherwise
/// hoist the places of all slots, for all branches, and hold them in registers.
void BlockBuilder::renewThreadNumbers() {
  Value thread = plan.launch.getThreadIds().x;
  DenseMap<Operation *, Value> copies;
  for (OpOperand *use :
       llvm::to_vector(llvm::make_pointer_range(thread.getUses()))) {
    auto loop = use->getOwner()->getParentOfType<scf::ForOp>();
    if (!loop || !plan.launch->isAncestor(loop))
      continue;
    Value &copy = copies[loop];
    if (!copy) {
      setInsertionPointToStart(loop.getBody());
      copy = convert(hide(convert(thread, getI32Type())), getIndexType());
      copy = arith::AndIOp::create(*this, copy, index(plan.threads - 1));
    }
    use->set(copy);
  }
}

Places::Places(BlockBuilder &b, const Layout &layout)
    : b(b), layout(layout), origin(layout.shape.size(), b.index(0)) {
  ArrayRef<Layout::Bit> bits = layout.bits;
  for (int64_t first = 0, count = 0; !bits.empty(); first += count) {
    auto [dim, stride] = bits.front();
    for (count = 0; !bits.empty() && bits.front().dim == dim &&
                    bits.front().stride == stride << count;
         ++count)
      bits = bits.drop_front();
    if (stride != 0)
      origin[dim] =
          b.add(b.multiply(b.getThreadBits(first, count), stride), origin[dim]);
  }
}

Values Places::getPoint(size_t slot) const {
  Values point;
  for (auto [start, offset] : llvm::zip_equal(origin, layout.slots[slot]))
    point.push_back(b.add(start, b.index(offset)));
  return point;
}

Values Places::getClampedPoint(size_t slot) const {
  Values point = getPoint(slot);
  for (auto [dim, capacity] : llvm::enumerate(layout.shape)) {
    int64_t offset = layout.slots[slot][dim];
    int64_t run = dim + 1 == point.size() ? layout.run : 1;
    if (layout.getReach(static_cast<int64_t>(dim)) + offset >= capacity)
      point[dim] = b.min(point[dim], b.index(capacity - run + (offset % run)));
  }
  return point;
}

Value Places::isWithin(size_t slot, ValueRange extents) const {
  Value within = b.integer(1, 1);
  for (auto [dim, extent] : llvm::enumerate(extents)) {
    int64_t offset = layout.slots[slot][dim];
    if (!extent || layout.getReach(static_cast<int64_t>(dim)) + offset <
                       getConstantIntValue(extent).value_or(0))
      continue;
    // All slots share the difference, and 32 bits take one instruction.
    Value left = b.convert(b.subtract(extent, origin[dim]), b.getI32Type());
    within = b.both(within, b.less(b.integer(offset, 32), left));
  }
  return within;
}

Value Places::isOwner() const {
  int64_t repeats = 0;
  for (auto [position, bit] : llvm::enumerate(layout.bits))
    repeats |= int64_t{bit.stride == 0} << position;
  return b.equal(b.createOrFold<arith::AndIOp>(b.plan.launch.getThreadIds().x,
                                               b.index(repeats)),
                 0);
}

//===----------------------------------------------------------------------===//
// Tiles
//===----------------------------------------------------------------------===//

Values threads::keepOnly(ValueRange extents, ArrayRef<int64_t> dims) {
  Values kept(extents.size());
  for (int64_t dim : dims)
    kept[dim] = extents[dim];
  return kept;
}

Tile BlockBuilder::get(Value value) {
  auto type = dyn_cast<TileType>(value.getType());
  if (!type)
    return {{value}, {}};
  if (auto found = tiles.find(value); found != tiles.end())
    return found->second;
  // It comes from control flow or a select, whose types are converted last.
  SmallVector<Type> types(plan.getMostSlots(type.getShape()),
                          type.getElementType());
  types.append(type.getRank(), getIndexType());
  ValueRange parts =
      UnrealizedConversionCastOp::create(*this, types, value).getResults();
  return {parts.take_front(getLayout(value).slots.size()),
          parts.take_back(type.getRank())};
}

void BlockBuilder::set(Value value, Tile tile) {
  if (!isa<TileType>(value.getType()))
    return value.replaceAllUsesWith(tile.slots[0]);
  // Types are converted by their shape, so spare slots fill the list up.
  Values parts = tile.slots;
  parts.resize(plan.getMostSlots(getShapeOf(value.getType())), tile.slots[0]);
  parts.append(tile.extents);
  Value whole =
      UnrealizedConversionCastOp::create(*this, value.getType(), parts)
          .getResult(0);
  plan.replace(value, whole);
  value.replaceAllUsesWith(whole);
  tiles[whole] = std::move(tile);
}

void BlockBuilder::set(OpResult result, ValueRange slots, ValueRange domain) {
  Tile tile{slots, {}};
  if (isa<TileType>(result.getType()))
    tile.extents = pick(domain, getDomainDims(result));
  set(result, std::move(tile));
}

Values BlockBuilder::getDomain(Operation *op) {
  Values extents = indices(getDomainCapacities(op));
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<TileType>(operand.get().getType()))
      continue;
    Tile tile = get(operand.get());
    for (auto [dim, extent] :
         llvm::zip_equal(getDomainDims(operand), tile.extents))
      // No extent exceeds its capacity, whatever its range seems to be.
      extents[dim] =
          isConstantIntValue(extents[dim], getDomainCapacities(op)[dim])
              ? extent
              : min(extents[dim], extent);
  }
  return extents;
}

void BlockBuilder::cut(Values &extents, ValueRange sizes,
                       ArrayRef<int64_t> shape) {
  for (auto [extent, size, capacity] : llvm::zip(extents, sizes, shape))
    extent = min(clamp(size, 0, capacity), extent);
}

Values BlockBuilder::spread(OpOperand &operand) {
  const Layout &layout = plan.getDomainLayout(operand.getOwner());
  if (getShapeOf(operand.get().getType()).empty())
    return Values(layout.slots.size(), get(operand.get()).slots[0]);
  Ints dims = getDomainDims(operand);
  Ints slotMap;
  if (layout.project(dims, slotMap) == getLayout(operand.get()))
    return pick(get(operand.get()).slots, slotMap);
  beginExchange();
  // Rows of an odd length put the elements of a column in different banks.
  Value array = share(operand.get(), llvm::is_sorted(dims) ? 0 : 1);
  barrier();
  return read(layout, array, dims);
}

Values BlockBuilder::getMask(Operation *op) {
  if (Value mask = cast<MaskableOpInterface>(op).getExtraMask())
    for (OpOperand &operand : llvm::reverse(op->getOpOperands()))
      if (operand.get() == mask)
        return spread(operand);
  return Values(plan.getDomainLayout(op).slots.size(), integer(1, 1));
}
