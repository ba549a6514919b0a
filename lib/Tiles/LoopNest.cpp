// Emits a nest as loops that apply the same ops to pieces of the tiles.
//
// Every piece is cut to what is left of the nest, so the ops see the valid
// elements that they would have seen in the whole tile, and no others. Only the
// last reduced dimension is cut into pieces longer than one, which keeps the
// row-major order.

#include "Nest.h"

#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

static SmallVector<int64_t> choosePiece(const Nest &nest, int64_t lanes) {
  SmallVector<int64_t> shape(nest.capacity.size(), 1);
  int64_t vectors = kVectorsInPiece;
  bool hasReduced = false;
  for (int64_t loop : llvm::reverse(llvm::seq<int64_t>(shape.size()))) {
    if (!hasReduced || !nest.isReduction(loop))
      shape[loop] = std::min(nest.capacity[loop], vectors * lanes);
    hasReduced |= nest.isReduction(loop);
    vectors /= llvm::divideCeilSigned(shape[loop], lanes);
    lanes = 1;
  }
  return shape;
}

namespace {

class LoopEmitter {
public:
  LoopEmitter(MemoryBuilder &b, const Nest &nest, int64_t lanes,
              const DenseMap<Value, Indices> &extents)
      : b(b), nest(nest), extents(extents), shape(choosePiece(nest, lanes)),
        positions(shape.size()), remaining(shape.size()) {
    for (auto [first, size] : llvm::zip(nest.origin, nest.sizes))
      ends.push_back(b.createOrFold<arith::AddIOp>(size, first));
  }

  void run() {
    Dims parallel;
    Dims reduced;
    for (int64_t loop : llvm::seq<int64_t>(shape.size()))
      (nest.isReduction(loop) ? reduced : parallel).push_back(loop);
    emitLoops(parallel, {}, [&](ValueRange) -> scf::ValueVector {
      if (nest.isCopy)
        emitCopy();
      else if (nest.outputs.empty())
        clonePiece(nest.op, getIdentityDims(shape.size()), remaining);
      else
        emitAccumulation(reduced);
      return {};
    });
  }

private:
  scf::ValueVector emitLoops(const Dims &loops, ValueRange carried,
                             function_ref<scf::ValueVector(ValueRange)> body) {
    auto enter = [&](OpBuilder &, Location, ValueRange counters,
                     ValueRange arguments) {
      for (auto [loop, counter] : llvm::zip(loops, counters)) {
        positions[loop] = counter;
        remaining[loop] = b.sub(ends[loop], counter);
      }
      return body(arguments);
    };
    scf::LoopNest built = scf::buildLoopNest(
        b, b.getLoc(), pick(nest.origin, loops), pick(ends, loops),
        b.indices(pick(shape, loops)), carried, enter);
    if (Attribute strategy = nest.op->getAttr(kStrategyAttr))
      for (scf::ForOp loop : built.loops)
        loop->setAttr(kStrategyAttr, strategy);
    return built.results;
  }

  void emitCopy() {
    SmallVector<Value> pieces;
    for (const LoopOperand &input : nest.inputs)
      pieces.push_back(getPiece(input.value, input.loops, remaining));
    for (auto [piece, output] : llvm::zip(pieces, nest.outputs)) {
      StoreOp store = write(piece, output);
      if (pieces.size() > nest.outputs.size())
        store.setExtraMask(pieces.back(), nest.inputs.back().loops);
    }
  }

  void emitAccumulation(const Dims &reduced) {
    size_t count = getInits(nest.op).size();
    ArrayRef<LoopOperand> totals = ArrayRef(nest.outputs).take_back(count);
    SmallVector<Value> inits;
    for (const LoopOperand &total : totals)
      inits.push_back(
          total.loops.empty()
              ? memref::LoadOp::create(b, total.value, ValueRange())
              : read(total.value, getOffsets(total), total.loops, remaining));

    auto step = [&](ValueRange carried) -> scf::ValueVector {
      Operation *piece =
          clonePiece(nest.op, getIdentityDims(shape.size()), remaining);
      for (auto [init, value] : llvm::zip(getInits(piece), carried))
        init.set(value);
      for (auto [scanned, output] :
           llvm::zip(piece->getResults().drop_back(count), nest.outputs))
        write(scanned, output);
      return llvm::to_vector_of<Value>(piece->getResults().take_back(count));
    };
    for (auto [value, total] :
         llvm::zip(emitLoops(reduced, inits, step), totals)) {
      if (total.loops.empty())
        memref::StoreOp::create(b, value, total.value, ValueRange());
      else
        write(value, total);
    }
  }

