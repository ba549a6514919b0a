// The loads and stores of a tile. Subscripts that move with the tile's loops
// one for one are a plain access; other linear ones go through a strided view;
// the rest are gathered.

#include "TileEmitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace mlir::mask;

SmallVector<unsigned> TileEmitter::getLoops(const Access &access) const {
  return llvm::filter_to_vector(schedule.tiled, [&](unsigned loop) {
    return statement.varies(access, loop);
  });
}

/// Whether a strided view can stand for an access with linear subscripts.
/// Another back end gets none that runs backwards: upstream's loads take an
/// address before the start of a view for impossible.
static bool canView(const TileEmitter &emitter, const Access &access) {
  auto runsBackwards = [&](Value index) {
    return llvm::any_of(emitter.schedule.tiled, [&](unsigned loop) {
      return emitter.statement.getCoefficient(index, loop).value_or(0) < 0;
    });
  };
  return isa<MemRefType>(access.memory.getType()) &&
         !(emitter.schedule.isPlain &&
           llvm::any_of(access.indices, runsBackwards));
}

void TileEmitter::hoistLoads() {
  for (auto &[value, access] : statement.loads) {
    auto isSettled = [&, &each = access](unsigned loop) {
      return isOpen(loop) || !statement.varies(each, loop);
    };
    if (!access.isOperand || parts.contains(value) ||
        !llvm::all_of(llvm::seq(statement.getNumLoops()), isSettled))
      continue;
    if (isUniform(value))
      getScalar(value);
    else if (llvm::all_of(access.indices,
                          [&](Value index) { return isLinear(index); }) &&
             canView(*this, access))
      bind(value, load(access));
  }
}

static Value dot(ImplicitLocOpBuilder &b, Value sum, ValueRange indices,
                 ValueRange strides) {
  for (auto [index, stride] : llvm::zip(indices, strides))
    sum = b.createOrFold<arith::AddIOp>(
        b.createOrFold<arith::MulIOp>(index, stride), sum);
  return sum;
}

TileEmitter::Slice TileEmitter::makeView(const Access &access,
                                         ArrayRef<unsigned> loops,
                                         const Slice &origin) {
  auto layout = memref::ExtractStridedMetadataOp::create(b, origin.memory);
  SmallVector<Value> strides = getValueOrCreateConstantIndexOp(
      b, b.getLoc(), layout.getConstifiedMixedStrides());
  auto locate = [&](Value start, ValueRange indices) {
    return getAsOpFoldResult(dot(b, start, indices, strides));
  };
  Value zero = arith::ConstantIndexOp::create(b, 0);

  // A loop with contiguous elements goes last, where the lanes are.
  Slice slice{nullptr, SmallVector<Value>(loops.size(), zero),
              to_vector(llvm::seq<int64_t>(loops.size())), to_vector(loops)};
  auto goesLast = [&](unsigned loop) {
    Coefficient own = statement.getStride(access, loop);
    Coefficient last = statement.getStride(access, slice.loops.back());
    // So do the channels of pixels that are read backwards.
    return last ? own == -1 && *last == statement.limits[loop] &&
                      *last <= kMostInterleaved
                : own == 1;
  };
  for (unsigned &loop : slice.loops)
    if (goesLast(loop) && !schedule.isScaled(slice.loops.back()))
      std::swap(loop, slice.loops.back());
  SmallVector<OpFoldResult> steps;
  for (unsigned loop : slice.loops)
    steps.push_back(locate(
        zero, llvm::map_to_vector(access.indices, [&](Value index) -> Value {
          return arith::ConstantIndexOp::create(
              b, statement.getCoefficient(index, loop).value_or(0));
        })));
  SmallVector<Value> first = origin.offsets;
  SmallVector<Value> sizes = getSizes(slice.loops);
  // A view of the whole row, in which only the tile moves, allows `overlap`.
  if (unsigned lane = schedule.getLaneLoop();
      !block && !access.guard && !schedule.isPlain &&
      !statement.hasReduction() && loops == ArrayRef(lane) &&
      access.isOperand) {
    TileEmitter atStart(b, statement, schedule);
    for (unsigned loop : llvm::seq(statement.getNumLoops()))
      if (isOpen(loop))
        atStart.enter(loop,
                      loop == lane ? Position{zero, nullptr} : positions[loop]);
    for (auto [offset, index] : llvm::zip(first, access.indices))
      offset = atStart.getScalar(index);
    slice.offsets[0] = positions[lane].index;
    sizes[0] = b.createOrFold<arith::AddIOp>(sizes[0], slice.offsets[0]);
  }
  slice.memory = memref::ReinterpretCastOp::create(
      b, layout.getBaseBuffer(), locate(layout.getOffset(), first),
      getAsOpFoldResult(sizes), steps);
  return slice;
}

