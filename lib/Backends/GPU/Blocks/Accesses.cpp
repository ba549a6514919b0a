// Accesses by pointers. A full, aligned tile has no predicates, and moves up to
// 16 bytes at a time. Other tiles guard each run, or else each element.

#include "Footprint.h"
#include "Lowerings.h"

#include "Analysis/Domain.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

Values threads::getByteStrides(BlockBuilder &b, Value memory) {
  auto layout = memref::ExtractStridedMetadataOp::create(b, memory);
  return llvm::map_to_vector(
      layout.getConstifiedMixedStrides(), [&](OpFoldResult stride) {
        return b.multiply(
            getValueOrCreateConstantIndexOp(b, b.getLoc(), stride),
            getBytes(getElementTypeOrSelf(memory)));
      });
}

Value threads::getAddress(BlockBuilder &b, Value memory, ValueRange position) {
  auto layout = memref::ExtractStridedMetadataOp::create(b, memory);
  Value address = b.add(
      memref::ExtractAlignedPointerAsIndexOp::create(b, layout.getBaseBuffer()),
      b.multiply(layout.getOffset(), getBytes(getElementTypeOrSelf(memory))));
  for (auto [at, stride] : llvm::zip(position, getByteStrides(b, memory)))
    address = b.add(b.createOrFold<arith::MulIOp>(at, stride), address);
  return address;
}

Value threads::isMultiple(BlockBuilder &b, Value value, int64_t factor) {
  return b.equal(b.createOrFold<arith::AndIOp>(value, b.index(factor - 1)), 0);
}

Value threads::toPointer(BlockBuilder &b, Value address, Space space) {
  return LLVM::IntToPtrOp::create(
      b, b.getType<LLVM::LLVMPointerType>(static_cast<unsigned>(space)),
      b.convert(address, b.getI64Type()));
}

Footprint::Footprint(BlockBuilder &b, AccessOpInterface op, bool ignoresMask)
    : b(b), op(op), memory(cast<TypedValue<MemRefType>>(op.getMemory())),
      offsets(op.getOffsets()), dims(op.getSpannedDims()),
      extents(ignoresMask ? b.indices(op.getTileType().getShape())
                          : b.getDomain(op)) {
  b.cut(extents, op.getSizes(), op.getTileType().getShape());
}

Values Footprint::locate(ValueRange point) const {
  Values position = offsets;
  for (auto [dim, step] : llvm::zip_equal(dims, point))
    position[dim] = b.add(position[dim], step);
  return position;
}

Value Footprint::viewRun(ValueRange point, int64_t count) const {
  auto layout = memref::ExtractStridedMetadataOp::create(b, memory);
  Value offset = layout.getOffset();
  Values position = locate(point);
  for (auto [at, stride] : llvm::zip_equal(position, layout.getStrides()))
    offset = b.add(offset, b.createOrFold<arith::MulIOp>(at, stride));
  return memref::ReinterpretCastOp::create(
      b, layout.getBaseBuffer(), OpFoldResult(offset),
      ArrayRef<OpFoldResult>{b.getIndexAttr(count)},
      ArrayRef<OpFoldResult>{b.getIndexAttr(1)});
}

bool threads::hasDenseRows(AccessOpInterface op) {
  auto type = cast<MemRefType>(op.getMemory().getType());
  Ints dims = op.getSpannedDims();
  return !dims.empty() && dims.back() + 1 == type.getRank() &&
         type.isLastDimUnitStride() && isPackable(type.getElementType());
}

static VectorType getWordsType(Type element, int64_t count) {
  int64_t bits = 8 * getBytes(element) * count;
  int64_t width = std::min<int64_t>(bits, 32);
  return VectorType::get(bits / width,
                         IntegerType::get(element.getContext(), width));
}

/// An index has no bits to cast until it is an integer.
static Value toWords(BlockBuilder &b, Value run) {
  auto type = cast<VectorType>(run.getType());
  if (type.getElementType().isIndex())
    run = b.convert(run, type.clone(b.getI64Type()));
  return b.createOrFold<vector::BitCastOp>(
      getWordsType(type.getElementType(), type.getNumElements()), run);
}

