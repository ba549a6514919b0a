// With many rows, a panel of the right operand, one tile wide, is computed once
// into padded scratch memory. There it is aligned, contiguous and of the
// accumulator's type, and its loads need no mask.
//
// With few rows, a copy would cost as much as the arithmetic. A large operand
// is then swept a few of its rows at a time, in the order of memory.

#include "Packing.h"

#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::mask;

/// The longest depth. It is the one that is cut to fit a panel.
static unsigned getCutDepth(const Statement &statement,
                            const Contraction &contraction) {
  return *llvm::max_element(
      contraction.depths, [&](unsigned lhs, unsigned rhs) {
        return statement.limits[lhs] < statement.limits[rhs];
      });
}

/// A bound on the iterations of all `loops` together.
static int64_t getLimit(const Statement &statement, ArrayRef<unsigned> loops) {
  uint64_t product = 1;
  for (unsigned loop : loops)
    product =
        llvm::SaturatingMultiply<uint64_t>(product, statement.limits[loop]);
  return static_cast<int64_t>(std::min<uint64_t>(product, INT64_MAX));
}

/// How many steps of the cut depth a panel has room for.
static int64_t getRoom(const Statement &statement,
                       const Contraction &contraction) {
  SmallVector<unsigned> others = contraction.depths;
  llvm::erase(others, getCutDepth(statement, contraction));
  return kPanelDepth / std::max<int64_t>(getLimit(statement, others), 1);
}

bool mask::fitsPanel(const Statement &statement,
                     const Contraction &contraction) {
  return getRoom(statement, contraction) > 0;
}

/// Runs `body` inside all of `loops`.
static void emitLoops(TileEmitter &emitter, ArrayRef<unsigned> loops,
                      ArrayRef<Span> spans,
                      function_ref<void(TileEmitter &)> body) {
  if (loops.empty())
    return body(emitter);
  emitLoop(emitter, loops[0], spans[loops[0]], {},
           [&](TileEmitter &inner, ValueRange) {
             emitLoops(inner, loops.drop_front(), spans, body);
             return Values();
           });
}

namespace {
/// A panel has a dimension for each depth, and then the lanes.
class BlockEmitter {
public:
  BlockEmitter(ImplicitLocOpBuilder &builder, Statement &statement,
               const Schedule &schedule, ArrayRef<Span> spans,
               const Target &target)
      : b(builder), statement(statement), schedule(schedule),
        contraction(*matchContraction(statement)), target(target), spans(spans),
        depths(ArrayRef(schedule.order).take_back(contraction.depths.size())),
        cut(getCutDepth(statement, contraction)) {}
  void run(function_ref<Values(ArrayRef<Span>)> emitDirect);

private:
  Value index(int64_t value) const {
    return arith::ConstantIndexOp::create(b, value);
  }
  Value emitIsAtLeast(ArrayRef<unsigned> loops, int64_t least) const;
  Value getBlocksEnd(unsigned loop) const {
    return mayBeEmpty && loop == cut
               ? b.createOrFold<arith::MaxSIOp>(spans[loop].end, index(1))
               : spans[loop].end;
  }
  Values locate(const TileEmitter &inner) const;
  void fill(const TileEmitter &outer);
  void writeInitial(TileEmitter &outer);
  scf::ForOp forEachBlock(unsigned loop, Value step, function_ref<void()> body);
  void addUpBlocks(TileEmitter &outer, int64_t deepest, Value step,
                   function_ref<void(NestOptions)> body);
  void emitPanels(TileEmitter &outer);
  void emitSweeps(TileEmitter &outer);

  ImplicitLocOpBuilder &b;
  Statement &statement;
  const Schedule &schedule;
  Contraction contraction;
  const Target &target;
  /// Within the current blocks.
  SmallVector<Span> spans;
  ArrayRef<unsigned> depths;
  unsigned cut;
  Value panel;
  /// Whether the cut depth may have no steps. It then has one empty block,
  /// which writes the output.
  bool mayBeEmpty = false;
};
} // namespace

/// Whether `loops` together have at least `least` iterations.
Value BlockEmitter::emitIsAtLeast(ArrayRef<unsigned> loops,
                                  int64_t least) const {
  if (getLimit(statement, loops) < least)
    return arith::ConstantIntOp::create(b, 0, 1);
  Value count = index(1);
  for (unsigned loop : loops)
    count = b.createOrFold<arith::MulIOp>(spans[loop].end, count);
  return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sge, count,
                                       index(least));
}

Values BlockEmitter::locate(const TileEmitter &inner) const {
  Values offsets;
  for (unsigned depth : depths)
    offsets.push_back(b.createOrFold<arith::SubIOp>(
        inner.positions[depth].index, spans[depth].begin));
  offsets.push_back(index(0));
  return offsets;
}

