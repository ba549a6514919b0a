// Times are in plain vector instructions. The prices of accesses come from the
// target.

#include "Cost.h"

#include "Target/Thresholds.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::mask;

SmallVector<int64_t> mask::splitRemainders(const RaggedLoop &ragged,
                                           int64_t count) {
  // Only a simple loop has several, and its step is no more than a tile.
  if (count == 1)
    return {};
  int64_t stride = ragged.versionStep;
  while (llvm::divideCeilSigned(ragged.step, stride) > count)
    stride *= 2;
  SmallVector<int64_t> ends;
  for (int64_t most = stride; most < ragged.step; most += stride)
    ends.push_back(most);
  return ends;
}

int64_t mask::getMostVersions(const RaggedLoop &ragged, double size) {
  if (!ragged.isSimple() || ragged.getLength().max <= ragged.versionStep)
    return 1;
  double budget = ragged.versionStep == 1 ? kRowBudget : kLaneBudget;
  auto count =
      static_cast<int64_t>(splitRemainders(ragged, kMostVersions).size()) + 1;
  while ((count > 2 && size * static_cast<double>(count - 1) / 2 > budget) ||
         (count == 2 && size > kLaneBudget))
    count = llvm::divideCeilSigned(count, 2);
  return count;
}

double mask::getPartialCost(AccessKind kind, Type element,
                            const Target &target) {
  // Where a mask is slow, a partial vector moves in halves instead.
  int64_t lanes = target.getLanes(element);
  return std::min<double>(target.getCost(kind, VectorType::get(lanes, element)),
                          3.0 * llvm::Log2_64(lanes));
}

void EdgeCosts::addAccess(AccessOpInterface access, int64_t dim,
                          const ExtentAnalysis &extents, const Target &target) {
  double times = 1;
  for (Operation *outer = access->getParentOp(); outer != ragged.loop;
       outer = outer->getParentOp())
    times *= isa<LoopLikeOpInterface>(outer) ? kUsualTrips : 1;
  TileType tile = access.getTileType();
  auto [rows, columns] =
      countVectors(extents.getDomain(access), tile.getElementType(), target);
  double perRow = times * static_cast<double>(rows);
  // The storage is written and read again.
  if (isa<LoadOp>(access))
    copied += 2 * perRow * static_cast<double>(columns);
  // A row has a comparison and a branch, or a choice of its address.
  if (dim + 1 < tile.getRank()) {
    masked += 2 * perRow;
    return;
  }
  Type element = tile.getElementType();
  AccessKind kind =
      isa<LoadOp>(access) ? AccessKind::MaskedLoad : AccessKind::MaskedStore;
  double price =
      target.getCost(kind, VectorType::get(target.getLanes(element), element));
  masked += perRow * static_cast<double>(columns) * (price - 1);
  numMasks = std::max(numMasks, static_cast<double>(columns));
  partial += perRow * (getPartialCost(kind, element, target) - 1);
}

/// Whether an inner loop carries a tile that takes most of the registers.
static bool carriesLargeTile(const RaggedLoop &ragged, const Target &target) {
  return llvm::any_of(ragged.cutOps, [&](RaggedLoop::Cut cut) {
    Operation *outer = cut.op->getParentOp();
    return outer != ragged.loop && isa<scf::ForOp>(outer) &&
           llvm::any_of(outer->getResultTypes(), [&](Type type) {
             auto tile = dyn_cast<TileType>(type);
             return tile && 2 * tile.getNumElements() >
                                target.getNumVectorRegisters() *
                                    target.getLanes(tile.getElementType());
           });
  });
}

EdgeCosts::EdgeCosts(const RaggedLoop &ragged, const OverlapPlan &plan,
                     const ExtentAnalysis &extents, const Target &target)
    : ragged(ragged), reachesBack(plan.reachesBack),
      fillsRegisters(carriesLargeTile(ragged, target)) {
  for (auto [op, dim] : ragged.cutOps) {
    work = std::max(work, op->getParentOp() == ragged.loop ? 1 : kUsualTrips);
    if (auto access = dyn_cast<AccessOpInterface>(op))
      addAccess(access, dim, extents, target);
  }
  work *= static_cast<double>(ragged.size);
  IndexRange length = ragged.getLength();
  trips = std::ceil(static_cast<double>(length.max) /
                    static_cast<double>(ragged.step));
  if (!length.isConstant())
    trips = std::min(trips, kUsualTrips);
  // The accesses share their masks, which take an instruction each to make.
  masked += numMasks;
  for (Operation *outer = ragged.loop->getParentOp();
       outer && !isa<FunctionOpInterface>(outer); outer = outer->getParentOp())
    frequency *= isa<LoopLikeOpInterface>(outer) ? kUsualTrips : 0.5;
  // A call that is one short tile is nothing but its edge, and is made often.
  if (trips <= 1 && !ragged.loop->getParentOfType<LoopLikeOpInterface>())
    frequency *= kUsualTrips;
}

double EdgeCosts::getTime(Treatment treatment) const {
  // The share of the last tile that is idle: half, unless the length is known.
  IndexRange length = ragged.getLength();
  auto step = static_cast<double>(ragged.step);
  double idle =
      length.isConstant()
          ? static_cast<double>(ragged.step - length.min % ragged.step) / step
          : 0.5;

  // The branches to a version, and what is still idle in it.
  auto count = static_cast<double>(treatment.numVersions);
  double versions =
      length.isConstant() ? 0 : 1 + std::log2(count) + work * idle / count;
  // A version that stands for several counts of vectors masks all that vary.
  bool isCoarse =
      !length.isConstant() && treatment.numVersions * ragged.versionStep <
                                  std::min(ragged.step, length.max);
  double edge = isCoarse ? std::max(partial, masked / count) : partial;
  switch (treatment.strategy) {
  case Strategy::Mask:
    // A single trip masks what a single version would.
    return work * idle + 1 + (trips <= 1 ? edge : trips * masked + 1);
  case Strategy::Overlap:
    // Two parts in lockstep keep more alive than one tile does, and then spill
    // in each trip of the inner loop.
    if (fillsRegisters)
      versions += work * kUsualTrips;
    // Only a remainder of one vector may have nowhere to move back to.
    return versions + 0.5 + (ragged.versionStep == 1 ? work / 2 : 0) +
           (reachesBack && !isCoarse ? 0 : edge / count);
  case Strategy::Pad:
  case Strategy::PadMask:
    return versions + (ragged.isSimple() ? edge : masked) + copied + 1;
  default:
    return versions + (ragged.isSimple() ? edge : masked);
  }
}

double EdgeCosts::getCopies(Treatment treatment) const {
  if (treatment.strategy == Strategy::Mask)
    return 0;
  // The versions are from a fraction of the body to all of it.
  double copies = ragged.getLength().isConstant()
                      ? 0.5
                      : static_cast<double>(treatment.numVersions + 1) / 2;
  // A loop that has no full tile is replaced by them.
  bool runsOnce = ragged.isSimple() && ragged.getLength().max <= ragged.step;
  return runsOnce ? std::max(copies - 1, 0.0) : copies;
}
