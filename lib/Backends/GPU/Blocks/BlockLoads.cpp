#include "BlockLoads.h"
#include "Lowerings.h"

#include "Analysis/Aliasing.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

BlockLoads::BlockLoads(BlockBuilder &b) : b(b) {
  // Null stands for any memory.
  SetVector<Value> written;
  auto noteWrites = [&](Operation *op) {
    SmallVector<MemoryEffects::EffectInstance> effects;
    if (auto described = dyn_cast<MemoryEffectOpInterface>(op);
        described && !isa<gpu::BarrierOp>(op))
      described.getEffects(effects);
    for (const MemoryEffects::EffectInstance &effect : effects)
      if (isa<MemoryEffects::Write>(effect.getEffect()))
        written.insert(written.size() < kMostPending ? effect.getValue()
                                                     : Value());
  };
  b.plan.launch.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<scf::IfOp>(op) && !op->hasAttr(kIndependentAttr))
      op->walk(noteWrites);
    if (auto load = dyn_cast<LoadOp>(op);
        load && llvm::any_of(written, [&](Value memory) {
          return !memory || mayAlias(memory, load.getMemory());
        }))
      followWrites.insert(op);
  });
}

static bool isFactor(LoadOp load) {
  return llvm::any_of(load->getUses(), [](OpOperand &use) {
    return isa<ContractOp>(use.getOwner()) && use.getOperandNumber() < 2;
  });
}

/// Whether `user` is a contraction that may have the image of `load` to itself,
/// and clear the depths that it does not take.
static bool isSoleFactor(LoadOp load, Operation *user) {
  return load->hasOneUse() && isFactor(load) &&
         load->getBlock() == user->getBlock();
}

StringRef BlockLoads::whyNotBlockLoad(LoadOp load) {
  Value memory = load.getMemory();
  while (b.plan.launch.getBody().isAncestor(memory.getParentRegion())) {
    auto view = memory.getDefiningOp<ViewLikeOpInterface>();
    if (!view)
      return "its memory is not known to be global";
    if (load.getExtraMask() && isa<memref::ReinterpretCastOp>(view))
      return "only its mask keeps it inside its memory";
    memory = view.getViewSource();
  }
  TileType type = load.getType();
  if (!hasDenseRows(load))
    return "its rows are not contiguous";
  int64_t bytes = getBytes(type.getElementType());
  if (type.getShape().back() * bytes % kAccessBytes != 0)
    return "its rows are no multiple of 16 bytes";
  Ints strides = pick(
      cast<MemRefType>(load.getMemory().getType()).getStridesAndOffset().first,
      load.getSpannedDims());
  for (auto [stride, rows] :
       llvm::zip(llvm::drop_end(strides), type.getShape()))
    if (rows > 1 && ShapedType::isStatic(stride) && stride * bytes % 4 != 0)
      return "a stride is no multiple of 4 bytes";
  return {};
}

static void explain(LoadOp load, StringRef whyNot) {
  remark::missed(load.getLoc(), getRemarkOptions("Access"))
      << remark::reason("the load takes pointers: {0}", whyNot);
}