/// Computes the right operand into the panel.
void BlockEmitter::fill(const TileEmitter &outer) {
  unsigned lane = contraction.lane;
  Schedule copy = getPlainSchedule(statement, lane, schedule.steps[lane]);
  SmallVector<int64_t> dims{static_cast<int64_t>(depths.size())};
  // What lies along a depth is transposed in squares. The window of an image is
  // not: its lanes are close together as well.
  const unsigned *across = llvm::find_if(depths, [&](unsigned depth) {
    return llvm::any_of(statement.loads, [&](const auto &load) {
      Coefficient stride = statement.getStride(load.second, contraction.lane);
      return (!stride || std::abs(*stride) > kLongestDenseStride) &&
             statement.getStride(load.second, depth) == 1;
    });
  });
  if (across != depths.end()) {
    copy.tile(statement, *across,
              std::min<int64_t>(getNaturalLanes(statement, target), 16));
    dims.insert(dims.begin(), across - depths.begin());
  }

  TileEmitter emitter(b, statement, copy);
  for (unsigned loop : llvm::seq(statement.getNumLoops()))
    if (outer.isOpen(loop))
      emitter.enter(loop, outer.positions[loop]);
  Value zero =
      arith::ConstantOp::create(b, b.getZeroAttr(contraction.right.getType()));
  emitLoops(emitter, depths, spans, [&](TileEmitter &inner) {
    // Stale lanes could hold denormals, which are slow even where unused.
    Value padded = PadOp::create(b, inner.getTile(contraction.right), zero,
                                 static_cast<int64_t>(copy.tiled.size()) - 1);
    StoreOp::create(b, padded, panel, locate(inner), {}, dims,
                    /*inBounds=*/true);
  });
}

/// Writes a folded fill after all, since each block adds to the memory.
void BlockEmitter::writeInitial(TileEmitter &outer) {
  const Output &output = statement.outputs[0];
  auto rows = llvm::filter_to_vector(schedule.order, [&](unsigned loop) {
    return !outer.isOpen(loop) && !statement.isReduced(loop);
  });
  emitLoops(outer, rows, spans, [&](TileEmitter &inner) {
    ArrayRef<unsigned> loops = schedule.tiled;
    inner.store(output,
                {inner.spread({output.initial, {}}, loops), to_vector(loops)});
  });
}

/// Runs `body` with the span of `loop` cut to each block of `step` iterations.
scf::ForOp BlockEmitter::forEachBlock(unsigned loop, Value step,
                                      function_ref<void()> body) {
  Span whole = spans[loop];
  auto blocks = scf::ForOp::create(b, whole.begin, getBlocksEnd(loop), step);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToStart(blocks.getBody());
  Value begin = blocks.getInductionVar();
  spans[loop] = {
      begin, arith::MinSIOp::create(b, arith::AddIOp::create(b, begin, step),
                                    whole.end)};
  body();
  spans[loop] = whole;
  return blocks;
}

/// Runs `body` on each block of the cut depth, with the options that make it
/// add to the output. `step` is at most `deepest`.
void BlockEmitter::addUpBlocks(TileEmitter &outer, int64_t deepest, Value step,
                               function_ref<void(NestOptions)> body) {
  NestOptions options;
  options.useInitial = deepest >= statement.limits[cut];
  if (statement.outputs[0].initial && !options.useInitial)
    writeInitial(outer);
  Value total = spans[cut].end;
  forEachBlock(cut, step, [&] {
    if (statement.epilogue && !options.useInitial)
      options.isComplete = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                                 spans[cut].end, total);
    body(options);
  });
}

void BlockEmitter::emitPanels(TileEmitter &outer) {
  unsigned lane = contraction.lane;
  Value right = contraction.right;
  int64_t deepest =
      std::min(getRoom(statement, contraction), statement.limits[cut]);
  SmallVector<int64_t> shape;
  for (unsigned depth : depths)
    shape.push_back(depth == cut ? deepest : statement.limits[depth]);
  shape.push_back(schedule.steps[lane]);
  panel = memref::AllocaOp::create(b, MemRefType::get(shape, right.getType()),
                                   b.getI64IntegerAttr(kStorageAlignment));
  auto readPanel = [&](TileEmitter &inner) {
    Value line = LoadOp::create(b, inner.getType(lane, right.getType()), panel,
                                locate(inner), {}, {}, /*inBounds=*/true);
    inner.bind(right,
               {NarrowOp::create(b, line, inner.getSizes(lane)), {lane}});
  };
  // Equal blocks, so that the last is not a short one.
  Value total = getBlocksEnd(cut);
  Value blocks = b.createOrFold<arith::CeilDivUIOp>(total, index(deepest));
  addUpBlocks(outer, deepest, b.createOrFold<arith::CeilDivUIOp>(total, blocks),
              [&](NestOptions options) {
                fill(outer);
                options.prepare = readPanel;
                emitNest(outer, spans, options);
              });
}

void BlockEmitter::emitSweeps(TileEmitter &outer) {
  unsigned lane = contraction.lane;
  int64_t width = llvm::alignTo(kSweptColumns, schedule.steps[lane]);
  forEachBlock(lane, index(width), [&] {
    addUpBlocks(outer, kSweptRows, index(kSweptRows),
                [&](NestOptions options) { emitNest(outer, spans, options); });
  })->setAttr(kIndependentAttr, b.getUnitAttr());
}

