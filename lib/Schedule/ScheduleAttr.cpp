#include "ScheduleAttr.h"

#include "FlatWalk.h"
#include "Packing.h"
#include "RowFusion.h"
#include "Scalable.h"
#include "Support/RegisterTile.h"
#include "Support/Remarks.h"
#include "Support/TensorOps.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"

using namespace mlir;
using namespace mlir::mask;

constexpr StringLiteral kTile = "tile", kSpans = "spans", kOrder = "order",
                        kUpTo = "up_to", kAlign = "align", kPacked = "packed",
                        kFlat = "flat", kFused = "fused",
                        kScalable = "scalable";

static Attribute toAttribute(Builder &b, const Schedule &schedule,
                             bool isFused) {
  NamedAttrList entries;
  auto setLoops = [&](StringRef key, ArrayRef<unsigned> loops) {
    entries.set(key,
                b.getDenseI64ArrayAttr(llvm::to_vector_of<int64_t>(loops)));
  };
  entries.set(kTile, b.getDenseI64ArrayAttr(schedule.steps));
  setLoops(kSpans, schedule.tiled);
  setLoops(kOrder, schedule.order);
  if (schedule.longest > 0)
    entries.set(kUpTo, b.getI64IntegerAttr(schedule.longest));
  if (schedule.alignment > 0)
    entries.set(kAlign, b.getI64IntegerAttr(schedule.alignment));
  if (schedule.kind != Schedule::Direct)
    entries.set(schedule.kind == Schedule::Packed ? kPacked : kFlat,
                b.getUnitAttr());
  if (schedule.scaling.scale > 0)
    entries.set(kScalable, b.getUnitAttr());
  if (isFused)
    entries.set(kFused, b.getUnitAttr());
  return entries.getDictionary(b.getContext());
}

/// Such as "tiles of 8x8 with loop 1 in the lanes, for rows of up to 192".
static void describe(raw_ostream &os, const Schedule &schedule, bool isOnly) {
  auto sizes = llvm::map_to_vector(
      schedule.tiled, [&](unsigned loop) { return schedule.steps[loop]; });
  os << "tiles of " << llvm::interleaved(sizes, "x") << " with loop "
     << schedule.getLaneLoop() << " in the lanes";
  if (schedule.scaling.scale > 0)
    os << ", wider where the vectors are";
  if (schedule.kind == Schedule::Packed)
    os << ", on a packed panel, if enough rows reuse it";
  else if (schedule.kind == Schedule::Flat)
    os << ", across the ends of rows, if those are many and short";
  else if (schedule.longest > 0)
    os << ", for rows of up to " << schedule.longest;
  else if (!isOnly)
    os << ", otherwise";
}

void mask::setSchedules(const FusionGroup &group,
                        ArrayRef<Schedule> schedules) {
  Operation *op = group.getRoot().op;
  Builder b(op);
  op->setAttr(kScheduleAttr,
              b.getArrayAttr(llvm::map_to_vector(schedules, [&](auto &each) {
                return toAttribute(b, each, group.sharedLoops > 0);
              })));

  std::string text;
  llvm::raw_string_ostream os(text);
  os << "'" << op->getName() << "'";
  if (group.sharedLoops > 0)
    os << ", one of " << group.statements.size()
       << " ops that share their rows,";
  else if (group.statements.size() > 1)
    os << ", with an epilogue,";
  os << " runs in ";
  llvm::interleave(
      schedules, os,
      [&](const Schedule &each) { describe(os, each, schedules.size() == 1); },
      "; ");
  std::unique_lock lock = lockRemarks();
  remark::passed(op->getLoc(), getRemarkOptions("Schedule"))
      << remark::add("{0}", text);
}

bool mask::isScheduledAlone(Operation *op) {
  auto list = op->getAttrOfType<ArrayAttr>(kScheduleAttr);
  return list && llvm::any_of(list.getAsRange<DictionaryAttr>(),
                              [](DictionaryAttr entries) {
                                return !entries.contains(kFused);
                              });
}

