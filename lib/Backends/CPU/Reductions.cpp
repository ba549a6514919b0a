// Lowers reductions, scans and contractions: as a tree where the order is free
// and lanes are combined, else step by step with the kept dimensions in lanes.

#include "Lowering.h"

#include "Analysis/Domain.h"
#include "Analysis/Reduction.h"
#include "IR/Traps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::mask;

namespace {
/// One vector for each operand of a reduction.
using Bundle = SmallVector<Value, 2>;
/// The next accumulators, from the inputs and the old ones.
using Combiner = std::function<Bundle(const Bundle &, const Bundle &,
                                      function_ref<Value()> getActive)>;
using Merge = function_ref<Bundle(const Bundle &, const Bundle &)>;

/// What the three ops have in common.
struct Fold {
  Operation *op;
  SmallVector<OpOperand *> inputs;
  SmallVector<OpOperand *> inits;
  Combiner combine;
};
} // namespace

static Bundle getBundle(ArrayRef<Unrolled> unrolledTiles, int64_t row,
                        int64_t column) {
  return llvm::map_to_vector<2>(unrolledTiles, [&](const Unrolled &unrolled) {
    return unrolled.at(row, column);
  });
}

static void setBundle(MutableArrayRef<Unrolled> unrolledTiles, int64_t row,
                      int64_t column, const Bundle &bundle) {
  for (auto [unrolled, vector] : llvm::zip(unrolledTiles, bundle))
    unrolled.at(row, column) = vector;
}

static Type getElement(Value value) {
  return getElementTypeOf(value.getType());
}

/// The dimensions that are kept, in the order of the accumulators.
static SmallVector<int64_t> getKeptDims(const Fold &fold) {
  if (!isa<TileType>(fold.inits[0]->get().getType()))
    return {};
  return getDomainDims(*fold.inits[0]);
}

static SmallVector<Unrolled> getInits(Lowering &b, const Fold &fold,
                                      const Box &kept, int64_t lanes) {
  SmallVector<Unrolled> unrolledTiles;
  for (OpOperand *init : fold.inits) {
    bool isTile = isa<TileType>(init->get().getType());
    Unrolled unrolled = isTile ? b.rechunk(b.getUnrolled(init->get()), lanes)
                               : b.spread(*init, kept, lanes);
    llvm::copy(kept.extents, unrolled.extents.begin());
    unrolledTiles.push_back(unrolled);
  }
  return unrolledTiles;
}

/// The same vectors, valid wherever they are valid along `dims`.
static Unrolled cutAlong(Lowering &b, Unrolled unrolled,
                         ArrayRef<int64_t> dims) {
  for (int64_t dim : getOtherDims(unrolled.getRank(), dims)) {
    bool isLast = dim + 1 == unrolled.getRank();
    unrolled.extents[dim] =
        b.length(isLast ? unrolled.getNumColumns() * unrolled.getLanes()
                        : unrolled.shape[dim]);
  }
  return unrolled;
}

/// An unrolled tile of one element in each row, as an unrolled tile of rank 1.
static Unrolled columnToRow(Lowering &b, const Unrolled &column) {
  Unrolled row = b.transpose(column, {1, 0});
  static_cast<Box &>(row) = row.pick(1);
  return row;
}