/// Upstream's conversion of vector accesses knows only numbered memory spaces.
static Value withNumberedSpace(BlockBuilder &b, Value memory) {
  auto type = cast<MemRefType>(memory.getType());
  if (!gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type))
    return memory;
  type = MemRefType::Builder(type).setMemorySpace(
      b.getI64IntegerAttr(static_cast<int64_t>(Space::Shared)));
  return memref::MemorySpaceCastOp::create(b, type, memory);
}

Value threads::loadWords(BlockBuilder &b, Value memory, ValueRange position,
                         int64_t count) {
  Type element = getElementTypeOrSelf(memory);
  Value run = vector::LoadOp::create(b, VectorType::get(count, element),
                                     withNumberedSpace(b, memory), position,
                                     /*nontemporal=*/false,
                                     llvm::Align(count * getBytes(element)));
  // LLVM would split a load whose elements are all taken out one by one.
  return LLVM::FreezeOp::create(b, toWords(b, run));
}

Value threads::packWords(BlockBuilder &b, ValueRange elements) {
  Value run = vector::FromElementsOp::create(
      b, VectorType::get(elements.size(), elements[0].getType()), elements);
  // An idle element may be poison, which must not reach the rest of its word.
  if (int64_t bytes = getBytes(elements[0].getType()); bytes < 4)
    run = LLVM::FreezeOp::create(
        b, b.createOrFold<vector::BitCastOp>(
               VectorType::get(elements.size(), b.getIntegerType(8 * bytes)),
               run));
  return toWords(b, run);
}

Values threads::unpackWords(BlockBuilder &b, Value words, Type element) {
  auto type = cast<VectorType>(words.getType());
  type = VectorType::get(type.getNumElements() * type.getElementTypeBitWidth() /
                             (8 * getBytes(element)),
                         element);
  Value run = b.createOrFold<vector::BitCastOp>(
      element.isIndex() ? type.clone(b.getI64Type()) : type, words);
  return vector::ToElementsOp::create(b, b.convert(run, type)).getResults();
}

Values threads::loadRun(BlockBuilder &b, Value memory, ValueRange position,
                        int64_t count) {
  if (count == 1)
    return {memref::LoadOp::create(b, memory, position)};
  return unpackWords(b, loadWords(b, memory, position, count),
                     getElementTypeOrSelf(memory));
}

void threads::storeRun(BlockBuilder &b, ValueRange elements, Value memory,
                       ValueRange position) {
  if (elements.size() == 1) {
    memref::StoreOp::create(b, elements[0], memory, position);
    return;
  }
  Type element = elements[0].getType();
  Value run = vector::FromElementsOp::create(
      b, VectorType::get(elements.size(), element), elements);
  vector::StoreOp::create(b, run, withNumberedSpace(b, memory), position,
                          /*nontemporal=*/false,
                          llvm::Align(elements.size() * getBytes(element)));
}

Value Footprint::isAligned(int64_t bytes) const {
  Value aligned = b.integer(1, 1);
  Values strides = pick(getByteStrides(b, memory), dims);
  for (auto [stride, rows] :
       llvm::zip(llvm::drop_end(strides), op.getTileType().getShape()))
    if (rows > 1)
      aligned = b.both(isMultiple(b, stride, bytes), aligned);
  return b.both(aligned, isMultiple(b, getAddress(b, memory, offsets), bytes));
}

Value Footprint::getElseValue() const {
  Value given = cast<LoadOp>(op).getElseValue();
  return given ? given : b.zero(op.getTileType().getElementType());
}

