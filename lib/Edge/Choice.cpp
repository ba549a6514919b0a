#include "Choice.h"

#include "Support/Internal.h"
#include "Support/Remarks.h"
#include "Target/Thresholds.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/FormatVariadic.h"

#include <deque>

using namespace mlir;
using namespace mlir::mask;

namespace {
struct Candidate {
  Treatment treatment;
  /// Empty if the strategy is legal.
  StringRef whyNot;
  double cost = 0;
  /// What a host's cost model adds to Mask's own estimate.
  std::optional<double> correction;
};

/// The choice for one loop that has an edge.
struct Choice {
  Choice(const RaggedLoop &ragged, Strategy option,
         const ExtentAnalysis &extents, const Target &target);

  /// Returns the instructions that the best candidate adds to a body of `size`.
  double choose(double size, double price, const CostModel &costModel);
  void explain() const;

  const RaggedLoop &ragged;
  Strategy request;
  OverlapPlan overlap;
  EdgeCosts costs;
  std::array<Candidate, 5> candidates;
  Treatment best{Strategy::Mask};
};
} // namespace

Choice::Choice(const RaggedLoop &ragged, Strategy option,
               const ExtentAnalysis &extents, const Target &target)
    : ragged(ragged), request(ragged.getRequest(option)),
      overlap(planOverlap(ragged, extents)),
      costs(ragged, overlap, extents, target),
      candidates{{{{Strategy::Peel}, whyNotPeel(ragged), 0, {}},
                  {{Strategy::Mask}, {}, 0, {}},
                  {{Strategy::Overlap}, overlap.whyNot, 0, {}},
                  {{Strategy::Pad}, whyNotPad(ragged), 0, {}},
                  {{Strategy::PadMask}, whyNotPad(ragged), 0, {}}}} {}

double Choice::choose(double size, double price, const CostModel &costModel) {
  auto getCost = [&](Treatment treatment) {
    double copies = costs.getCopies(treatment);
    return costs.getTime(treatment) +
           price * size * copies / costs.getFrequency() +
           (copies > 0 ? kLeastGain * costs.getWholeTime() : 0);
  };
  for (Candidate &candidate : candidates) {
    Treatment &treatment = candidate.treatment;
    if (treatment.strategy != Strategy::Mask)
      treatment.numVersions = getMostVersions(ragged, size);
    for (Treatment fewer = treatment; fewer.numVersions > 1;) {
      fewer.numVersions = llvm::divideCeilSigned(fewer.numVersions, 2);
      if (getCost(fewer) < getCost(treatment))
        treatment = fewer;
    }
    candidate.cost = getCost(treatment);
    if (costModel && candidate.whyNot.empty() && !candidate.correction)
      candidate.correction =
          costModel(ragged.loop, treatment.strategy, candidate.cost) -
          candidate.cost;
    candidate.cost += candidate.correction.value_or(0);
  }
  auto rank = [&](const Candidate &candidate) {
    return std::tuple(!candidate.whyNot.empty(),
                      candidate.treatment.strategy != request, candidate.cost,
                      candidate.treatment.strategy != Strategy::Mask);
  };
  best = llvm::min_element(candidates, [&](const auto &lhs, const auto &rhs) {
           return rank(lhs) < rank(rhs);
         })->treatment;
  return size * costs.getCopies(best);
}

void Choice::explain() const {
  std::unique_lock lock = lockRemarks();
  Location loc = ragged.loop.getLoc();
  for (const Candidate &candidate : candidates)
    if (candidate.treatment.strategy == request && !candidate.whyNot.empty())
      remark::missed(loc, getRemarkOptions("Edge"))
          << remark::reason("'{0}' is not legal here: {1}",
                            stringifyStrategy(request), candidate.whyNot);
  auto report = remark::passed(loc, getRemarkOptions("Edge"));
  report << remark::add("{0} for tiles of {1} {2}",
                        stringifyStrategy(best.strategy), ragged.capacity,
                        ragged.versionStep == 1 ? "rows" : "lanes");
  for (const Candidate &candidate : candidates)
    report << remark::metric(
        stringifyStrategy(candidate.treatment.strategy),
        candidate.whyNot.empty()
            ? llvm::formatv("cost {0:f0}", candidate.cost).str()
            : candidate.whyNot.str());
  if (best.numVersions > 1)
    report << remark::metric("versions", best.numVersions);
}

