#include "Schedule.h"

#include "Contraction.h"
#include "IR/Traps.h"
#include "Mask/IR/MaskOps.h"
#include "Support/RegisterTile.h"
#include "Support/Remarks.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::mask;

void Schedule::tile(const Statement &statement, unsigned loop, int64_t size) {
  tiled.insert(tiled.begin(), loop);
  steps[loop] = std::clamp<int64_t>(statement.limits[loop], 1, size);
}

static SmallVector<const Access *> getAccesses(const Statement &statement) {
  SmallVector<const Access *> accesses;
  for (const auto &load : statement.loads)
    accesses.push_back(&load.second);
  for (const Output &output : statement.outputs)
    accesses.push_back(&output);
  return accesses;
}

std::optional<unsigned> mask::findContiguousLoop(const Statement &statement,
                                                 const Access &access) {
  for (unsigned loop : llvm::reverse(llvm::seq(statement.getNumLoops())))
    if (statement.limits[loop] > 1 && statement.getStride(access, loop) == 1)
      return loop;
  return std::nullopt;
}

static bool isScattered(Coefficient stride) {
  return !stride || *stride < -1 || *stride > 4;
}

/// Whether the elements between two lanes hold those of one short loop.
static bool isInterleaved(const Statement &statement, const Access &access,
                          unsigned lane) {
  std::optional<unsigned> inner = findContiguousLoop(statement, access);
  Coefficient stride = statement.getStride(access, lane);
  return inner && stride && *stride >= statement.limits[*inner] &&
         *stride <= kMostInterleaved;
}

/// Roughly the instructions for one vector of the access along `loop`.
static double getAccessCost(const Statement &statement, const Access &access,
                            unsigned loop) {
  Coefficient stride = statement.getStride(access, loop);
  if (isInterleaved(statement, access, loop))
    return 3;
  if (!isScattered(stride))
    return stride == 0 ? 0.5 : static_cast<double>(std::abs(*stride * 2 - 1));
  return findContiguousLoop(statement, access) ? 8 : 24;
}

/// Accesses outweigh the arithmetic, except in a look-up: with its few channels
/// in the lanes, each pixel would compute its own indices in scalars.
static double getArithmeticCost(const Statement &statement) {
  for (const auto &load : statement.loads)
    for (unsigned loop : llvm::seq(statement.getNumLoops()))
      if (llvm::any_of(load.second.indices, [&](Value index) {
            return !statement.getCoefficient(index, loop);
          }))
        return static_cast<double>(statement.body.getOperations().size());
  return 1;
}

int64_t mask::getNaturalLanes(const Statement &statement,
                              const Target &target) {
  int64_t most = 0;
  for (const Output &output : statement.outputs)
    if (!output.next.getType().isInteger(1))
      most = std::max(most, target.getLanes(output.next.getType()));
  if (most > 0)
    return most;
  most = target.getLanes(IntegerType::get(statement.op->getContext(), 1));
  for (const auto &load : statement.loads)
    most = std::min(most, target.getLanes(load.first.getType()));
  return most;
}

std::optional<unsigned> mask::chooseLaneLoop(const Statement &statement,
                                             const Target &target) {
  int64_t lanes = getNaturalLanes(statement, target);
  std::optional<unsigned> best;
  double least = std::numeric_limits<double>::infinity();
  auto given = statement.op->getAttrOfType<DenseI64ArrayAttr>(kTileSizesAttr);
  double arithmetic = getArithmeticCost(statement);
  for (unsigned loop : llvm::seq(statement.getNumLoops())) {
    if (statement.isReduced(loop) && !statement.isReorderable())
      continue;
    double cost = statement.isReduced(loop) ? 1 : 0;
    for (const auto &load : statement.loads)
      cost += getAccessCost(statement, load.second, loop);
    for (const Output &output : statement.outputs)
      cost += getAccessCost(statement, output, loop) *
              (output.accumulates ? 0.25 : 1.5);
    // Idle lanes cost as much as busy ones, and so does the arithmetic.
    int64_t busy = std::clamp<int64_t>(statement.limits[loop], 1, lanes);
    if (given && given[loop] > 0)
      busy = std::min(busy, given[loop]);
    cost = (cost + arithmetic) / static_cast<double>(busy);
    if (cost <= least) {
      least = cost;
      best = loop;
    }
  }
  return best;
}

Schedule mask::getPlainSchedule(const Statement &statement, unsigned lane,
                                int64_t lanes) {
  Schedule schedule;
  schedule.steps.assign(statement.getNumLoops(), 1);
  schedule.tile(statement, lane, lanes);
  schedule.order = to_vector(llvm::seq(statement.getNumLoops()));
  llvm::sort(schedule.order, [&](unsigned lhs, unsigned rhs) {
    return std::tuple(statement.isReduced(lhs), lhs == lane, lhs) <
           std::tuple(statement.isReduced(rhs), rhs == lane, rhs);
  });
  return schedule;
}

