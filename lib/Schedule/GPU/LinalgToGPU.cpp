// Expects linalg ops on device memory. Leaves kernels of block-wide tile ops,
// and the ops that have no parallel form in kernels of one thread. Tiles of
// parallel loops are independent by linalg's own semantics, so any block may
// take any of them.

#include "AlignFactors.h"
#include "BlockSchedule.h"
#include "ChainKernel.h"
#include "Products.h"
#include "RowKernels.h"
#include "Schedule/LoopNest.h"
#include "Support/Launch.h"

#include "Mask/Conversion/Passes.h"
#include "Schedule/RowFusion.h"
#include "Support/Remarks.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::mask {
#define GEN_PASS_DEF_CONVERTLINALGTOGPUPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

static LogicalResult convert(ArrayRef<linalg::LinalgOp> ops, const Chip &chip,
                             bool maySplit);

namespace {
class GridEmitter {
public:
  GridEmitter(ImplicitLocOpBuilder &b, Statement &statement,
              const BlockSchedule &schedule, const Chip &chip)
      : b(b), statement(statement), schedule(schedule), chip(chip),
        spans(getSpans(b, statement)) {
    for (unsigned loop : schedule.order)
      (statement.isReduced(loop) ? reduced : parallel).push_back(loop);
  }

  /// For an op that is inside a kernel already.
  void emitInPlace() { emitTiles({b, statement, schedule}, parallel); }

  /// Whether the schedule suits the sizes.
  Value emitCondition() {
    if (schedule.longestLanes > 0)
      return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sle,
                                           spans[schedule.getLaneLoop()].end,
                                           index(schedule.longestLanes));
    return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::uge,
                                         countIterations(b, getGridLoops()),
                                         index(schedule.fewestTiles));
  }

  void emitGrid(bool maySplit) {
    const auto *split = llvm::find_if(reduced, [&](unsigned loop) {
      return statement.limits[loop] >= 2 * getShortestPiece(loop) &&
             (schedule.longestLanes == 0 || loop != schedule.getLaneLoop());
    });
    if (!maySplit || split == reduced.end() || schedule.isContraction ||
        !llvm::all_of(statement.outputs, [&](const Output &output) {
          return output.reduction && isWhollyWritten(output);
        }))
      return launch(getGridLoops());

    Value tiles = b.createOrFold<arith::MaxUIOp>(
        countIterations(b, getGridLoops()), index(1));
    Value pieces = b.createOrFold<arith::MinUIOp>(
        b.createOrFold<arith::DivUIOp>(index(kEnoughBlocks), tiles),
        b.createOrFold<arith::DivUIOp>(spans[*split].end,
                                       index(getShortestPiece(*split))));
    emitChoice(
        b,
        b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ule, pieces,
                                      index(1)),
        {},
        [&] {
          launch(getGridLoops());
          return Values();
        },
        [&] {
          emitSplit(*split, pieces);
          return Values();
        });
  }

