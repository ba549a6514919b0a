// A block takes some rows. Its share of the first product would fill memory, so
// each reduction *sweeps* along the rows and computes the tiles that it needs
// again. Only values with one element a row live from one sweep to the next:
//
//   for j: m = max(m, q * k[j])
//   for j: s += exp(q * k[j] - m)
//   for j: o += (exp(q * k[j] - m) / s) * v[j]
//
// A sweep repeats every statement before it. What it does not need is dead
// code, which goes later.

#include "ChainKernel.h"

#include "Analysis/Aliasing.h"
#include "BlockSchedule.h"
#include "Products.h"
#include "Schedule/Chains.h"
#include "Schedule/RowFusion.h"
#include "Schedule/Uses.h"
#include "Support/Launch.h"
#include "Support/Remarks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <deque>

using namespace mlir;
using namespace mlir::mask;

/// The tile of a contraction whose loops are some that it shares, its columns
/// and its depth. Empty for any other statement.
static std::optional<Schedule> getChainSchedule(const Statement &statement,
                                                const Chip &chip) {
  unsigned depth = statement.getNumLoops() - 1;
  SmallVector<BlockSchedule, 2> all = chooseBlockSchedules(statement, chip);
  if (all.empty() || !all.back().isContraction ||
      !llvm::equal(all.back().tiled, ArrayRef{depth - 2, depth, depth - 1}) ||
      !followsRows(statement, depth))
    return std::nullopt;
  return all.back();
}

/// The statements before the second contraction.
static ArrayRef<Statement *> getProducers(const FusionGroup &chain) {
  ArrayRef<Statement *> all = chain.statements;
  return all.drop_back(
      all.size() > 1 && all.end()[-2]->epilogue == all.back() ? 2 : 1);
}

/// Whether all that the producers write can stay in registers: each use of it
/// is a block of rows, or the tile of those rows that the sweep is at.
static bool staysInRegisters(const FusionGroup &chain) {
  unsigned shared = chain.sharedLoops;
  ArrayRef<Statement *> producers = getProducers(chain);
  Statement *second = chain.statements[producers.size()];
  SmallVector<Operation *> ops = chain.getOps();
  DenseSet<Value> held;
  for (const Use &use : getUses(producers))
    if (use.output)
      held.insert(use.getMemory());
  SmallVector<Use> uses = getUses(chain.statements);
  return llvm::all_of(uses, [&](const Use &use) {
    bool isProducer = llvm::is_contained(producers, use.statement);
    if (!held.contains(use.getMemory()))
      // A sweep for later columns reads the inputs again.
      return !use.output || llvm::none_of(uses, [&](const Use &other) {
        return llvm::is_contained(producers, other.statement) &&
               mayConflict(use, other);
      });
    if (!isOwnedBy(use.getMemory(), ops) || !use.isWhole())
      return false;
    if (isProducer)
      return use.isExactly(shared) || use.isExactly(shared + 1);
    if (use.statement != second || use.output)
      return false;
    return use.access->indices.size() == shared + 1 &&
           llvm::equal(use.getDims(shared), llvm::seq<size_t>(shared)) &&
           use.access->indices.back() == second->getIndex(shared + 1);
  });
}

static bool suitsChainKernel(const FusionGroup &chain, const Chip &chip) {
  unsigned shared = chain.sharedLoops;
  ArrayRef<Statement *> producers = getProducers(chain);
  if (producers.empty())
    return false;
  Statement &first = *producers.front();
  Statement &second = *chain.statements[producers.size()];
  auto isShort = [](const Statement &statement, unsigned loop) {
    return ShapedType::isDynamic(statement.op.getStaticLoopRanges()[loop]) ||
           statement.limits[loop] <= kLongestChainSide;
  };
  if (second.getNumLoops() != shared + 2 || !getChainSchedule(second, chip) ||
      !isShort(first, shared + 1) || !isShort(second, shared))
    return false;
  bool reduces = false;
  for (auto [k, statement] : llvm::drop_begin(llvm::enumerate(producers))) {
    if (!followsRows(*statement, shared) ||
        statement->getNumLoops() > shared + 1 ||
        (statement->getNumLoops() > shared &&
         !hasSameSizes(statement, producers.take_front(k), shared + 1)) ||
        (statement->hasReduction() && !statement->isReorderable()))
      return false;
    reduces |= statement->hasReduction();
  }
  // The second one's depth must be the rows that were swept.
  bool takesRows = llvm::any_of(getUses(&second), [&](const Use &use) {
    return !use.output && llvm::any_of(getUses(producers), [&](const Use &own) {
      return own.output && own.getMemory() == use.getMemory() &&
             own.isExactly(shared + 1);
    });
  });
  return reduces && takesRows && staysInRegisters(chain);
}