void mask::sink(const Statement &statement, Schedule &schedule, unsigned loop) {
  llvm::erase(schedule.order, loop);
  schedule.order.insert(
      llvm::find_if(schedule.order,
                    [&](unsigned other) { return statement.isReduced(other); }),
      loop);
}

Schedule mask::limitTo(Schedule schedule, int64_t longest) {
  unsigned lane = schedule.getLaneLoop();
  schedule.longest = std::max(longest, schedule.steps[lane]);
  if (schedule.isShort()) {
    llvm::erase(schedule.order, lane);
    schedule.order.insert(schedule.order.begin(), lane);
  }
  return schedule;
}

Schedule mask::align(Schedule schedule, int64_t lanes) {
  schedule.alignment = lanes;
  return schedule;
}

Schedule mask::getBlockedSchedule(const Statement &statement, unsigned row,
                                  unsigned lane, const Target &target) {
  // Each step loads one vector a column and one scalar a row.
  int64_t registers = target.getNumVectorRegisters();
  int64_t lanes = getNaturalLanes(statement, target);
  Schedule schedule = getPlainSchedule(
      statement, lane, lanes * std::max<int64_t>(1, registers / 8));
  int64_t columns = llvm::divideCeilSigned(schedule.steps[lane], lanes);
  int64_t rows = (registers - columns - 2) / columns /
                 static_cast<int64_t>(statement.outputs.size());
  schedule.tile(statement, row, std::clamp<int64_t>(rows, 1, kChains));
  sink(statement, schedule, row);
  return schedule;
}

std::optional<unsigned> mask::findReuseLoop(const Statement &statement,
                                            unsigned lane,
                                            ArrayRef<unsigned> taken) {
  std::optional<unsigned> best;
  int64_t most = 1;
  for (unsigned loop : llvm::seq(statement.getNumLoops())) {
    if (loop == lane || statement.isReduced(loop) ||
        llvm::is_contained(taken, loop))
      continue;
    int64_t reuse = llvm::count_if(statement.loads, [&](const auto &load) {
      return statement.varies(load.second, lane) &&
             !statement.varies(load.second, loop);
    });
    // A few rows are enough. A dynamic loop further out, such as a batch, may
    // well have just one.
    reuse *= std::min(statement.limits[loop], kChains / 2) - 1;
    if (reuse >= most) {
      most = reuse;
      best = loop;
    }
  }
  return best;
}

std::optional<unsigned> mask::findTransposedLoop(const Statement &statement,
                                                 unsigned lane) {
  for (const Access *access : getAccesses(statement))
    if (isScattered(statement.getStride(*access, lane)) ||
        isInterleaved(statement, *access, lane))
      if (std::optional<unsigned> loop = findContiguousLoop(statement, *access))
        return loop;
  return std::nullopt;
}

std::optional<unsigned> mask::findInnermost(const Statement &statement,
                                            bool reduced, unsigned except) {
  for (unsigned loop : llvm::reverse(llvm::seq(statement.getNumLoops())))
    if (loop != except && statement.isReduced(loop) == reduced &&
        statement.limits[loop] > 1)
      return loop;
  return std::nullopt;
}

bool mask::canTile(const Statement &statement, unsigned loop) {
  if (!statement.isReduced(loop) || statement.isReorderable())
    return true;
  auto isPlain = [&](const Output &output) {
    return output.accumulates || !statement.isCarried(output.next);
  };
  int64_t accumulators =
      llvm::count_if(statement.outputs,
                     [](const Output &output) { return output.accumulates; });
  return findInnermost(statement, /*reduced=*/true, statement.getNumLoops()) ==
             loop &&
         llvm::all_of(statement.outputs, isPlain) &&
         llvm::none_of(
             statement.loads,
             [&](auto &load) { return statement.isCarried(load.first); }) &&
         static_cast<int64_t>(statement.getCarryInputs().size()) <=
             accumulators;
}

/// Roughly the instructions for the arithmetic of one vector along `lane`.
static int64_t getWork(const Statement &statement, unsigned lane) {
  int64_t work = 0;
  for (Operation &op : statement.body.without_terminator()) {
    if (statement.getCoefficient(op.getResult(0), lane) ||
        statement.loads.count(op.getResult(0)))
      continue;
    work += isa<math::MathDialect>(op.getDialect()) || mayTrap(&op)
                ? kOpsPerMathOp
                : 1;
  }
  return work;
}

