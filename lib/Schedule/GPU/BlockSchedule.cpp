#include "BlockSchedule.h"

#include "Mask/IR/MaskOps.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::mask;

/// The innermost loop that is `wanted`, of those that may run more than once.
static std::optional<unsigned> findLoop(const Statement &statement,
                                        function_ref<bool(unsigned)> wanted) {
  for (unsigned loop : llvm::reverse(llvm::seq(statement.getNumLoops())))
    if (statement.limits[loop] > 1 && wanted(loop))
      return loop;
  return std::nullopt;
}

/// Roughly the memory transactions for each element, if a warp runs along
/// `loop`.
static double getCost(const Statement &statement, unsigned loop) {
  auto ofAccess = [&](const Access &access) {
    Coefficient stride = statement.getStride(access, loop);
    return static_cast<double>(
        stride && *stride >= -8 && *stride <= 8 ? std::abs(*stride) : 8);
  };
  double cost = statement.isReduced(loop) ? 2 : 1;
  for (const auto &load : statement.loads)
    cost += ofAccess(load.second);
  for (const Output &output : statement.outputs)
    cost += ofAccess(output) * (output.accumulates ? 0.25 : 1.5);
  return cost / static_cast<double>(
                    std::clamp<int64_t>(statement.limits[loop], 1, kWarp));
}

using Schedules = SmallVector<BlockSchedule, 2>;

static Schedules scheduleLanes(const Statement &statement) {
  std::optional<unsigned> lane;
  for (unsigned loop : llvm::seq(statement.getNumLoops()))
    if ((!statement.isReduced(loop) || statement.isReorderable()) &&
        (!lane || getCost(statement, loop) <= getCost(statement, *lane)))
      lane = loop;
  if (!lane)
    return {};

  auto isRow = [&](unsigned loop) {
    return loop != *lane && !statement.isReduced(loop);
  };
  std::optional<unsigned> across = findLoop(statement, [&](unsigned loop) {
    return isRow(loop) && llvm::any_of(statement.loads, [&](const auto &load) {
             return statement.getStride(load.second, loop) == 1 &&
                    !statement.getStride(load.second, *lane);
           });
  });
  std::optional<unsigned> row = across ? across : findLoop(statement, isRow);
  int64_t elements =
      statement.isReduced(*lane) ? kRowBlockElements : kBlockElements;
  auto make = [&](int64_t lanes) {
    BlockSchedule schedule{getPlainSchedule(statement, *lane, lanes)};
    if (row)
      schedule.tile(statement, *row,
                    elements / static_cast<int64_t>(
                                   llvm::PowerOf2Ceil(schedule.steps[*lane])));
    return schedule;
  };
  if (across)
    return {make(kWarp)};
  if (!row)
    return {make(elements)};
  if (statement.limits[*lane] <= kLongRowLanes ||
      ShapedType::isStatic(statement.op.getStaticLoopRanges()[*lane]))
    return {make(kLongRowLanes)};
  Schedules schedules{make(kShortRowLanes), make(kLongRowLanes)};
  schedules[0].longestLanes = 2 * kShortRowLanes;
  return schedules;
}

/// The operand that `factor` loads, if its subscripts are linear.
static Value matchLoad(const Statement &statement, Value factor) {
  const auto *load = statement.loads.find(Factor::of(factor).value);
  if (load == statement.loads.end() || !load->second.isOperand ||
      !llvm::all_of(load->second.indices, [&](Value index) {
        return llvm::all_of(llvm::seq(statement.getNumLoops()),
                            [&](unsigned loop) {
                              return statement.getCoefficient(index, loop);
                            });
      }))
    return nullptr;
  return load->first;
}