SmallVector<FusionGroup> mask::findChains(const FusionPlan &plan,
                                          const Chip &chip) {
  ChainFinder finder(plan);
  SmallVector<FusionGroup> chains;
  for (const FusionGroup &group : plan.getGroups()) {
    Statement &root = *group.statements.front();
    if (root.op->getParentOfType<gpu::LaunchOp>() ||
        !getChainSchedule(root, chip))
      continue;
    FusionGroup chain = finder.follow(root, root.getNumLoops() - 2);
    auto isInChain = [&](Statement *statement) {
      return llvm::is_contained(chain.statements, statement);
    };
    if (chain.statements.empty() || !suitsChainKernel(chain, chip) ||
        llvm::any_of(plan.getGroups(), [&](const FusionGroup &other) {
          return llvm::any_of(other.statements, isInChain) &&
                 !llvm::all_of(other.statements, isInChain);
        }))
      continue;
    finder.take(chain);
    chains.push_back(std::move(chain));
  }
  return chains;
}

namespace {
class ChainKernel {
public:
  ChainKernel(const FusionGroup &chain, const Chip &chip)
      : b(chain.statements.front()->op.getLoc(), chain.statements.back()->op),
        producers(getProducers(chain)),
        second(*chain.statements[producers.size()]), row(chain.sharedLoops - 1),
        lane(chain.sharedLoops), depth(lane + 1) {
    for (Statement *statement : producers)
      spans.push_back(getSpans(b, *statement));
    spans.push_back(getSpans(b, second));
    chooseSchedules(chip);
  }

  void emit() {
    SmallVector<GridLoop> loops;
    for (unsigned loop : llvm::seq(lane))
      loops.push_back(
          {spans[0][loop].begin, spans[0][loop].end,
           arith::ConstantIndexOp::create(b, schedules[0].steps[loop])});
    scf::ForOp grid = launchGrid(b, loops, 1, [&](ValueRange indices) {
      for (auto [loop, at] : llvm::zip_equal(loops, indices))
        positions.push_back({at, arith::SubIOp::create(b, loop.end, at)});
      emitBlock();
    });
    passStrategy(second, lane, grid);
  }

private:
  /// A short side of a known length is one tile, which saves its loop.
  static void takeWhole(const Statement &statement, Schedule &schedule,
                        unsigned loop) {
    if (statement.limits[loop] <= kLongestChainSide)
      schedule.steps[loop] = std::clamp<int64_t>(
          static_cast<int64_t>(llvm::PowerOf2Ceil(statement.limits[loop])),
          schedule.steps[loop], kChainTileSide);
  }

  void chooseSchedules(const Chip &chip) {
    Schedule model = schedules.emplace_back(
        getChainSchedule(*producers[0], chip).value_or(Schedule()));
    takeWhole(*producers[0], schedules[0], depth);
    // Tensor cores take a depth of at least 16.
    int64_t lanes = std::max<int64_t>(model.steps[lane], 16);
    schedules[0].steps[lane] = lanes;
    for (Statement *statement : producers.drop_front()) {
      Schedule &own = schedules.emplace_back(
          getPlainSchedule(*statement, statement->getNumLoops() - 1, 1));
      if (statement->getNumLoops() > lane) {
        own.steps[lane] = lanes;
        own.tile(*statement, row, 1);
      }
      own.steps[row] = model.steps[row];
    }
    Schedule &last = schedules.emplace_back(
        getChainSchedule(second, chip).value_or(Schedule()));
    last.steps[row] = model.steps[row];
    last.steps[depth] = lanes;
    takeWhole(second, last, lane);
  }

  /// An emitter for statement `k` in this block's rows.
  TileEmitter enter(size_t k, RowBlock *block) {
    Statement &statement = k < producers.size() ? *producers[k] : second;
    b.setLoc(statement.op.getLoc());
    TileEmitter emitter(b, statement, schedules[k], block);
    for (auto [loop, position] : llvm::enumerate(positions))
      emitter.enter(loop, position);
    return emitter;
  }