/// Combines in row-major order. `prefixes`, if given, gets the accumulators
/// after each step.
static SmallVector<Unrolled>
foldInOrder(Lowering &b, const Fold &fold,
            SmallVector<Unrolled> *prefixes = nullptr) {
  Box domain = b.getDomain(fold.op);
  SmallVector<int64_t> combined = getCombinedDims(fold.op);
  SmallVector<int64_t> kept = getKeptDims(fold);
  auto order = to_vector(llvm::concat<int64_t>(combined, kept));
  SmallVector<int64_t> places = invertPermutationVector(order);
  Box box = domain.pick(order);
  if (kept.empty()) {
    box.shape.push_back(1);
    box.extents.push_back(b.length(1));
  }
  int64_t lanes =
      b.getLanes(getElement(fold.inits[0]->get()), box.extents.back().max);
  auto arrange = [&](Value tile, ArrayRef<int64_t> dims) {
    auto placed =
        llvm::map_to_vector(dims, [&](int64_t dim) { return places[dim]; });
    return b.broadcast(b.getUnrolled(tile), box, placed, lanes);
  };

  SmallVector<Unrolled> inputs;
  for (OpOperand *input : fold.inputs)
    inputs.push_back(arrange(input->get(), getDomainDims(*input)));
  std::optional<Unrolled> extra;
  if (auto op = dyn_cast<MaskableOpInterface>(fold.op); op && op.getExtraMask())
    extra = arrange(op.getExtraMask(), op.getMaskedDims());
  SmallVector<Unrolled> accumulators =
      getInits(b, fold, domain.pick(kept), lanes);
  SmallVector<Unrolled> steps;
  for (const Unrolled &accumulator : accumulators)
    steps.push_back(
        b.makeUnrolled(box, accumulator.type.getElementType(), lanes));

  Unrolled counted =
      cutAlong(b, inputs[0], to_vector(llvm::seq<int64_t>(combined.size())));
  inputs[0].forEachLive([&](int64_t row, int64_t column) {
    int64_t keptRow = row % accumulators[0].getNumRows();
    Value passes = extra ? extra->at(row, column) : Value();
    Bundle old = getBundle(accumulators, keptRow, column);
    Bundle next = fold.combine(getBundle(inputs, row, column), old, [&] {
      return b.both(b.getValid(inputs[0], row, column), passes);
    });
    Value counts = b.both(b.getValid(counted, row, column), passes);
    for (auto [value, previous] : llvm::zip(next, old))
      value = b.select(counts, value, previous);
    setBundle(accumulators, keptRow, column, next);
    setBundle(steps, row, column, next);
  });
  if (!prefixes)
    return accumulators;
  for (const Unrolled &unrolled : steps)
    prefixes->push_back(kept.empty() ? columnToRow(b, unrolled)
                                     : b.broadcast(unrolled, domain, order));
  return accumulators;
}

static Bundle mergeAll(ArrayRef<Bundle> bundles, Merge merge) {
  if (bundles.size() == 1)
    return bundles[0];
  Bundle low = mergeAll(bundles.take_front(bundles.size() / 2), merge);
  return merge(mergeAll(bundles.drop_front(bundles.size() / 2), merge), low);
}

/// Combines the lanes of each of `rows`, and leaves the totals in their order
/// in as few vectors as hold them. Rows share the shuffles in pairs, first
/// within 128 bits, where shuffles are cheap. A single row takes the same tree,
/// so that a total does not depend on how many rows are beside it.
static SmallVector<Bundle> mergeLanes(UnrollBuilder &b,
                                      SmallVector<Bundle> rows, Merge merge) {
  auto type = cast<VectorType>(rows[0][0].getType());
  int64_t lanes = type.getNumElements();
  int64_t partials = lanes;
  auto mergePairs = [&](function_ref<int64_t(int64_t, int64_t)> source) {
    SmallVector<Bundle> merged;
    for (size_t k = 0; k < rows.size(); k += 2) {
      std::array<Bundle, 2> sides;
      for (int64_t side : {0, 1})
        for (auto [lhs, rhs] :
             llvm::zip(rows[k], rows[std::min(k + 1, rows.size() - 1)]))
          sides[side].push_back(b.shuffle(lhs, rhs, lanes, [&](int64_t lane) {
            return source(lane, side);
          }));
      merged.push_back(merge(sides[1], sides[0]));
    }
    rows = merged;
    partials /= 2;
  };

  int64_t group =
      std::clamp<int64_t>(128 / getLaneBits(type.getElementType()), 1, lanes);
  bool isAlone = rows.size() == 1;
  for (int64_t step = 1; step < group; step *= 2)
    mergePairs([&](int64_t lane, int64_t side) {
      if (isAlone)
        return lane ^ (side * step);
      int64_t within = lane % group * 2 + side;
      return within / group * lanes + lane - lane % group + within % group;
    });
  while (partials > 1) {
    if (rows.size() == 1)
      lanes /= 2;
    mergePairs([&](int64_t lane, int64_t side) {
      return (lane / group * 2 + side) * group + lane % group;
    });
  }
  return rows;
}