private:
  Value index(int64_t value) {
    return arith::ConstantIndexOp::create(b, value);
  }

  /// A constant subscript leaves the rest of its dimension alone.
  bool isWhollyWritten(const Output &output) const {
    return llvm::all_of(llvm::enumerate(output.indices), [&](auto index) {
      auto type = cast<MemRefType>(output.memory.getType());
      return statement.getLoop(index.value()) ||
             type.getDimSize(index.index()) == 1;
    });
  }

  int64_t getShortestPiece(unsigned loop) const {
    return std::max(kShortestPiece, kFewestSteps * schedule.steps[loop]);
  }

  SmallVector<GridLoop> getGridLoops() {
    return llvm::map_to_vector(parallel, [&](unsigned loop) {
      return GridLoop{spans[loop].begin, spans[loop].end,
                      index(schedule.steps[loop])};
    });
  }

  /// `loops` are the parallel ones, and then any that `enter` takes care of.
  void launch(ArrayRef<GridLoop> loops,
              function_ref<void(ValueRange)> enter = nullptr) {
    scf::ForOp grid = launchGrid(b, loops, 1, [&](ValueRange indices) {
      TileEmitter emitter(b, statement, schedule);
      for (auto [loop, at] : llvm::zip(parallel, indices))
        emitter.enter(loop,
                      {at, arith::SubIOp::create(b, spans[loop].end, at)});
      if (enter)
        enter(indices);
      emitTiles(emitter, {});
    });
    passStrategy(statement, schedule.getLaneLoop(), grid);
  }

  /// Enters `loops` one after the other, and then the reduced ones.
  void emitTiles(const TileEmitter &emitter, ArrayRef<unsigned> loops) {
    if (!loops.empty())
      emitLoop(emitter, loops[0], spans[loops[0]], {},
               [&](TileEmitter &inner, ValueRange) {
                 emitTiles(inner, loops.drop_front());
                 return Values();
               });
    else if (!schedule.isContraction)
      emitNest(emitter, spans);
    else
      emitContraction(emitter);
  }

  void emitContraction(TileEmitter emitter) {
    Part sum = startSum(emitter);
    sum.value = emitProducts(emitter, reduced, spans, sum);
    finishSum(emitter, sum);
  }

  /// Room for `pieces` copies of `memory`.
  Value allocateCopies(Value memory, Value pieces) {
    SmallVector<OpFoldResult> sizes =
        memref::getMixedSizes(b, b.getLoc(), memory);
    sizes.insert(sizes.begin(), pieces);
    auto [shape, dynamic] = decomposeMixedValues(sizes);
    return allocateOnDevice(
        b, MemRefType::get(shape, getElementTypeOrSelf(memory)), dynamic);
  }

  /// Folds the copies in `partial` into the output.
  void emitTotal(const Output &output, Value partial) {
    SmallVector<linalg::LinalgOp> ops;
    if (output.initial)
      ops.push_back(linalg::FillOp::create(b, output.initial, output.memory));
    auto total = linalg::ReduceOp::create(
        b, partial, output.memory, ArrayRef<int64_t>{0},
        [&](OpBuilder &inner, Location loc, ValueRange both) {
          linalg::YieldOp::create(
              inner, loc, output.reduction->combine(inner, both[0], both[1]));
        });
    total->setAttr(kAssociativeAttr, b.getUnitAttr());
    ops.push_back(total);
    (void)convert(ops, chip, /*maySplit=*/false);
    freeOnDevice(b, partial);
  }

  /// Each block reduces one piece of `loop` into a copy of the outputs that
  /// starts at the neutral value.
  void emitSplit(unsigned loop, Value pieces) {
    SmallVector<Output> outputs = statement.outputs;
    for (Output &output : statement.outputs) {
      output.memory = allocateCopies(output.memory, pieces);
      output.initial = arith::ConstantOp::create(b, output.reduction->neutral);
    }
    Value step = index(schedule.steps[loop]);
    Value end = spans[loop].end;
    Value length = b.createOrFold<arith::MulIOp>(
        b.createOrFold<arith::CeilDivUIOp>(
            end, b.createOrFold<arith::MulIOp>(pieces, step)),
        step);
    SmallVector<GridLoop> loops = getGridLoops();
    loops.push_back({index(0), pieces, index(1)});
    launch(loops, [&](ValueRange indices) {
      Value begin = arith::MulIOp::create(b, indices.back(), length);
      spans[loop] = {begin,
                     arith::MinSIOp::create(
                         b, arith::AddIOp::create(b, begin, length), end)};
      for (Output &output : statement.outputs)
        output.indices.insert(output.indices.begin(), indices.back());
    });
    for (auto [output, partial] : llvm::zip(outputs, statement.outputs))
      emitTotal(output, partial.memory);
    statement.outputs = outputs;
  }

  ImplicitLocOpBuilder &b;
  Statement &statement;
  const BlockSchedule &schedule;
  const Chip &chip;
  SmallVector<Span> spans;
  SmallVector<unsigned> parallel;
  SmallVector<unsigned> reduced;
};
} // namespace

namespace {
struct GPURules : FusionRules {
  explicit GPURules(const Chip &chip) : chip(chip) {}

  /// An op that has no parallel form gets a remark, and a kernel of one thread.
  std::unique_ptr<Statement> build(linalg::LinalgOp op) const override {
    llvm::Expected<std::unique_ptr<Statement>> statement = Statement::build(op);
    if (statement && !chooseBlockSchedules(**statement, chip).empty())
      return std::move(*statement);
    std::string reason = statement ? "its reduction must keep its order, and "
                                     "it has no parallel loop"
                                   : toString(statement.takeError());
    remark::missed(op.getLoc(), getRemarkOptions("Kernel")) << remark::reason(
        "'{0}' runs on one thread: {1}", op->getName().getStringRef(), reason);
    sequential.push_back(op);
    return nullptr;
  }
  bool takesFill(Statement &) const override { return true; }
  /// Any other reduction may be split over blocks, and none has its total.
  bool takesEpilogue(Statement &root) const override {
    return chooseBlockSchedules(root, chip)[0].isContraction;
  }
  bool worksByRows(Statement &statement, unsigned shared) const override {
    if (!followsRows(statement, shared) ||
        statement.op->hasAttr(kTileSizesAttr) ||
        statement.op->getParentOfType<gpu::LaunchOp>())
      return false;
    if (statement.getNumLoops() == shared)
      return true;
    BlockSchedule own = chooseBlockSchedules(statement, chip).back();
    return !own.isContraction &&
           own.getLaneLoop() == statement.getNumLoops() - 1 &&
           hasEnoughRows(statement, shared);
  }