/// A tensor has no view with any strides. But a slice will do if each loop
/// moves forward along a dimension of its own.
std::optional<TileEmitter::Slice>
TileEmitter::makeStridedSlice(const Access &access, ArrayRef<unsigned> loops,
                              Slice slice) {
  if (slice.loops.size() != loops.size() ||
      llvm::adjacent_find(slice.dims) != slice.dims.end() ||
      !std::is_permutation(loops.begin(), loops.end(), slice.loops.begin()))
    return std::nullopt;
  SmallVector<OpFoldResult> sizes(slice.offsets.size(), b.getIndexAttr(1)),
      strides = sizes;
  for (auto [dim, loop] : llvm::zip_equal(slice.dims, slice.loops)) {
    int64_t stride = *statement.getCoefficient(access.indices[dim], loop);
    if (stride < 1)
      return std::nullopt;
    strides[dim] = b.getIndexAttr(stride);
    sizes[dim] = arith::MinSIOp::create(
                     b, positions[loop].left,
                     arith::ConstantIndexOp::create(b, schedule.steps[loop]))
                     .getResult();
  }
  SmallVector<OpFoldResult> offsets(slice.offsets.begin(), slice.offsets.end());
  slice.memory =
      tensor::ExtractSliceOp::create(b, slice.memory, offsets, sizes, strides);
  slice.offsets.assign(offsets.size(), arith::ConstantIndexOp::create(b, 0));
  return slice;
}

std::optional<TileEmitter::Slice>
TileEmitter::findSlice(const Access &access, ArrayRef<unsigned> loops) {
  // Tiles begin at multiples of their step, so each may lie in one panel.
  bool isInPanel = access.panelLoop && schedule.alignment == 0 &&
                   llvm::is_contained(loops, *access.panelLoop) &&
                   access.panelWidth % schedule.steps[*access.panelLoop] == 0;
  auto followsPanel = [&](Value index) {
    return isInPanel && statement.varies(index, *access.panelLoop);
  };
  if (!llvm::all_of(access.indices, [&](Value index) {
        return isLinear(index) || followsPanel(index);
      }))
    return std::nullopt;
  Value scratch = block ? block->scratch.lookup(access.memory) : Value();
  Slice slice{scratch ? scratch : access.memory, {}, {}, {}};
  bool isPlain = true;
  for (auto [dim, index] : llvm::enumerate(access.indices)) {
    std::optional<unsigned> own = statement.getLoop(index);
    bool isInner = followsPanel(index) && dim + 1 == access.indices.size();
    bool isZero = isInner
                      ? access.panelWidth == schedule.steps[*access.panelLoop]
                      : scratch && own && *own < block->sharedLoops;
    slice.offsets.push_back(isZero ? arith::ConstantIndexOp::create(b, 0)
                                   : getScalar(index));
    for (unsigned loop : loops) {
      if (!statement.varies(index, loop) || (followsPanel(index) && !isInner))
        continue;
      isPlain &= (isInner || statement.getCoefficient(index, loop) == 1) &&
                 !llvm::is_contained(slice.loops, loop) &&
                 !llvm::is_contained(slice.dims, dim);
      slice.dims.push_back(static_cast<int64_t>(dim));
      slice.loops.push_back(loop);
    }
  }
  // No shuffle can bring scalable lanes last.
  if (!loops.empty() && schedule.isScaled(loops.back()))
    isPlain &= !slice.loops.empty() && slice.loops.back() == loops.back();
  if (isPlain && slice.loops.size() == loops.size())
    return slice;
  if (isInPanel)
    return std::nullopt;
  if (canView(*this, access))
    return makeView(access, loops, slice);
  if (access.guard || isa<MemRefType>(access.memory.getType()))
    return std::nullopt;
  return makeStridedSlice(access, loops, slice);
}