Values Footprint::dispatch(const Layout &layout,
                           function_ref<Values(ValueRange, int64_t)> emit,
                           function_ref<Values()> shifted) const {
  if (cast<MaskableOpInterface>(*op).getExtraMask())
    return emit(extents, 1);
  auto byRuns = [&](int64_t width) {
    return b.splitEdge(op, extents, layout.shape,
                       [&](ValueRange limits) { return emit(limits, width); });
  };
  Type element = memory.getType().getElementType();
  int64_t bytes = getBytes(element);
  int64_t width =
      hasDenseRows(op) ? std::min(layout.run, kAccessBytes / bytes) : 1;
  if (width == 1)
    return byRuns(1);
  return b.choose(
      b.both(isAligned(width * bytes), isMultiple(b, extents.back(), width)),
      [&] { return byRuns(width); },
      [&] { return canShift(layout, element) ? shifted() : emit(extents, 1); });
}

Values Footprint::loadDirectly(const Layout &layout, ValueRange mask) const {
  Value otherwise = getElseValue();
  auto emit = [&](ValueRange limits, int64_t width) {
    Places places(b, layout);
    Values slots;
    for (size_t first = 0; first < places.size(); first += width) {
      Value wanted = places.isWithin(first, limits);
      Value run = viewRun(places.getPoint(first), width);
      slots.append(b.choose(
          mask.empty() ? wanted : b.both(wanted, mask[first]),
          [&] { return loadRun(b, run, b.index(0), width); },
          [&] { return Values(width, otherwise); }));
    }
    return slots;
  };
  return dispatch(layout, emit, [&] {
    Values slots = loadShifted(*this, layout);
    Places places(b, layout);
    if (cast<LoadOp>(op).getElseValue())
      for (auto [k, slot] : llvm::enumerate(slots))
        slot = b.select(places.isWithin(k, extents), slot, otherwise);
    return slots;
  });
}

Values Footprint::load(const Layout &layout, ValueRange mask) const {
  Values slots = loadDirectly(layout, mask);
  Strategy strategy = getStrategy(op, b.plan.options);
  if ((strategy != Strategy::Pad && strategy != Strategy::PadMask) ||
      cast<LoadOp>(op).getExtraMask())
    return slots;
  Type element = op.getTileType().getElementType();
  if (!b.hasRoomFor(b.getSharedBytes(b.getSharedType(layout.shape, element)))) {
    remark::missed(op.getLoc(), getRemarkOptions("Edge"))
        << remark::reason("'{0}' is not legal here: the tile does not fit "
                          "shared memory",
                          stringifyStrategy(strategy));
    return slots;
  }
  return b.splitEdge(
      op, extents, layout.shape, [&] { return slots; },
      [&] {
        b.beginExchange();
        Value padded = b.takeScratch(layout.shape, element);
        b.write(layout, slots, padded);
        b.barrier();
        return b.read(layout, padded);
      });
}

void Footprint::store(const Layout &layout, ValueRange slots,
                      ValueRange mask) const {
  auto emit = [&](ValueRange limits, int64_t width) {
    Places places(b, layout);
    for (size_t first = 0; first < places.size(); first += width) {
      Value run = viewRun(places.getPoint(first), width);
      b.when(b.both(b.both(places.isOwner(), places.isWithin(first, limits)),
                    mask[first]),
             [&] { storeRun(b, slots.slice(first, width), run, b.index(0)); });
    }
    return Values();
  };
  dispatch(layout, emit, [&] {
    storeShifted(*this, layout, slots);
    return Values();
  });
}

void threads::lower(BlockBuilder &b, LoadOp op) {
  Footprint footprint(b, op);
  Tile tile{footprint.load(b.getLayout(op), b.getMask(op)), footprint.extents};
  matchPattern(footprint.getElseValue(), m_Constant(&tile.fill));
  b.set(op, std::move(tile));
}

void threads::lower(BlockBuilder &b, StoreOp op) {
  Footprint(b, op).store(b.getLayout(op.getValue()), b.get(op.getValue()).slots,
                         b.getMask(op));
}