void BlockEmitter::run(function_ref<Values(ArrayRef<Span>)> emitDirect) {
  // A plain copy only spares the cache, so it takes a large operand and many
  // rows to pay. One that converts or transposes pays almost at once.
  bool onlyCopies = isReady(statement, contraction);
  int64_t fewest = onlyCopies ? kFewestRowsToCopy : kFewestRowsToConvert;
  auto rows = llvm::filter_to_vector(schedule.order, [&](unsigned loop) {
    return !statement.varies(contraction.right, loop);
  });
  // A short last block of rows must add in the order of the full ones.
  int64_t most = getLimit(statement, rows);
  Value manyRows = most <= kRowsInBlock
                       ? arith::ConstantIntOp::create(b, most >= fewest, 1)
                       : emitIsAtLeast(rows, fewest);
  SmallVector<unsigned> area = contraction.depths;
  area.push_back(contraction.lane);

  // Emits `emit` inside the loops before `end`.
  auto emitInside = [&](const unsigned *end, auto emit) {
    TileEmitter emitter(b, statement, schedule);
    emitLoops(emitter, ArrayRef(schedule.order.begin(), end), spans,
              [&](TileEmitter &inner) { (this->*emit)(inner); });
    return Values();
  };
  // A panel serves all loops inside the last parallel one that changes it.
  const unsigned *reusing = depths.begin();
  while (llvm::is_contained(rows, reusing[-1]))
    --reusing;
  Value isLarge =
      emitIsAtLeast(area, onlyCopies ? target.getCacheBytes(1) / 4 : 1);
  // For a block of rows, a second copy of the code would cost more than packing
  // a small operand does.
  if (most == kRowsInBlock && depths.size() == 1 &&
      !matchPattern(spans[contraction.row].end, m_Constant()) &&
      statement.limits[cut] > 0 && !matchPattern(isLarge, m_Zero())) {
    mayBeEmpty = true;
    emitInside(reusing, &BlockEmitter::emitPanels);
    return;
  }
  emitChoice(
      b, b.createOrFold<arith::AndIOp>(manyRows, isLarge), {},
      [&] { return emitInside(reusing, &BlockEmitter::emitPanels); },
      [&] {
        if (!onlyCopies || depths.size() > 1 || matchPattern(manyRows, m_One()))
          return emitDirect(spans);
        // The sweeps take whole tiles only, and so need no code for an edge.
        Span whole = spans[contraction.lane];
        Value pays = b.createOrFold<arith::AndIOp>(
            emitIsAtLeast(contraction.lane, kFewestSweptColumns),
            emitIsAtLeast(area, target.getCacheBytes(2) / 4));
        if (matchPattern(pays, m_Zero()))
          return emitDirect(spans);
        Value step = index(schedule.steps[contraction.lane]);
        Value tiles = b.createOrFold<arith::DivUIOp>(
            b.createOrFold<arith::SelectOp>(pays, whole.end, index(0)), step);
        Value swept = b.createOrFold<arith::MulIOp>(tiles, step);
        spans[contraction.lane].end = swept;
        emitInside(llvm::find(schedule.order, contraction.lane),
                   &BlockEmitter::emitSweeps);
        spans[contraction.lane] = {swept, whole.end};
        return emitDirect(spans);
      });
}

Values mask::emitRowBlocks(ImplicitLocOpBuilder &b, const Statement &statement,
                           const Schedule &schedule, ArrayRef<Span> spans,
                           function_ref<Values(ArrayRef<Span>)> emit) {
  std::optional<Contraction> contraction = matchContraction(statement);
  if (!contraction || contraction->depths.size() > 1 ||
      !statement.op.hasPureBufferSemantics() ||
      statement.op->hasAttr(kTileSizesAttr) ||
      statement.limits[contraction->row] < 2 * kCachedRows ||
      statement.limits[contraction->lane] <=
          schedule.steps[contraction->lane] ||
      llvm::find(schedule.order, contraction->row) <
          llvm::find(schedule.order, contraction->lane))
    return emit(spans);

  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  // The last block takes what would be a short one.
  SmallVector<Span> block(spans);
  Span &rows = block[contraction->row];
  Value end = b.createOrFold<arith::MaxSIOp>(
      b.createOrFold<arith::SubIOp>(rows.end, index(kCachedRows / 2)),
      index(1));
  Value step =
      index(llvm::alignTo(kCachedRows, schedule.steps[contraction->row]));
  // Threads share the panels within a block, since there is often just one.
  auto blocks = scf::ForOp::create(b, rows.begin, end, step);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToStart(blocks.getBody());
  rows.begin = blocks.getInductionVar();
  Value next = arith::AddIOp::create(b, rows.begin, step);
  rows.end = arith::SelectOp::create(
      b, arith::CmpIOp::create(b, arith::CmpIPredicate::slt, next, end), next,
      rows.end);
  return emit(block);
}

void mask::emitPacked(ImplicitLocOpBuilder &b, Statement &statement,
                      const Schedule &schedule, ArrayRef<Span> spans,
                      const Target &target,
                      function_ref<Values(ArrayRef<Span>)> emitDirect) {
  BlockEmitter(b, statement, schedule, spans, target).run(emitDirect);
}