/// Combines `inputs`, which cover the domain, as a tree. Lanes that do not
/// count hold `neutrals`. If there are none, each bundle ends with a mask of
/// the lanes that count.
static SmallVector<Unrolled> foldAsTree(Lowering &b, const Fold &fold,
                                        ArrayRef<Unrolled> inputs,
                                        Merge combine,
                                        ArrayRef<TypedAttr> neutrals) {
  const Unrolled &domain = inputs[0];
  int64_t lanes = domain.getLanes();
  SmallVector<int64_t> combined = getCombinedDims(fold.op);
  SmallVector<int64_t> kept = getKeptDims(fold);
  Box keptBox = domain.pick(kept);
  bool acrossLanes = llvm::is_contained(combined, domain.getRank() - 1);

  auto merge = [&](const Bundle &lhs, const Bundle &rhs) -> Bundle {
    if (!neutrals.empty())
      return combine(lhs, rhs);
    Bundle merged = combine(Bundle(lhs.begin(), lhs.end() - 1),
                            Bundle(rhs.begin(), rhs.end() - 1));
    for (auto [value, left, right] : llvm::zip(merged, lhs, rhs))
      value = b.select(lhs.back(), b.select(rhs.back(), value, left), right);
    merged.push_back(arith::OrIOp::create(b, lhs.back(), rhs.back()));
    return merged;
  };
  auto always = [&](int64_t count) {
    return b.splat(b.constant(b.getBoolAttr(true)), count);
  };

  // The vectors that meet, by the position of their first kept element.
  std::map<SmallVector<int64_t>, SmallVector<Bundle>> groups;
  std::optional<Unrolled> extra = b.getExtraMask(fold.op, domain, lanes);
  Unrolled counted = cutAlong(b, domain, combined);
  domain.forEachLive([&](int64_t row, int64_t column) {
    Bundle bundle = getBundle(inputs, row, column);
    Value counts = b.both(b.getValid(counted, row, column),
                          extra ? extra->at(row, column) : Value());
    for (auto [value, neutral] : llvm::zip(bundle, neutrals))
      value = b.select(counts, value, b.splat(b.constant(neutral), lanes));
    if (neutrals.empty())
      bundle.push_back(b.both(counts, always(lanes)));
    SmallVector<int64_t> position = domain.getPosition(row);
    position.push_back(column * lanes);
    auto key =
        llvm::map_to_vector(kept, [&](int64_t dim) { return position[dim]; });
    key.resize(std::max<size_t>(key.size(), 1));
    groups[key].push_back(bundle);
  });

  // The totals of each row of the result, column by column.
  std::map<SmallVector<int64_t>, SmallVector<Bundle>> totals;
  for (auto &[key, bundles] : groups)
    totals[to_vector(ArrayRef(key).drop_back())].push_back(
        mergeAll(bundles, merge));
  for (auto &[key, bundles] : totals) {
    if (acrossLanes)
      bundles = mergeLanes(b, bundles, merge);
  }
  if (!totals.empty())
    lanes = cast<VectorType>(totals.begin()->second[0][0].getType())
                .getNumElements();

  SmallVector<Unrolled> results = getInits(b, fold, keptBox, lanes);
  for (auto &[key, bundles] : totals) {
    int64_t row = results[0].getRow(key);
    for (int64_t column : llvm::seq<int64_t>(bundles.size())) {
      Bundle init = getBundle(results, row, column);
      if (neutrals.empty())
        init.push_back(always(lanes));
      setBundle(results, row, column, merge(bundles[column], init));
    }
  }
  return results;
}

static void defineAll(Lowering &b, ValueRange results,
                      ArrayRef<Unrolled> unrolledTiles) {
  for (auto [result, unrolled] : llvm::zip_equal(results, unrolledTiles))
    b.define(result, unrolled);
}

/// The fold of a `mask.reduce` or `mask.scan`.
static Fold getRegionFold(Lowering &b, Operation *op, unsigned count) {
  Fold fold{op, {}, {}, nullptr};
  for (unsigned k : llvm::seq(count)) {
    fold.inputs.push_back(&op->getOpOperand(k));
    fold.inits.push_back(&op->getOpOperand(count + k));
  }
  fold.combine = [&b, op](const Bundle &inputs, const Bundle &accumulators,
                          function_ref<Value()> getActive) -> Bundle {
    auto arguments = llvm::to_vector_of<Value>(
        llvm::concat<const Value>(inputs, accumulators));
    return applyToLanes(b, op->getRegion(0).front(), arguments, getActive);
  };
  return fold;
}