/// Reads the keys of `entries` into `schedule`. Returns what it expects if one
/// is wrong, or else nothing.
static std::string read(DictionaryAttr entries, const Statement &statement,
                        const Target &target, Schedule &schedule) {
  unsigned count = statement.getNumLoops();
  auto tile = entries.getAs<DenseI64ArrayAttr>(kTile);
  if (!tile || tile.size() != count ||
      !fitsRegisterTile(tile, kMostUnrolledElements) ||
      llvm::is_contained(tile.asArrayRef(), 0))
    return llvm::formatv("a 'tile' of {0} positive sizes, with a product of at "
                         "most {1}",
                         count, kMostUnrolledElements);
  // The last loop with a step runs along the lanes, unless `spans` says more.
  SmallVector<unsigned> spans = llvm::filter_to_vector(
      llvm::seq(count), [&](unsigned loop) { return tile[loop] > 1; });
  if (spans.empty())
    spans.push_back(*chooseLaneLoop(statement, target));
  SmallVector<unsigned> order;

  for (NamedAttribute entry : entries) {
    StringRef key = entry.getName();
    if (key == kSpans || key == kOrder) {
      auto loops = dyn_cast<DenseI64ArrayAttr>(entry.getValue());
      llvm::SmallDenseSet<int64_t> seen;
      if (!loops || loops.empty() ||
          !llvm::all_of(loops.asArrayRef(), [&](int64_t loop) {
            return loop >= 0 && loop < count && seen.insert(loop).second;
          }))
        return llvm::formatv("'{0}' to list different loops", key);
      (key == kSpans ? spans : order) =
          llvm::to_vector_of<unsigned>(loops.asArrayRef());
    } else if (key == kUpTo || key == kAlign) {
      auto number = dyn_cast<IntegerAttr>(entry.getValue());
      if (!number || number.getValue().isNonPositive() ||
          number.getValue().ugt(INT32_MAX))
        return llvm::formatv("'{0}' to be a positive number below 2^31", key);
      (key == kUpTo ? schedule.longest : schedule.alignment) =
          number.getValue().getSExtValue();
    } else if (key == kPacked || key == kFlat) {
      schedule.kind = key == kPacked ? Schedule::Packed : Schedule::Flat;
    } else if (key != kTile && key != kFused && key != kScalable) {
      return llvm::formatv("only known keys, but got '{0}'", key);
    }
  }
  schedule.steps.assign(tile.asArrayRef());
  schedule.tiled = spans;
  schedule.order = order.empty()
                       ? getPlainSchedule(statement, spans.back(), 1).order
                       : order;
  if (schedule.kind == Schedule::Packed && order.empty() && spans.size() == 2)
    sink(statement, schedule, spans.front());
  if (schedule.longest > 0)
    schedule = limitTo(schedule, schedule.longest);
  return {};
}