/// The ops of `loop` that compute the box of `load`, and then `load`, if they
/// depend on the iteration only through its index.
static SmallVector<Operation *> findSlice(scf::ForOp loop, LoadOp load) {
  llvm::SetVector<Operation *> slice;
  slice.insert(load);
  for (size_t k = 0; k < slice.size(); ++k)
    for (Value operand : slice[k]->getOperands()) {
      if (operand == loop.getInductionVar() ||
          (k == 0 && !isa<IndexType, MemRefType>(operand.getType())) ||
          loop.isDefinedOutsideOfLoop(operand))
        continue;
      Operation *op = operand.getDefiningOp();
      if (!op || op->getNumRegions() > 0 || !isMemoryEffectFree(op) ||
          isa<MaskDialect>(op->getDialect()))
        return {};
      slice.insert(op);
    }
  SmallVector<Operation *> ops = slice.takeVector();
  llvm::sort(ops, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  return ops;
}

/// A bound on the scratch memory that any op still to be lowered will take, if
/// `loads` are copied ahead.
static int64_t boundScratch(gpu::LaunchOp launch, ArrayRef<LoadOp> loads) {
  int64_t most = 0;
  launch.walk([&](Operation *op) {
    if (!isa_and_present<MaskDialect>(op->getDialect()) ||
        isa<MapOp, PadOp, NarrowOp, ValidDimOp>(op))
      return;
    ValueRange moved = op->getOperands();
    if (isa<ContractOp>(op))
      moved = moved.take_front(2);
    else if (isa<StoreOp>(op))
      moved = moved.drop_front();
    int64_t bytes = 0;
    for (Value value : moved) {
      auto type = dyn_cast<TileType>(value.getType());
      auto load = value.getDefiningOp<LoadOp>();
      // Twice the size leaves room for padding, and for the results of a scan.
      if (type && type.getRank() > 0 &&
          !(llvm::is_contained(loads, load) && isSoleFactor(load, op)))
        bytes += Image(type).getBytes() * (isa<ContractOp>(op) ? 1 : 2);
    }
    most = std::max(most, bytes);
  });
  return most;
}

/// Each image starts where any swizzle may.
static int64_t getStageBytes(ArrayRef<LoadOp> loads) {
  int64_t bytes = 0;
  for (LoadOp load : loads)
    bytes += static_cast<int64_t>(
        llvm::alignTo(Image(load.getType()).getBytes(), kSwizzleAlignment));
  return bytes;
}

BlockLoads::Room *BlockLoads::findFreeRoom(scf::ForOp loop, int64_t bytes) {
  Room *found = llvm::find_if(rooms, [&](Room &room) {
    return room.bytes >= bytes && !room.loop->isAncestor(loop);
  });
  return found == rooms.end() ? nullptr : found;
}

/// The loads of `loop` to copy ahead, and the `room` for their stages.
SmallVector<LoadOp> BlockLoads::chooseLoads(scf::ForOp loop, Room *&room) {
  bool isExplained = b.plan.options.access == AccessMode::Auto;
  SmallVector<LoadOp> loads;
  for (LoadOp load : llvm::make_filter_range(loop.getOps<LoadOp>(), isFactor)) {
    StringRef whyNot = whyNotBlockLoad(load);
    // A barrier in the loop counts as a write, so no earlier store is pending.
    if (whyNot.empty() && mayWrite(loop, load.getMemory()))
      whyNot = "its loop may write what it reads";
    if (whyNot.empty() &&
        (loop.getUnsignedCmp() || !loop.getInductionVar().getType().isIndex() ||
         findSlice(loop, load).empty()))
      whyNot = "its place is not known before its iteration";
    if (whyNot.empty())
      loads.push_back(load);
    else if (isExplained)
      explain(load, whyNot);
  }
  while (!loads.empty()) {
    int64_t bytes = getStageBytes(loads);
    room = findFreeRoom(loop, 2 * bytes);
    if (room)
      break;
    int64_t budget = b.plan.options.chip.bufferedBytes;
    for (const Room &taken : rooms)
      budget -= taken.bytes;
    int64_t left = b.getRoom(boundScratch(b.plan.launch, loads));
    // One stage takes no more than the way through registers would.
    int64_t stages =
        std::clamp<int64_t>(std::min(budget, left) / bytes, 1, kMostStages);
    room = stages == 1 ? findFreeRoom(loop, bytes) : nullptr;
    if (!room && bytes <= left)
      room = &rooms.emplace_back(Room{
          loop, b.reserve(stages * bytes, kSwizzleAlignment), stages * bytes});
    if (room)
      break;
    if (isExplained)
      explain(loads.back(), "the tile does not fit shared memory");
    loads.pop_back();
  }
  return loads;
}

namespace {
/// A load that is copied ahead.
struct Stream {
  Image getImage(BlockBuilder &b, Value stage) const {
    Image image = first;
    image.start =
        b.add(b.multiply(b.convert(stage, b.getIndexType()), first.getBytes()),
              first.start);
    return image;
  }

  /// Starts the load of the iteration `index`.
  void start(BlockBuilder &b, scf::ForOp loop, Value index, Value stage) {
    IRMapping mapping;
    mapping.map(loop.getInductionVar(), index);
    Operation *load = nullptr;
    for (Operation *op : slice)
      load = b.clone(*op, mapping);
    copy.start(Footprint(b, cast<LoadOp>(load), /*ignoresMask=*/true),
               getImage(b, stage), stage);
    load->erase();
  }

  SmallVector<Operation *> slice;
  Image first;
  BoxCopy copy;
};
} // namespace

void BlockLoads::copyAhead(scf::ForOp loop) {
  if (b.plan.options.access == AccessMode::Pointer)
    return;
  Room *room = nullptr;
  SmallVector<LoadOp> loads = chooseLoads(loop, room);
  if (loads.empty())
    return;
  room->loop = loop;
  int64_t stages = std::min(room->bytes / getStageBytes(loads), kMostStages);
  SmallVector<Stream, 2> streams;
  Value start = room->start;
  for (LoadOp load : loads) {
    Image first(load.getType());
    first.start = start;
    start = b.add(start, b.index(stages * getStageBytes(load)));
    streams.push_back({findSlice(loop, load),
                       first,
                       {b, load, first, stages, !followWrites.contains(load)}});
  }

  // Every iteration commits a group, so that a count of groups names one.
  auto startAll = [&](Value from, Value ahead, Value stage) {
    Value index =
        b.add(from, b.createOrFold<arith::MulIOp>(loop.getStep(), ahead));
    b.when(b.less(index, loop.getUpperBound()), [&] {
      for (Stream &stream : streams)
        stream.start(b, loop, index, stage);
    });
    commitCopies(b);
  };
  Value counter = b.makeCounter();
  Value last = b.integer(stages - 1, 32);
  LLVM::StoreOp::create(b, last, counter);
  b.publish();
  b.forEach(b.index(stages - 1), {}, [&](ValueRange trip, ValueRange) {
    startAll(loop.getLowerBound(), trip[0], b.convert(trip[0], b.getI32Type()));
    return Values();
  });

  // One barrier shows this iteration's images, and frees those of the last.
  b.setInsertionPointToStart(loop.getBody());
  Value freed = LLVM::LoadOp::create(b, b.getI32Type(), counter);
  Value stage = b.select(b.less(freed, last), b.add(freed, b.integer(1, 32)),
                         b.integer(0, 32));
  LLVM::StoreOp::create(b, stage, counter);
  auto wait = [&] {
    waitForCopies(b, std::max<int64_t>(stages - 2, 0));
    b.publish();
  };
  wait();
  startAll(loop.getInductionVar(), b.index(stages - 1), freed);
  if (stages == 1)
    wait();
  for (Stream &stream : streams)
    arrivals.emplace(stream.slice.back(),
                     Arrival{stream.copy, stream.getImage(b, stage), stage});
}

bool BlockLoads::lower(LoadOp load) {
  if (auto found = arrivals.extract(load)) {
    auto &[copy, image, stage] = found.mapped();
    Tile tile = copy.finish(load, image, stage, b.getMask(load));
    if (llvm::none_of(load->getUsers(), [&](Operation *user) {
          return isSoleFactor(load, user);
        }))
      tile.image.reset();
    b.set(load, std::move(tile));
    return true;
  }
  // Unless threads share the elements, the way through shared memory is longer.
  if (b.plan.options.access != AccessMode::Block)
    return false;
  StringRef whyNot = whyNotBlockLoad(load);
  if (whyNot.empty() && !b.hasRoomFor(Image(load.getType()).getBytes()))
    whyNot = "the tile does not fit shared memory";
  if (!whyNot.empty()) {
    explain(load, whyNot);
    return false;
  }

  Values mask = b.getMask(load);
  Value stage = b.integer(0, 32);
  b.beginExchange();
  Image image = b.takeScratch(Image(load.getType()));
  BoxCopy copy(b, load, image, /*stages=*/1, !followWrites.contains(load));
  copy.start(Footprint(b, load), image, stage);
  commitCopies(b);
  waitForCopies(b, 0);
  b.barrier();
  Tile tile = copy.finish(load, image, stage, mask);
  // The next exchange takes its memory.
  tile.image.reset();
  b.set(load, std::move(tile));
  return true;
}