  const Chip &chip;
  mutable SmallVector<Operation *> sequential;
};
} // namespace

/// Launches the first of `schedules` that suits the sizes.
static void emitGrids(ImplicitLocOpBuilder &b, Statement &statement,
                      ArrayRef<BlockSchedule> schedules, const Chip &chip,
                      bool maySplit) {
  GridEmitter emitter(b, statement, schedules[0], chip);
  if (schedules.size() == 1)
    return emitter.emitGrid(maySplit);
  emitChoice(
      b, emitter.emitCondition(), {},
      [&] {
        emitter.emitGrid(maySplit);
        return Values();
      },
      [&] {
        emitGrids(b, statement, schedules.drop_front(), chip, maySplit);
        return Values();
      });
}

static LogicalResult emitGroup(const FusionGroup &group, const Chip &chip,
                               bool maySplit) {
  Statement &root = group.getRoot();
  ImplicitLocOpBuilder b(root.op.getLoc(), group.statements.back()->op);
  if (group.sharedLoops > 0) {
    emitRowKernels(b, group);
    return success();
  }
  SmallVector<BlockSchedule, 2> schedules = chooseBlockSchedules(root, chip);
  const BlockSchedule &general = schedules.back();
  SmallVector<int64_t> capacity = llvm::map_to_vector(
      general.tiled, [&](unsigned loop) { return general.steps[loop]; });
  if (!TileType::getChecked([&] { return root.op.emitOpError(); },
                            b.getContext(), ArrayRef(capacity),
                            Type(b.getIndexType())))
    return failure();
  if (root.op->getParentOfType<gpu::LaunchOp>()) {
    GridEmitter(b, root, general, chip).emitInPlace();
    return success();
  }
  Values copies;
  if (general.isContraction)
    copies = alignFactors(b, root, general, [&](linalg::LinalgOp copy) {
      (void)convert(copy, chip, /*maySplit=*/false);
    });
  emitGrids(b, root, schedules, chip, maySplit);
  for (Value copy : copies)
    freeOnDevice(b, copy);
  return success();
}

/// `ops` are in one block.
static LogicalResult convert(ArrayRef<linalg::LinalgOp> ops, const Chip &chip,
                             bool maySplit) {
  GPURules rules(chip);
  FusionPlan plan(ops, rules);
  SmallVector<FusionGroup> chains = findChains(plan, chip);
  DenseSet<Statement *> chained;
  for (const FusionGroup &chain : chains)
    chained.insert_range(chain.statements);
  for (const FusionGroup &group : plan.getGroups()) {
    if (chained.contains(group.statements.front()))
      continue;
    for (linalg::FillOp fill : group.fills)
      fill.erase();
    if (failed(emitGroup(group, chip, maySplit)))
      return failure();
    for (Statement *statement : group.statements)
      statement->op.erase();
  }
  for (const FusionGroup &chain : chains) {
    emitChainKernel(chain, chip);
    for (Operation *op : chain.getOps())
      op->erase();
  }
  for (Operation *op : rules.sequential)
    if (!op->getParentOfType<gpu::LaunchOp>())
      launchAlone(op, op);
  return success();
}

namespace {
struct ConvertLinalgToGPU
    : mask::impl::ConvertLinalgToGPUPassBase<ConvertLinalgToGPU> {
  using ConvertLinalgToGPUPassBase::ConvertLinalgToGPUPassBase;

  void runOnOperation() override {
    FailureOr<Chip> found = findChip(getOperation().getLoc(), chip);
    if (failed(found))
      return signalPassFailure();
    for (SmallVector<linalg::LinalgOp> &ops : getOpsByBlock(getOperation())) {
      llvm::erase_if(ops, [](auto op) { return !op.hasPureBufferSemantics(); });
      if (failed(convert(ops, *found, /*maySplit=*/true)))
        return signalPassFailure();
    }
  }
};
} // namespace
