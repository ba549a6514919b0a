#include "RaggedLoop.h"

#include "Analysis/Domain.h"
#include "Analysis/Scales.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::mask;

bool RaggedLoop::isLeft(Value value) const {
  auto left = value.getDefiningOp<arith::SubIOp>();
  return left && left.getRhs() == loop.getInductionVar() &&
         bounds.contains(left.getLhs());
}

bool RaggedLoop::cuts(const Extent &extent) const {
  return llvm::any_of(extent.terms,
                      [&](Extent::Term term) { return isLeft(term.value); });
}

bool RaggedLoop::isSimple() const {
  return bounds.size() == 1 && bounds[0] == loop.getUpperBound() &&
         limits.empty() && capacity == step;
}

bool RaggedLoop::hasEdge() const {
  return !isSimple() || !isMultipleOf(loop.getLowerBound(), step) ||
         !isMultipleOf(loop.getUpperBound(), step);
}

Strategy RaggedLoop::getRequest(Strategy otherwise) const {
  auto name = loop->getAttrOfType<StringAttr>(kStrategyAttr);
  for (Cut cut : cutOps)
    if (!name)
      name = cut.op->getAttrOfType<StringAttr>(kStrategyAttr);
  return name ? symbolizeStrategy(name).value_or(otherwise) : otherwise;
}

IndexRange RaggedLoop::getLength() const {
  IndexRange begin = getIndexRange(loop.getLowerBound());
  IndexRange end = getIndexRange(loop.getUpperBound());
  auto distance = [](int64_t from, int64_t to) {
    int64_t length = 0;
    if (to <= from)
      return length;
    return llvm::SubOverflow(to, from, length) ? INT64_MAX : length;
  };
  return {distance(begin.max, end.min), distance(begin.min, end.max)};
}

std::pair<int64_t, int64_t>
mask::countVectors(ArrayRef<Extent> box, Type element, const Target &target) {
  if (box.empty())
    return {1, 1};
  int64_t rows = 1;
  for (const Extent &extent : box.drop_back())
    rows *= extent.getRange().max;
  int64_t length = box.back().getRange().max;
  if (int64_t scale = findScale(box.back()))
    length = std::min(length, std::min(scale, length) * target.getVectorBits() /
                                  target.getBitsPerScale());
  return {rows, llvm::divideCeilSigned(length, target.getLanes(element))};
}

/// The element type that fills the op's vectors.
static Type getMainElement(Operation *op) {
  bool hasResult = op->getNumResults() > 0 && !isa<ReduceOp>(op);
  return getElementTypeOf(hasResult ? op->getResult(0).getType()
                                    : op->getOperand(0).getType());
}

static int64_t estimateSize(Operation *op, ArrayRef<Extent> domain,
                            const Target &target) {
  if (isa<BroadcastOp, NarrowOp, PadOp, IotaOp>(op))
    return 0;
  int64_t perVector = isa<TransposeOp>(op) ? 4 : op->getNumRegions() == 0;
  for (Region &region : op->getRegions())
    for (Operation &scalar : region.front().without_terminator())
      perVector += scalar.getName().getDialectNamespace() == "math" ? 10 : 1;
  auto [rows, columns] = countVectors(domain, getMainElement(op), target);
  return rows * columns * perVector;
}

/// The loop, with a constant step, that `term` counts down.
static scf::ForOp findLoop(Value term) {
  auto left = term.getDefiningOp<arith::SubIOp>();
  scf::ForOp loop =
      left ? scf::getForInductionVarOwner(left.getRhs()) : nullptr;
  if (!loop || left.getRhs() != loop.getInductionVar() ||
      loop.getUnsignedCmp() || !loop.isDefinedOutsideOfLoop(left.getLhs()) ||
      getConstantIntValue(loop.getStep()).value_or(0) <= 0)
    return nullptr;
  return loop;
}

static void addCut(RaggedLoop &ragged, Operation *op, ArrayRef<Extent> domain,
                   int64_t dim, const Target *target) {
  const Extent &extent = domain[dim];
  ragged.cutOps.push_back({op, dim});
  ragged.hasScalableTiles |= findScale(domain.back()) > 0;
  ragged.capacity = std::max(ragged.capacity, extent.bound);
  for (Extent::Term term : extent.terms)
    if (term.isIndex() && ragged.loop.isDefinedOutsideOfLoop(term.value))
      ragged.limits.insert(term.value);

  if (dim + 1 < static_cast<int64_t>(domain.size())) {
    ragged.versionStep = 1;
  } else if (target && isa<AccessOpInterface, GatherOp, ReduceOp>(op)) {
    int64_t lanes = target->getLanes(getMainElement(op));
    ragged.versionStep =
        ragged.versionStep ? std::min(ragged.versionStep, lanes) : lanes;
  }
}

SmallVector<RaggedLoop> mask::findRaggedLoops(Operation *root,
                                              const ExtentAnalysis &extents,
                                              const Target *target) {
  DenseMap<Operation *, RaggedLoop> found;
  DenseMap<Operation *, int64_t> sizes;
  SmallVector<RaggedLoop> loops;
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    int64_t size = sizes.lookup(op);
    if (hasDomain(op)) {
      SmallVector<Extent> domain = extents.getDomain(op);
      size = target ? estimateSize(op, domain, *target) : 0;
      for (auto [dim, extent] : llvm::enumerate(domain))
        for (Extent::Term term : extent.terms)
          if (scf::ForOp loop = findLoop(term.value)) {
            RaggedLoop &ragged = found[loop];
            ragged.loop = loop;
            ragged.bounds.insert(term.value.getDefiningOp()->getOperand(0));
            addCut(ragged, op, domain, static_cast<int64_t>(dim), target);
          }
    } else if (auto entry = found.find(op); entry != found.end()) {
      RaggedLoop &ragged = loops.emplace_back(std::move(entry->second));
      ragged.step = *getConstantIntValue(ragged.loop.getStep());
      ragged.size = size;
      if (ragged.versionStep == 0)
        ragged.versionStep = ragged.capacity;
    }
    sizes[op->getParentOp()] += size;
  });
  return loops;
}
