// Reordering is sound because whatever one statement writes, the others touch
// only in the same row. A row's statistics then stay in registers, a temporary
// shrinks to one block, and rows that fit one tile never leave the registers.
//
//   m[:] = max x[:, :]               for each block b of 4 rows:
//   t[:, :] = exp(x[:, :] - m)   =>    m = max x[b, :]     (in registers)
//   y[:, :] = 2 * t[:, :]              t[0..4, :] = exp(x[b, :] - m)
//                                      y[b, :] = 2 * t[0..4, :]

#include "RowFusion.h"

#include "Target/Thresholds.h"
#include "Uses.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

#include <deque>

using namespace mlir;
using namespace mlir::mask;

bool mask::followsRows(const Statement &statement, unsigned shared) {
  return statement.op.hasPureBufferSemantics() &&
         statement.getNumLoops() >= shared &&
         llvm::all_of(llvm::seq(statement.getNumLoops()), [&](unsigned loop) {
           return statement.isReduced(loop) ==
                  (statement.hasReduction() && loop >= shared);
         });
}

bool mask::haveOneRowLength(const FusionGroup &group) {
  unsigned shared = group.sharedLoops;
  ArrayRef<Statement *> statements = group.statements;
  return llvm::all_of(llvm::enumerate(statements), [&](auto each) {
    auto [k, statement] = each;
    return statement->getNumLoops() == shared ||
           (statement->getNumLoops() == shared + 1 &&
            (statement == &group.getRoot() ||
             hasSameSizes(statement, statements.take_front(k), shared + 1)));
  });
}

SmallVector<Schedule> mask::chooseRowSchedules(const FusionGroup &group,
                                               const Target &target) {
  Statement &root = group.getRoot();
  int64_t lanes = getNaturalLanes(root, target);
  int64_t rows = target.getNumVectorRegisters() / 4;
  auto make = [&](int64_t vectors, int64_t rowCount) {
    Schedule schedule =
        getPlainSchedule(root, root.getNumLoops() - 1, vectors * lanes);
    schedule.tile(root, group.sharedLoops - 1, rowCount);
    return schedule;
  };
  if (!haveOneRowLength(group))
    return {make(1, rows)};
  SmallVector<Schedule> schedules{
      limitTo(make(16 / rows, rows)),
      limitTo(make(1, 8), kLongFusedRowBits / target.getVectorBits() * lanes),
      align(make(4, 1), lanes)};
  // The first has a version of all statements for each length of the rows.
  if (root.limits.back() > schedules.front().longest &&
      llvm::count_if(group.statements, [&](Statement *statement) {
        return statement->getNumLoops() > group.sharedLoops;
      }) > kMostShortSweeps)
    schedules.erase(schedules.begin());
  return schedules;
}

bool mask::isRowSchedule(const FusionGroup &group, const Schedule &schedule) {
  return schedule.kind == Schedule::Direct &&
         llvm::equal(schedule.tiled,
                     ArrayRef{group.sharedLoops - 1,
                              group.getRoot().getNumLoops() - 1}) &&
         (schedule.longest == 0 || haveOneRowLength(group));
}

namespace {
class GroupEmitter {
public:
  GroupEmitter(ImplicitLocOpBuilder &builder, const FusionGroup &group,
               ArrayRef<SmallVector<Span>> spans)
      : b(builder), statements(group.statements), shared(group.sharedLoops),
        uses(getUses(statements)), spans(spans),
        lead(llvm::find(statements, &group.getRoot()) - statements.begin()) {}

  void emitOneBlock(const TileEmitter &root) {
    DenseSet<Value> temporaries;
    RowBlock block = planBlock(root.schedule, temporaries, nullptr);
    emitBlock(root, block, temporaries);
  }

  void emit(ArrayRef<Schedule> schedules) {
    emitBySize(b, schedules, spans[lead].back(),
               statements[lead]->limits.back(), {},
               [&](const Schedule &schedule, Span row) {
                 emitVersion(schedule, row);
                 return Values();
               });
  }

private:
  bool hasLanes(const Statement &statement) const {
    return statement.getNumLoops() > shared;
  }

  /// Whether `first`, the first use of its memory, makes it scratch space that
  /// nothing outside the group reads.
  bool isTemporary(const Use &first) const {
    Value memory = first.getMemory();
    if (!isa_and_nonnull<memref::AllocOp, memref::AllocaOp, gpu::AllocOp>(
            memory.getDefiningOp()) ||
        !first.output ||
        (!first.output->initial && !first.output->old.use_empty()))
      return false;
    // Scratch space is reached by plain accesses only, never by a gather.
    for (const Use &use : uses)
      if (use.getMemory() == memory &&
          !llvm::all_of(use.access->indices, [&](Value index) {
            return use.statement->getLoop(index);
          }))
        return false;
    return llvm::all_of(memory.getUsers(), [&](Operation *user) {
      return isa<memref::DeallocOp, gpu::DeallocOp, memref::DimOp>(user) ||
             llvm::any_of(statements, [&](Statement *statement) {
               return statement->op->isAncestor(user) ||
                      user->getBlock() == &statement->body;
             });
    });
  }