/// Calls `access` for each slot of a gather or scatter, with whether it is
/// active and its subscripts.
template <typename Op>
static Values
forEachElement(BlockBuilder &b, Op op, ValueRange extents,
               function_ref<Values(size_t, Value, Values)> access) {
  const Layout &layout = b.plan.getDomainLayout(op);
  Places places(b, layout);
  Values mask = b.getMask(op);
  SmallVector<Values> indices;
  for (OpOperand &index : op.getIndicesMutable())
    indices.push_back(b.spread(index));
  return b.splitEdge(op, extents, layout.shape, [&](ValueRange limits) {
    Values results;
    for (size_t slot : llvm::seq(places.size()))
      results.append(access(slot,
                            b.both(places.isWithin(slot, limits), mask[slot]),
                            llvm::map_to_vector(indices, [&](Values &index) {
                              return b.convert(index[slot], b.getIndexType());
                            })));
    return results;
  });
}

void threads::lower(BlockBuilder &b, GatherOp op) {
  Values extents = b.getDomain(op);
  Value otherwise = op.getElseValue() ? op.getElseValue()
                                      : b.zero(op.getType().getElementType());
  Values slots = forEachElement(
      b, op, extents, [&](size_t, Value active, Values position) {
        return b.choose(
            active,
            [&] {
              return Values{
                  memref::LoadOp::create(b, op.getSource(), position)};
            },
            [&] { return Values{otherwise}; });
      });
  b.set(op, {slots, extents});
}

void threads::lower(BlockBuilder &b, ScatterOp op) {
  Tile value = b.get(op.getValue());
  Value isOwner = Places(b, b.getLayout(op.getValue())).isOwner();
  forEachElement(
      b, op, b.getDomain(op), [&](size_t slot, Value active, Values position) {
        b.when(b.both(isOwner, active), [&] {
          memref::StoreOp::create(b, value.slots[slot], op.getDest(), position);
        });
        return Values();
      });
}

static LLVM::AtomicBinOp getAtomicBinOp(arith::AtomicRMWKind kind) {
  using Kind = arith::AtomicRMWKind;
  using Op = LLVM::AtomicBinOp;
  const DenseMap<Kind, Op> ops{
      {Kind::addf, Op::fadd},         {Kind::addi, Op::add},
      {Kind::andi, Op::_and},         {Kind::ori, Op::_or},
      {Kind::xori, Op::_xor},         {Kind::assign, Op::xchg},
      {Kind::maxs, Op::max},          {Kind::mins, Op::min},
      {Kind::maxu, Op::umax},         {Kind::minu, Op::umin},
      {Kind::maxnumf, Op::fmax},      {Kind::minnumf, Op::fmin},
      {Kind::maximumf, Op::fmaximum}, {Kind::minimumf, Op::fminimum}};
  return ops.at(kind);
}

static Space getSpace(Value memory) {
  auto type = cast<MemRefType>(memory.getType());
  return gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type) ||
                 type.getMemorySpace() ==
                     Builder(type.getContext())
                         .getI64IntegerAttr(static_cast<int64_t>(Space::Shared))
             ? Space::Shared
             : Space::Generic;
}

/// `memref.atomic_rmw` would also order all other accesses, across the system.
void threads::lower(BlockBuilder &b, AtomicScatterOp op) {
  const Layout &layout = b.getLayout(op);
  Tile value = b.get(op.getValue());
  Values extents = b.getDomain(op);
  Value isOwner = Places(b, layout).isOwner();
  Value zero = b.zero(op.getType().getElementType());
  Values olds = forEachElement(
      b, op, extents, [&](size_t slot, Value active, Values position) {
        auto update = [&] {
          Value address = getAddress(b, op.getDest(), position);
          return Values{LLVM::AtomicRMWOp::create(
              b, getAtomicBinOp(op.getKind()),
              toPointer(b, address, getSpace(op.getDest())), value.slots[slot],
              LLVM::AtomicOrdering::monotonic, op.getLocked() ? "" : "device")};
        };
        return b.choose(b.both(isOwner, active), update,
                        [&] { return Values{zero}; });
      });
  // Only one of the threads that hold an element has seen its old value.
  if (!op->use_empty() && !matchPattern(isOwner, m_One())) {
    b.beginExchange();
    Value array = b.takeScratch(layout.shape, zero.getType());
    b.write(layout, olds, array);
    b.barrier();
    olds = b.read(layout, array);
  }
  b.set(op, {olds, extents});
}