int64_t mask::getUnrolling(const Statement &statement, unsigned lane,
                           int64_t most) {
  int64_t work = getWork(statement, lane);
  for (const Access *access : getAccesses(statement))
    work += isScattered(statement.getStride(*access, lane)) ? 32 : 1;
  // What is wider than the results takes several registers a vector.
  unsigned narrowest = 64;
  unsigned widest = 8;
  auto getBits = [](Type type) {
    return type.isIndex() ? 64 : std::max(8U, type.getIntOrFloatBitWidth());
  };
  for (const Output &output : statement.outputs)
    narrowest = std::min(narrowest, getBits(output.next.getType()));
  for (Operation &op : statement.body.without_terminator())
    if (!statement.getCoefficient(op.getResult(0), lane) &&
        !statement.loads.count(op.getResult(0)))
      for (Value input : statement.getInputs(&op))
        widest = std::max(widest, getBits(input.getType()));
  most = std::max<int64_t>(1, most / std::max(1U, widest / narrowest / 2));
  // So does a channel, which is loaded with all the others.
  int64_t spread = 1;
  for (const Access &access : llvm::make_second_range(statement.loads))
    if (Coefficient stride = statement.getStride(access, lane);
        !isScattered(stride))
      spread = std::max(spread, *stride);
  if (spread > 1 && !statement.hasReduction())
    most = std::clamp<int64_t>(kChains / 2 / spread, 1, most);
  auto fitting = llvm::bit_floor(static_cast<uint64_t>(kOpsPerStep / work));
  return std::clamp<int64_t>(static_cast<int64_t>(fitting), 1, most);
}

bool mask::isBetterScalar(const Statement &statement, const Target &target) {
  unsigned lane = *chooseLaneLoop(statement, target);
  if (statement.hasReduction() || findTransposedLoop(statement, lane))
    return false;
  // In a vector, a scattered element takes one more instruction, and one that
  // competes for the shuffle unit; everything else takes almost none.
  int64_t saved = getWork(statement, lane);
  for (const Access *access : getAccesses(statement))
    saved += isScattered(statement.getStride(*access, lane)) ? -2 : 1;
  return saved < 0;
}

/// Lanes that are reduced: rows share the shuffles that end the reduction.
static SmallVector<Schedule> scheduleRows(const Statement &statement,
                                          unsigned lane, int64_t lanes) {
  auto make = [&](int64_t vectors,
                  ArrayRef<std::pair<unsigned, int64_t>> rows) {
    Schedule schedule = getPlainSchedule(statement, lane, vectors * lanes);
    for (auto [loop, size] : rows)
      schedule.tile(statement, loop, size);
    return schedule;
  };
  int64_t chains = getUnrolling(statement, lane, kChains);
  std::optional<unsigned> row =
      findInnermost(statement, /*reduced=*/false, lane);
  if (!row)
    return {limitTo(make(chains, {})),
            limitTo(make(std::min<int64_t>(chains, 4), {}), kLongRow * lanes),
            align(make(chains, {}), lanes)};
  // With many rows a contraction is packed instead, so little code will do.
  if (matchContraction(statement) && statement.op.hasPureBufferSemantics())
    return {make(1, {{*row, kChains}})};
  if (std::optional<unsigned> other = findReuseLoop(statement, lane, *row))
    return {make(1, {{*row, 4}, {*other, 2}})};
  int64_t rows = std::max<int64_t>(chains, 4);
  // What all rows share should not be computed again for each long one.
  if (llvm::any_of(statement.body.without_terminator(), [&](Operation &op) {
        Value value = op.getResult(0);
        return !statement.getCoefficient(value, lane) &&
               !statement.varies(value, *row) && !statement.loads.count(value);
      }))
    return {make(1, {{*row, rows}})};
  return {limitTo(make(std::max<int64_t>(chains / 2, 1), {{*row, rows}})),
          limitTo(make(1, {{*row, rows}}), kLongRow * lanes),
          align(make(std::min<int64_t>(chains, 4), {}), lanes)};
}

/// The loop that reuses a second vector, where `row` reuses another: the pixels
/// of a convolution with its groups in the lanes, beside its channels.
static std::optional<unsigned> findCrossLoop(const Statement &statement,
                                             unsigned lane, unsigned row) {
  std::optional<unsigned> other = findReuseLoop(statement, lane, row);
  auto reuses = [&](unsigned loop, unsigned changing) {
    return llvm::any_of(statement.loads, [&](const auto &load) {
      return statement.getStride(load.second, lane) == 1 &&
             statement.varies(load.second, changing) &&
             !statement.varies(load.second, loop);
    });
  };
  return other && reuses(row, *other) && reuses(*other, row) ? other
                                                             : std::nullopt;
}