  Indices getOffsets(const LoopOperand &output) {
    return llvm::map_to_vector(output.loops, [&](int64_t loop) {
      return b.sub(positions[loop], nest.origin[loop]);
    });
  }

  StoreOp write(Value piece, const LoopOperand &output) {
    return StoreOp::create(b, piece, output.value, getOffsets(output),
                           pick(remaining, output.loops), ArrayRef<int64_t>(),
                           /*inBounds=*/true);
  }

  Value read(Value memref, ValueRange offsets, const Dims &loops,
             const Indices &limits) {
    auto type =
        TileType::get(pick(shape, loops), getElementTypeOf(memref.getType()));
    return LoadOp::create(b, type, memref, offsets, pick(limits, loops),
                          ArrayRef<int64_t>(), /*inBounds=*/true);
  }

  /// Applies `op`, whose domain runs along `loops`, to pieces of its inputs.
  Operation *clonePiece(Operation *op, const Dims &loops,
                        const Indices &limits) {
    SmallVector<Value> operands(op->getOperands());
    for (OpOperand *input : getTileInputs(op))
      operands[input->getOperandNumber()] =
          getPiece(input->get(), pick(loops, getDomainDims(*input)), limits);
    Operation *piece = b.clone(*op);
    piece->setOperands(operands);
    for (auto [result, part] : llvm::zip(op->getResults(), piece->getResults()))
      if (auto type = dyn_cast<TileType>(result.getType()))
        part.setType(
            TileType::get(pick(shape, pick(loops, getResultDims(result))),
                          type.getElementType()));
    return piece;
  }

  /// The piece of `tile` at the current positions, cut to `limits`.
  Value getPiece(Value tile, const Dims &loops, const Indices &limits) {
    if (Value memref = nest.leaves.lookup(tile))
      return read(memref, pick(positions, loops), loops, limits);
    if (Value known = computed.lookupOrNull(tile))
      return known;
    Operation *op = tile.getDefiningOp();
    if (auto narrow = dyn_cast<NarrowOp>(op))
      return getPiece(narrow.getSource(), loops, limits);

    Indices inner = limits;
    if (auto pad = dyn_cast<PadOp>(op))
      for (auto [loop, extent] : llvm::zip(loops, extents.at(pad.getSource())))
        inner[loop] = b.min(limits[loop], b.sub(extent, positions[loop]));
    Operation *piece = clonePiece(op, loops, inner);
    if (isa<MapOp, GatherOp>(op)) {
      computed.map(op->getResults(), piece->getResults());
      return computed.lookup(tile);
    }
    Value result = piece->getResult(0);
    if (auto iota = dyn_cast<IotaOp>(op))
      result = shift(result, positions[loops[iota.getDimension()]]);
    result = NarrowOp::create(b, result, pick(limits, loops));
    if (isa<PadOp>(op))
      computed.map(tile, result);
    return result;
  }

  Value shift(Value iota, Value position) {
    Type type = getElementTypeOf(iota.getType());
    Value first =
        getValueOrCreateCastToIndexLike(b, b.getLoc(), type, position);
    auto add = [&](OpBuilder &inner, Location loc, ValueRange lanes) {
      // No position in a capacity wraps in 32 bits.
      bool isWide = type.isIndex() || type.getIntOrFloatBitWidth() >= 32;
      Value sum =
          arith::AddIOp::create(inner, loc, lanes.front(), first,
                                isWide ? arith::IntegerOverflowFlags::nsw
                                       : arith::IntegerOverflowFlags::none);
      YieldOp::create(inner, loc, sum);
    };
    return MapOp::create(b, TypeRange(type), ValueRange(iota), add)
        .getResult(0);
  }

  MemoryBuilder &b;
  const Nest &nest;
  const DenseMap<Value, Indices> &extents;
  /// For each loop: the capacity of a piece, where the loop is, where it ends,
  /// and the distance between those two.
  SmallVector<int64_t> shape;
  Indices positions;
  Indices ends;
  Indices remaining;
  /// The pieces of the ops that a nest reads in one way only.
  IRMapping computed;
};

} // namespace

void tiles::emitAsLoops(MemoryBuilder &b, const Nest &nest, int64_t lanes,
                        const DenseMap<Value, Indices> &extents) {
  LoopEmitter(b, nest, lanes, extents).run();
}