static Schedules scheduleContraction(const Statement &statement,
                                     const Chip &chip) {
  const Output &output = statement.outputs[0];
  Operation *product = statement.getSummedProduct();
  if (!product || output.next.getType().isIndex())
    return {};
  Value lhs = matchLoad(statement, product->getOperand(0));
  Value rhs = matchLoad(statement, product->getOperand(1));
  if (!lhs || !rhs)
    return {};
  auto find = [&](bool inLhs, bool inRhs) {
    return findLoop(statement, [&](unsigned loop) {
      return statement.varies(lhs, loop) == inLhs &&
             statement.varies(rhs, loop) == inRhs &&
             statement.isReduced(loop) == (inLhs && inRhs);
    });
  };
  std::optional<unsigned> row = find(true, false);
  std::optional<unsigned> lane = find(false, true);
  std::optional<unsigned> depth = find(true, true);
  if (!row || !lane || !depth)
    return {};
  if (statement.getStride(output, *row) == 1)
    std::swap(row, lane);

  bool usesTensorCores = isa<Float16Type, BFloat16Type>(lhs.getType()) &&
                         rhs.getType() == lhs.getType() &&
                         output.next.getType().isF32();
  int64_t bits = std::max(lhs.getType().getIntOrFloatBitWidth(), 8U);
  auto make = [&](int64_t rows, int64_t lanes) {
    BlockSchedule schedule{getPlainSchedule(statement, *lane, lanes),
                           /*isContraction=*/true};
    schedule.tile(statement, *depth,
                  usesTensorCores ? chip.depthBytes * 8 / bits
                                  : kPlainContractionDepth);
    schedule.tile(statement, *row, rows);
    // Copies and tensor cores take whole pieces, whatever the loops' limits.
    for (unsigned loop : schedule.tiled)
      schedule.steps[loop] =
          static_cast<int64_t>(llvm::PowerOf2Ceil(schedule.steps[loop]));
    if (usesTensorCores)
      schedule.steps[*depth] =
          std::max(schedule.steps[*depth], kTensorCoreDepth);
    // The loop that copies tiles ahead is the innermost.
    llvm::erase(schedule.order, *depth);
    schedule.order.push_back(*depth);
    return schedule;
  };
  BlockSchedule small = make(kContractionSide, kContractionSide);
  // Large tiles have registers only for factors that are copied ahead.
  auto isDense = [&](Value factor) {
    const Access &access = statement.loads.find(factor)->second;
    return cast<MemRefType>(access.memory.getType()).isLastDimUnitStride() &&
           llvm::any_of(small.tiled, [&](unsigned loop) {
             return statement.getLoop(access.indices.back()) == loop;
           });
  };
  if (!isDense(lhs) || !isDense(rhs) ||
      output.next.getType().getIntOrFloatBitWidth() > 32 ||
      statement.limits[*row] <= kContractionSide ||
      statement.limits[*lane] <= kContractionSide)
    return {small};
  BlockSchedule large = make(kLargeContractionSide,
                             kLargeContractionSide * (usesTensorCores ? 2 : 1));
  large.fewestTiles = kFewestLargeTiles;
  return {large, small};
}

/// Halves the largest step that was not `given`, until the tile over `loops`
/// has at most `most` elements or no such step is left.
static void makeRoom(Schedule &schedule, ArrayRef<int64_t> given,
                     ArrayRef<unsigned> loops, int64_t most) {
  while (true) {
    int64_t elements = 1;
    int64_t *largest = nullptr;
    for (unsigned loop : loops) {
      int64_t &step = schedule.steps[loop];
      elements *= step;
      if (given[loop] == 0 && step > (largest ? *largest : 1))
        largest = &step;
    }
    if (elements <= most || !largest)
      return;
    *largest /= 2;
  }
}

static void applyTileSizes(const Statement &statement, BlockSchedule &schedule,
                           DenseI64ArrayAttr given) {
  for (auto [loop, size] : llvm::enumerate(given.asArrayRef())) {
    bool isTiled = llvm::is_contained(schedule.tiled, loop);
    bool canTile = !schedule.isContraction &&
                   (!statement.isReduced(loop) || statement.isReorderable());
    if (size == 0 || (!isTiled && (size == 1 || !canTile)))
      continue;
    if (!isTiled)
      schedule.tiled.insert(schedule.tiled.end() - 1, loop);
    schedule.steps[loop] = size;
  }

  ArrayRef<unsigned> tiled = schedule.tiled;
  if (!schedule.isContraction)
    return makeRoom(schedule, given, tiled, kMostBlockElements);
  makeRoom(schedule, given, {tiled.front(), tiled.back()}, kMostAccumulated);
  makeRoom(schedule, given, tiled.drop_back(), kMostBlockElements);
  makeRoom(schedule, given, tiled.drop_front(), kMostBlockElements);
}

Schedules mask::chooseBlockSchedules(const Statement &statement,
                                     const Chip &chip) {
  Schedules schedules = scheduleContraction(statement, chip);
  if (schedules.empty())
    schedules = scheduleLanes(statement);
  auto given = statement.op->getAttrOfType<DenseI64ArrayAttr>(kTileSizesAttr);
  if (schedules.empty() || !given)
    return schedules;
  applyTileSizes(statement, schedules.back(), given);
  return {schedules.back()};
}