  /// The outputs of producer `k` become held, and start from their fills.
  void hold(size_t k, RowBlock &block) const {
    for (const Output &output : producers[k]->outputs)
      if (RowBlock::Held &held = block.held[output.memory]; output.initial)
        held.part = {output.initial, {}};
  }

  void emitProducer(size_t k, RowBlock &block, std::optional<Position> column) {
    TileEmitter emitter = enter(k, &block);
    if (column)
      emitter.enter(lane, *column);
    if (k > 0) {
      emitNest(emitter, spans[k], {/*prepare=*/nullptr, /*useInitial=*/false});
      return;
    }
    Part sum = startSum(emitter);
    sum.value = emitProducts(emitter, depth, spans[0], sum);
    emitter.store(producers[0]->outputs[0], sum);
  }

  /// What is held before producer `end`, in the tile at `column`.
  RowBlock repeatUpTo(size_t end, Position column) {
    RowBlock block;
    for (size_t k : llvm::seq(end + 1)) {
      for (const auto &[memory, held] : rowValues[k].held)
        if (cast<MemRefType>(memory.getType()).getRank() == lane)
          block.held[memory] = held;
      if (k == end || producers[k]->getNumLoops() == lane)
        continue;
      hold(k, block);
      emitProducer(k, block, column);
    }
    return block;
  }

  /// Runs the reduction `k` along the whole rows.
  void sweep(size_t k, RowBlock &rows) {
    TileEmitter emitter = enter(k, &rows);
    Values memories;
    Values starts;
    for (const Output &output : producers[k]->outputs)
      if (output.accumulates) {
        memories.push_back(output.memory);
        starts.push_back(emitter.spread(emitter.load(output), row));
      }
    Values totals = emitLoop(
        emitter, lane, spans[k][lane], starts,
        [&](TileEmitter &inner, ValueRange carried) {
          RowBlock block = repeatUpTo(k, inner.positions[lane]);
          hold(k, block);
          for (auto [memory, value] : llvm::zip_equal(memories, carried))
            block.held[memory].part = {value, {row}};
          emitProducer(k, block, inner.positions[lane]);
          return llvm::map_to_vector(memories, [&](Value memory) {
            return block.held[memory].part.value;
          });
        });
    for (auto [memory, total] : llvm::zip_equal(memories, totals))
      rows.held[memory].part = {total, {row}};
  }

  void emitBlock() {
    RowBlock rows;
    for (auto [k, statement] : llvm::enumerate(producers)) {
      rowValues.push_back(rows);
      hold(k, rows);
      if (statement->getNumLoops() == lane)
        emitProducer(k, rows, std::nullopt);
      else if (k > 0 && statement->hasReduction())
        sweep(k, rows);
    }
    rowValues.push_back(rows);

    size_t last = producers.size();
    RowBlock block;
    emitLoop(enter(last, &block), lane, spans[last][lane], {},
             [&](TileEmitter &emitter, ValueRange) {
               Part sum = startSum(emitter);
               sum.value =
                   emitLoop(emitter, depth, spans[last][depth], sum.value,
                            [&](TileEmitter &inner, ValueRange carried) {
                              block = repeatUpTo(last, inner.positions[depth]);
                              // The producers' columns are this one's depth.
                              for (auto &[memory, held] : block.held)
                                llvm::replace(held.part.loops, lane, depth);
                              return Values{emitProducts(
                                  inner, {}, {}, {carried[0], sum.loops})};
                            })[0];
               finishSum(emitter, sum);
               return Values();
             });
  }

  ImplicitLocOpBuilder b;
  ArrayRef<Statement *> producers;
  Statement &second;
  /// The loops of a contraction. The other producers end with `lane` or `row`.
  unsigned row;
  unsigned lane;
  unsigned depth;
  /// Of each producer, and then of the second contraction.
  SmallVector<SmallVector<Span>> spans;
  std::deque<Schedule> schedules;
  /// What was held before each of them, of which only the rows' values count.
  SmallVector<RowBlock, 0> rowValues;
  /// Of the shared loops.
  SmallVector<Position> positions;
};
} // namespace

void mask::emitChainKernel(const FusionGroup &chain, const Chip &chip) {
  Operation *first = chain.statements.front()->op;
  remark::passed(first->getLoc(), getRemarkOptions("Kernel")) << remark::add(
      "'{0}' and {1} ops after it are one kernel",
      first->getName().getStringRef(), chain.statements.size() - 1);
  ChainKernel(chain, chip).emit();
}