/// The op of a function's body that holds `op`.
static Operation *getNest(Operation *op) {
  while (op->getParentOp() && !isa<FunctionOpInterface>(op->getParentOp()))
    op = op->getParentOp();
  return op;
}

/// Chooses for the loops of one nest, inner ones first, within its budget.
static void chooseForNest(ArrayRef<Choice *> choices,
                          const CostModel &costModel) {
  // A nest of many small loops may grow as much as they could one by one.
  Operation *function = getNest(choices.front()->ragged.loop)->getParentOp();
  double budget =
      function && function->hasAttr(kRareAttr) ? kRareNestBudget : kNestBudget;
  DenseSet<Operation *> counted;
  for (const Choice *choice : llvm::reverse(choices)) {
    Operation *outer = choice->ragged.loop;
    while (outer && !counted.contains(outer))
      outer = outer->getParentOp();
    if (!outer && counted.insert(choice->ragged.loop).second)
      budget += static_cast<double>(choice->ragged.size);
  }
  double price = kCodePrice;
  for (int round = 0; round < kMostPriceRises; ++round, price *= 2) {
    DenseMap<Operation *, double> growth;
    double total = 0;
    for (Choice *choice : choices) {
      Operation *loop = choice->ragged.loop;
      double added = choice->choose(static_cast<double>(choice->ragged.size) +
                                        growth.lookup(loop),
                                    price, costModel);
      total += added;
      while ((loop = loop->getParentOp()))
        growth[loop] += added;
    }
    if (total <= budget)
      return;
  }
}

/// A loop that overlaps its tiles puts off stores, which the copy of a padded
/// loop inside it would miss. Such a loop chooses again.
static void avoidPadsInOverlaps(ArrayRef<Choice *> choices,
                                const CostModel &costModel) {
  DenseSet<Operation *> overlapping;
  for (Choice *choice : llvm::reverse(choices)) {
    Operation *outer = choice->ragged.loop;
    while (outer && !overlapping.contains(outer))
      outer = outer->getParentOp();
    auto pads = [](Treatment treatment) {
      return treatment.strategy == Strategy::Pad ||
             treatment.strategy == Strategy::PadMask;
    };
    for (Candidate &candidate : choice->candidates)
      if (outer && pads(candidate.treatment))
        candidate.whyNot = "an enclosing loop overlaps its tiles";
    if (outer && pads(choice->best))
      choice->choose(static_cast<double>(choice->ragged.size), kCodePrice,
                     costModel);
    if (choice->best.strategy == Strategy::Overlap)
      overlapping.insert(choice->ragged.loop);
  }
}

SmallVector<Decision> mask::chooseTreatments(ArrayRef<RaggedLoop> loops,
                                             Strategy option,
                                             const ExtentAnalysis &extents,
                                             const Target &target,
                                             const CostModel &costModel) {
  std::deque<Choice> choices;
  llvm::MapVector<Operation *, SmallVector<Choice *>> nests;
  for (const RaggedLoop &ragged : loops)
    if (ragged.hasEdge())
      nests[getNest(ragged.loop)].push_back(
          &choices.emplace_back(ragged, option, extents, target));
  for (ArrayRef<Choice *> nest : llvm::make_second_range(nests)) {
    chooseForNest(nest, costModel);
    avoidPadsInOverlaps(nest, costModel);
  }

  SmallVector<Decision> decisions(loops.size());
  // In the order of the source.
  for (const Choice &choice : llvm::reverse(choices)) {
    choice.explain();
    decisions[&choice.ragged - loops.data()] = {
        choice.best, choice.overlap, choice.best.strategy == choice.request};
  }
  return decisions;
}