  /// Whether a block of the memory that `write` writes first is one tile of the
  /// first `count` loops, whose store can wait.
  bool canHold(const Use &write, unsigned count) const {
    return llvm::all_of(uses, [&](const Use &use) {
      if (use.getMemory() == write.getMemory())
        return use.isExactly(count);
      return !write.statement->op->isBeforeInBlock(use.statement->op) ||
             !mayConflict(write, use);
    });
  }

  Value allocateScratch(const Use &use, int64_t rows) {
    SmallVector<OpFoldResult> sizes =
        memref::getMixedSizes(b, b.getLoc(), use.getMemory());
    for (auto [loop, dim] : llvm::enumerate(use.getDims(shared)))
      sizes[dim] = b.getIndexAttr(loop + 1 == shared ? rows : 1);
    auto scratch = memref::AllocOp::create(
        b, sizes, getElementTypeOrSelf(use.getMemory()));
    scratch.setAlignment(64);
    return scratch;
  }

  /// Finds the `temporaries`, and what stays in registers. If there is a list
  /// of `scratches`, the other temporaries shrink to one block.
  RowBlock planBlock(const Schedule &schedule, DenseSet<Value> &temporaries,
                     Values *scratches) {
    RowBlock block;
    block.sharedLoops = shared;
    DenseSet<Value> seen;
    DenseSet<Value> written;
    for (const Use &use : uses) {
      Value memory = use.getMemory();
      if (seen.insert(memory).second && isTemporary(use))
        temporaries.insert(memory);
      if (!use.output || !written.insert(memory).second)
        continue;
      if (canHold(use, shared) ||
          (schedule.isShort() && canHold(use, shared + 1)))
        block.held[memory] = {};
      else if (scratches && temporaries.contains(memory))
        block.scratch[memory] = scratches->emplace_back(
            allocateScratch(use, schedule.steps[shared - 1]));
    }
    return block;
  }

  void emitVersion(const Schedule &schedule, Span row) {
    DenseSet<Value> temporaries;
    Values scratches;
    RowBlock block = planBlock(schedule, temporaries, &scratches);
    SmallVector<unsigned> order;
    if (schedule.isShort())
      order.push_back(shared);
    llvm::append_range(order, llvm::seq(shared));
    std::function<void(const TileEmitter &, ArrayRef<unsigned>)> descend =
        [&](const TileEmitter &outer, ArrayRef<unsigned> loops) {
          if (loops.empty())
            return emitBlock(outer, block, temporaries);
          emitLoop(outer, loops[0],
                   loops[0] == shared ? row : spans[lead][loops[0]], {},
                   [&](TileEmitter &inner, ValueRange) {
                     descend(inner, loops.drop_front());
                     return Values();
                   });
        };
    descend(TileEmitter(b, *statements[lead], schedule), order);

    for (Value scratch : scratches) {
      // The blocks of rows take turns with it.
      for (Operation *user : scratch.getUsers())
        for (; user->getBlock() != b.getBlock(); user = user->getParentOp())
          user->getParentOp()->removeAttr(kIndependentAttr);
      memref::DeallocOp::create(b, scratch);
    }
  }

  /// The lead's tile, on the loops of another statement.
  Schedule adapt(const Schedule &model, const Statement &statement) const {
    unsigned last = statement.getNumLoops() - 1;
    Schedule schedule = getPlainSchedule(statement, last, 1);
    if (hasLanes(statement)) {
      schedule.steps[last] = model.steps[model.getLaneLoop()];
      schedule.tile(statement, shared - 1, 1);
      schedule.alignment = model.alignment;
      schedule.scaling = model.scaling;
    }
    schedule.steps[shared - 1] = model.steps[shared - 1];
    return schedule;
  }

  void emitBlock(const TileEmitter &outer, RowBlock &block,
                 const DenseSet<Value> &temporaries) {
    // The stores that wait refer to these.
    std::deque<Schedule> schedules;
    for (auto [statement, own] : llvm::zip(statements, spans)) {
      b.setLoc(statement->op.getLoc());
      TileEmitter emitter(
          b, *statement,
          schedules.emplace_back(adapt(outer.schedule, *statement)), &block);
      for (unsigned loop :
           llvm::seq(std::min(statement->getNumLoops(), shared + 1)))
        if (outer.isOpen(loop))
          emitter.enter(loop, outer.positions[loop]);
      emitNest(emitter, own);
    }
    for (auto &[memory, held] : block.held)
      if (!temporaries.contains(memory))
        held.write();
  }

  ImplicitLocOpBuilder &b;
  ArrayRef<Statement *> statements;
  unsigned shared;
  SmallVector<Use> uses;
  ArrayRef<SmallVector<Span>> spans;
  /// The first statement that has loops of its own.
  size_t lead;
};
} // namespace

void mask::emitRowGroup(ImplicitLocOpBuilder &b, const FusionGroup &group,
                        ArrayRef<Schedule> schedules) {
  auto spans = llvm::map_to_vector(group.statements, [&](Statement *statement) {
    return getSpans(b, *statement);
  });
  GroupEmitter(b, group, spans).emit(schedules);
}

void mask::emitRowBlock(const TileEmitter &root, const FusionGroup &group,
                        ArrayRef<SmallVector<Span>> spans) {
  GroupEmitter(root.b, group, spans).emitOneBlock(root);
}