/// What the emitter needs of `schedule` and does not get, or nothing.
static StringRef findUnmetNeed(const FusionGroup &group,
                               const Schedule &schedule) {
  Statement &root = group.getRoot();
  unsigned lane = schedule.getLaneLoop();
  auto isReduced = [&](unsigned loop) { return root.isReduced(loop); };
  for (auto [loop, step] : llvm::enumerate(schedule.steps))
    if (step > 1 && !llvm::is_contained(schedule.tiled, loop))
      return "'spans' to list each loop whose step is not 1";
  if ((isReduced(lane) && !root.isReorderable()) ||
      !llvm::all_of(schedule.tiled,
                    [&](unsigned loop) { return canTile(root, loop); }))
    return "a tile that keeps the order of the reduction";
  ArrayRef<unsigned> order =
      ArrayRef(schedule.order).drop_front(schedule.isShort());
  if (schedule.order.size() != root.getNumLoops() ||
      !llvm::is_sorted(llvm::map_range(order, isReduced)))
    return "an 'order' of all loops, with the reduced ones last";
  if (!root.isReorderable() &&
      !llvm::is_sorted(llvm::filter_to_vector(order, isReduced)))
    return "an 'order' that keeps the order of the reduction";
  if (schedule.alignment > 0 && !llvm::isPowerOf2_64(schedule.alignment))
    return "'align' to be a power of two";
  if (group.sharedLoops > 0 && !isRowSchedule(group, schedule))
    return "fused rows to have a tile of their last shared loop by their last "
           "loop, and one row length under 'up_to'";
  if (schedule.kind == Schedule::Direct)
    return {};

  if (schedule.longest > 0 || schedule.alignment > 0)
    return "no 'up_to' or 'align' beside 'packed' or 'flat'";
  if (schedule.kind == Schedule::Flat)
    return canWalkFlat(root) && llvm::equal(schedule.tiled, ArrayRef{1U})
               ? ""
               : "'flat' only on a tile of one row, of an elementwise op whose "
                 "rows lie end to end and share an operand";
  std::optional<Contraction> contraction = matchContraction(root);
  if (!contraction || !root.op.hasPureBufferSemantics() ||
      !fitsPanel(root, *contraction) ||
      !llvm::equal(schedule.tiled,
                   ArrayRef{contraction->row, contraction->lane}) ||
      order.drop_back(contraction->depths.size()).back() != contraction->row)
    return "'packed' only on a contraction of memrefs, with a tile of rows by "
           "columns, and the rows just outside the depth";
  return {};
}

/// Scales `schedule`, or else returns what that needs.
static std::string readScalable(const FusionGroup &group, const Target &target,
                                Schedule &schedule) {
  Statement &root = group.getRoot();
  if (!target.hasScalableVectors())
    return "'scalable' only for SVE or RISC-V V";
  if (std::string reason = whyNotScalable(group, target); !reason.empty())
    return "no 'scalable', since " + reason;
  if (schedule.kind != Schedule::Direct || schedule.longest > 0 ||
      schedule.alignment > 0 ||
      llvm::any_of(ArrayRef(schedule.tiled).drop_back(),
                   [&](unsigned loop) { return root.isReduced(loop); }) ||
      failed(scaleLanes(schedule, target)))
    return "'scalable' only on a tile of parallel loops by a power of two of "
           "lanes, and without 'packed', 'flat', 'up_to' or 'align'";
  return {};
}

FailureOr<SmallVector<Schedule>> mask::getSchedules(const FusionGroup &group,
                                                    const Target &target) {
  Statement &root = group.getRoot();
  auto list = root.op->getAttrOfType<ArrayAttr>(kScheduleAttr);
  assert(list && "the schedules must be chosen first");
  SmallVector<Schedule> schedules;
  for (auto [k, entries] : llvm::enumerate(list.getAsRange<DictionaryAttr>())) {
    Schedule schedule;
    std::string need = read(entries, root, target, schedule);
    if (need.empty())
      need = findUnmetNeed(group, schedule);
    bool isDirect = schedule.kind == Schedule::Direct;
    bool isLast = k + 1 == list.size();
    if (need.empty() && isLast != (isDirect && schedule.longest == 0))
      need = "the last entry, and only that one, to be for any size";
    if (need.empty() && k > 0 &&
        (!isDirect ||
         (schedules.back().kind == Schedule::Direct &&
          schedules.back().getLaneLoop() != schedule.getLaneLoop())))
      need = "'packed' or 'flat' only first, and one loop in the lanes of the "
             "other entries";
    if (need.empty() && k == kMostSchedules)
      need = llvm::formatv("at most {0} entries", kMostSchedules);
    if (need.empty())
      cutToUnroll(root, schedule, getNaturalLanes(root, target));
    if (need.empty() && entries.contains(kScalable))
      need = readScalable(group, target, schedule);
    if (!need.empty())
      return root.op->emitOpError("expects, in entry ")
             << k << " of " << kScheduleAttr << ", " << need;
    schedules.push_back(schedule);
  }
  return schedules;
}