static SmallVector<Schedule> scheduleFreely(const Statement &statement,
                                            unsigned lane,
                                            const Target &target) {
  int64_t lanes = getNaturalLanes(statement, target);
  std::optional<unsigned> across = findTransposedLoop(statement, lane);
  if (statement.isReduced(lane))
    return scheduleRows(statement, lane, lanes);
  if (std::optional<unsigned> row = findReuseLoop(statement, lane);
      row && statement.hasReduction()) {
    std::optional<unsigned> other = findCrossLoop(statement, lane, *row);
    if (!other)
      return {getBlockedSchedule(statement, *row, lane, target)};
    Schedule crossed = getPlainSchedule(statement, lane, lanes);
    crossed.tile(statement, std::max(*row, *other), 4);
    crossed.tile(statement, std::min(*row, *other),
                 kChains / crossed.steps[crossed.tiled.front()]);
    return {crossed};
  }
  if (across && canTile(statement, *across)) {
    bool isNarrow = statement.limits[*across] <= kMostInterleaved;
    Schedule square = getPlainSchedule(
        statement, lane, isNarrow ? lanes : std::min(lanes, kMostRows));
    square.tile(statement, *across,
                isNarrow ? kMostInterleaved : std::min(lanes, kMostRows));
    return {square};
  }

  int64_t vectors = across ? 1 : getUnrolling(statement, lane, kChains);
  Schedule wide = getPlainSchedule(statement, lane, vectors * lanes);
  if (statement.hasReduction()) {
    // Narrow rows leave too few accumulators, so several steps meet first.
    std::optional<unsigned> step =
        findInnermost(statement, /*reduced=*/true, lane);
    if (!step || !statement.isReorderable() || vectors < kChains ||
        statement.limits[*step] < kMostRows)
      return {wide};
    Schedule narrow = getPlainSchedule(statement, lane, 4 * lanes);
    narrow.tile(statement, *step, 4);
    return {limitTo(narrow), wide};
  }
  Schedule line =
      getPlainSchedule(statement, lane, std::min<int64_t>(vectors, 4) * lanes);
  if (vectors == 1)
    return {line};
  SmallVector<Schedule> schedules{limitTo(line, kLongRow * lanes),
                                  align(line, lanes)};
  if (findInnermost(statement, /*reduced=*/false, lane))
    schedules.insert(schedules.begin(), limitTo(wide));
  return schedules;
}

void mask::cutToUnroll(const Statement &statement, Schedule &schedule,
                       int64_t lanes) {
  unsigned lane = schedule.getLaneLoop();
  SmallVector<int64_t> vectors = schedule.steps;
  vectors[lane] = llvm::divideCeilSigned(vectors[lane], lanes);
  if (ShapedType::getNumElements(vectors) <= kMostVectors)
    return;
  while (ShapedType::getNumElements(vectors) > kMostVectors) {
    int64_t &longest = *llvm::max_element(vectors);
    longest = llvm::divideCeilSigned(longest, 2);
  }
  vectors[lane] = std::min(vectors[lane] * lanes, schedule.steps[lane]);
  schedule.steps = vectors;
  std::unique_lock lock = lockRemarks();
  remark::missed(statement.op->getLoc(), getRemarkOptions("Vectorize"))
      << remark::reason(
             "a tile of more than {0} vectors runs in steps of [{1}]",
             kMostVectors, llvm::make_range(vectors.begin(), vectors.end()));
}

SmallVector<Schedule> mask::chooseSchedules(const Statement &statement,
                                            unsigned lane,
                                            const Target &target) {
  SmallVector<Schedule> schedules = scheduleFreely(statement, lane, target);
  auto given = statement.op->getAttrOfType<DenseI64ArrayAttr>(kTileSizesAttr);
  if (!given ||
      llvm::all_of(given.asArrayRef(), [](int64_t n) { return n == 0; }))
    return schedules;

  Schedule schedule = align(schedules.back(), 0);
  for (auto [loop, size] : llvm::enumerate(given.asArrayRef())) {
    bool isTiled = llvm::is_contained(schedule.tiled, loop);
    if (size == 0 || (!isTiled && (size == 1 || !canTile(statement, loop))))
      continue;
    if (!isTiled)
      schedule.tiled.insert(schedule.tiled.end() - 1, loop);
    schedule.steps[loop] = size;
  }
  std::sort(schedule.tiled.begin(), schedule.tiled.end() - 1);

  // Rows that were asked for take the place of vectors that were not.
  auto countElements = [](const Schedule &each) {
    return ShapedType::getNumElements(each.steps);
  };
  int64_t &width = schedule.steps[lane];
  int64_t lanes = getNaturalLanes(statement, target);
  while (given[lane] == 0 && width % (2 * lanes) == 0 &&
         countElements(schedule) > countElements(schedules.back()))
    width /= 2;
  cutToUnroll(statement, schedule, lanes);
  return {schedule};
}