void mask::lower(Lowering &b, ReduceOp op) {
  Fold fold = getRegionFold(b, op, op.getInputs().size());
  // A tree also combines lanes that do not count, which must be harmless.
  if (!op.isReorderable() || mayTrap(op))
    return defineAll(b, op.getResults(), foldInOrder(b, fold));

  allowWrapping(op.getRegion());
  Box domain = b.getDomain(op);
  int64_t lanes =
      b.getLanes(getElement(op.getInputs()[0]), domain.extents.back().max);
  SmallVector<Unrolled> inputs;
  for (OpOperand *input : fold.inputs)
    inputs.push_back(b.spread(*input, domain, lanes));
  SmallVector<TypedAttr> neutrals = llvm::map_to_vector(
      matchReductions(op), [](const Reduction &each) { return each.neutral; });
  auto combine = [&](const Bundle &lhs, const Bundle &rhs) {
    return fold.combine(lhs, rhs, [] { return Value(); });
  };
  defineAll(b, op.getResults(), foldAsTree(b, fold, inputs, combine, neutrals));
}

void mask::lower(Lowering &b, ScanOp op) {
  if (lowerAlongLanes(b, op))
    return;
  SmallVector<Unrolled> prefixes;
  defineAll(
      b, op.getCarries(),
      foldInOrder(b, getRegionFold(b, op, op.getInputs().size()), &prefixes));
  defineAll(b, op.getScanned(), prefixes);
}

static arith::FastMathFlags getFlags(ContractOp op) {
  return op.getOrdered() ? arith::FastMathFlags::none
                         : arith::FastMathFlags::contract;
}

Value mask::multiplyFactors(UnrollBuilder &b, ContractOp op, Value lhs,
                            Value rhs) {
  Type element = getElement(op.getAcc());
  auto extend = [&](Value vector, bool isUnsigned) -> Value {
    Type type = cast<VectorType>(vector.getType()).clone(element);
    if (vector.getType() == type)
      return vector;
    if (isa<FloatType>(element))
      return arith::ExtFOp::create(b, type, vector);
    if (isUnsigned)
      return arith::ExtUIOp::create(b, type, vector);
    return arith::ExtSIOp::create(b, type, vector);
  };
  lhs = extend(lhs, op.getLhsUnsigned());
  rhs = extend(rhs, op.getRhsUnsigned());
  if (isa<FloatType>(element))
    return arith::MulFOp::create(b, lhs, rhs, getFlags(op));
  return arith::MulIOp::create(b, lhs, rhs);
}

Value mask::addTerms(UnrollBuilder &b, ContractOp op, Value lhs, Value rhs) {
  if (isa<FloatType>(getElement(op.getAcc())))
    return arith::AddFOp::create(b, lhs, rhs, getFlags(op));
  return arith::AddIOp::create(b, lhs, rhs);
}

void mask::lower(Lowering &b, ContractOp op) {
  Type element = getElement(op.getAcc());
  bool isFloat = isa<FloatType>(element);
  auto multiply = [&](const Bundle &factors) {
    return multiplyFactors(b, op, factors[0], factors[1]);
  };
  auto add = [&](const Bundle &lhs, const Bundle &rhs) -> Bundle {
    return {addTerms(b, op, rhs[0], lhs[0])};
  };
  Fold fold{op,
            {&op.getLhsMutable(), &op.getRhsMutable()},
            {&op.getAccMutable()},
            [&](const Bundle &factors, const Bundle &sum, auto) {
              return add({multiply(factors)}, sum);
            }};

  // A chain of multiply-adds is best, unless it would run in a single lane.
  Box domain = b.getDomain(op);
  SmallVector<int64_t> kept = getKeptDims(fold);
  if (op.getOrdered() || !llvm::is_sorted(kept) ||
      (!kept.empty() && kept.back() == domain.getRank() - 1) ||
      (kept.size() > 1))
    return defineAll(b, op->getResults(), foldInOrder(b, fold));

  Unrolled products = b.makeUnrolled(domain, element);
  std::array factors{b.spread(op.getLhsMutable(), domain, products.getLanes()),
                     b.spread(op.getRhsMutable(), domain, products.getLanes())};
  products.forEachLive([&](int64_t row, int64_t column) {
    products.at(row, column) = multiply(getBundle(factors, row, column));
  });
  TypedAttr neutral = isFloat ? TypedAttr(b.getFloatAttr(element, -0.0))
                              : b.getZeroAttr(element);
  defineAll(b, op->getResults(), foldAsTree(b, fold, products, add, neutral));
}