Value TileEmitter::findAlignedIndex(unsigned loop) const {
  // A store across two cache lines costs more than a load, and what changes in
  // the most loops comes from furthest away.
  const Access *best = nullptr;
  int64_t most = 0;
  auto consider = [&](const Access &access, int64_t weight) {
    weight +=
        llvm::count_if(llvm::seq(statement.getNumLoops()), [&](unsigned each) {
          return statement.varies(access, each);
        });
    if (weight > most && statement.getStride(access, loop) == 1 &&
        !access.guard && isa<MemRefType>(access.memory.getType()) &&
        llvm::all_of(access.indices,
                     [&](Value index) { return isLinear(index); })) {
      most = weight;
      best = &access;
    }
  };
  for (const Output &output : statement.outputs)
    consider(output, 1);
  for (const auto &load : statement.loads)
    if (load.second.isOperand)
      consider(load.second, 0);
  if (!best)
    return nullptr;

  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  TileEmitter atStart = *this;
  atStart.enter(loop, {index(0), nullptr});
  Slice slice = *atStart.findSlice(*best, {});
  auto layout = memref::ExtractStridedMetadataOp::create(b, slice.memory);
  int64_t bytes = DataLayout().getTypeSize(getElementTypeOrSelf(slice.memory));
  Value position = arith::DivUIOp::create(
      b, memref::ExtractAlignedPointerAsIndexOp::create(b, slice.memory),
      index(bytes));
  position = dot(b, arith::AddIOp::create(b, position, layout.getOffset()),
                 slice.offsets, layout.getStrides());
  return arith::AndIOp::create(b, arith::SubIOp::create(b, index(0), position),
                               index(schedule.alignment - 1));
}

Value TileEmitter::reorder(Value tile, ArrayRef<unsigned> from,
                           ArrayRef<unsigned> to) {
  if (from == to)
    return tile;
  return TransposeOp::create(
      b, tile, llvm::map_to_vector(to, [&](unsigned loop) -> int64_t {
        return llvm::find(from, loop) - from.begin();
      }));
}

Value TileEmitter::loadScalar(const Access &access) {
  Slice slice = *findSlice(access, {});
  auto read = [&]() -> Value {
    if (isa<MemRefType>(slice.memory.getType()))
      return memref::LoadOp::create(b, slice.memory, slice.offsets);
    return tensor::ExtractOp::create(b, slice.memory, slice.offsets);
  };
  if (!access.guard)
    return read();
  Type type = getElementTypeOrSelf(access.memory);
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(type));
  auto branch = scf::IfOp::create(b, type, getScalar(access.guard),
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(b, read());
  b.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(b, zero);
  return branch.getResult(0);
}

Part TileEmitter::gather(const Access &access) {
  SmallVector<Value> indices;
  for (Value index : access.indices) {
    // A narrow index keeps the gather narrow.
    auto widened = index.getDefiningOp<arith::IndexCastOp>();
    indices.push_back(isUniform(index) && index != access.indices.back()
                          ? getScalar(index)
                          : getTile(widened ? widened.getIn() : index));
  }
  Value guard = access.guard ? getTile(access.guard) : Value();
  auto op = GatherOp::create(
      b, getType(schedule.tiled, getElementTypeOrSelf(access.memory)),
      access.memory, indices);
  if (guard)
    op.setExtraMask(guard);
  return {op, schedule.tiled};
}

Part TileEmitter::load(const Access &access) {
  if (block)
    if (Part part = block->held.lookup(access.memory).part; part.value)
      return part;
  SmallVector<unsigned> loops =
      access.guard ? schedule.tiled : getLoops(access);
  if (loops.empty())
    return {loadScalar(access), {}};
  std::optional<Slice> slice = findSlice(access, loops);
  if (!slice)
    return gather(access);

  Value guard = access.guard
                    ? reorder(getTile(access.guard), loops, slice->loops)
                    : Value();
  auto op = LoadOp::create(
      b, getType(slice->loops, getElementTypeOrSelf(access.memory)),
      slice->memory, slice->offsets, getSizes(slice->loops), slice->dims,
      /*inBounds=*/true);
  if (guard)
    op.setExtraMask(guard);
  return {reorder(op, slice->loops, loops), loops};
}

Value TileEmitter::store(const Access &access, const Part &part) {
  if (block && block->held.count(access.memory)) {
    TileEmitter direct = *this;
    direct.block = nullptr;
    block->held[access.memory] = {
        part, [=]() mutable { direct.store(access, part); }};
    return nullptr;
  }
  // An output's subscripts are plain, so it has a slice.
  Slice slice = *findSlice(access, part.loops);
  bool isTensor = isa<TensorType>(slice.memory.getType());
  Operation *op = nullptr;
  if (!part.loops.empty())
    op = StoreOp::create(b, reorder(part.value, part.loops, slice.loops),
                         slice.memory, slice.offsets, getSizes(slice.loops),
                         slice.dims, /*inBounds=*/true);
  else if (isTensor)
    op = tensor::InsertOp::create(b, part.value, slice.memory, slice.offsets);
  else
    op = memref::StoreOp::create(b, part.value, slice.memory, slice.offsets);
  return isTensor ? op->getResult(0) : Value();
}
