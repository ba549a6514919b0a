// Reductions, scans and contractions. Upstream's ops may reorder, and know only
// some combiners. Any other op becomes a loop over the elements that it
// combines, which works on all its results at once.

#include "VectorBuilder.h"

#include "Analysis/Domain.h"
#include "Analysis/Reduction.h"
#include "Mask/IR/Combiners.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::nd;
using vector::CombiningKind;

namespace {
/// Combines vectors of an op's domain in row-major order. Each is laid out as a
/// matrix with a row for each step, and a column for each result.
class OrderedFold {
public:
  using Step = function_ref<Values(ValueRange elements, ValueRange accumulators,
                                   Value active)>;

  OrderedFold(VectorBuilder &b, Operation *op)
      : b(b), shape(getDomainCapacities(op)), order(getCombinedDims(op)) {
    SmallVector<int64_t> keptDims =
        getOtherDims(static_cast<int64_t>(shape.size()), order);
    steps = ShapedType::getNumElements(selectDims(shape, order));
    kept = selectDims(shape, keptDims);
    columns = ShapedType::getNumElements(kept);
    order.append(keptDims);
  }

  /// Returns the last accumulators. With `scans`, the accumulators after each
  /// element come before them.
  Values run(ValueRange inputs, ValueRange inits, bool scans, Step step) {
    Values carried(inputs);
    carried.push_back(b.orAll(b.getActive(), shape));
    for (Value &input : carried)
      input = toMatrix(input);
    size_t numMatrices = carried.size();
    for (Value init : inits)
      carried.push_back(b.reshape(init, columns));
    for (Value init : scans ? inits : ValueRange())
      carried.push_back(toMatrix(
          b.zero(VectorType::get(shape, getElementTypeOf(init.getType())))));

    carried = b.repeat(steps, carried, [&](Value trip, ValueRange values) {
      Values next(values);
      Values rows;
      for (Value &matrix : MutableArrayRef(next).take_front(numMatrices))
        rows.push_back(takeRow(matrix, trip));
      Value active = rows.pop_back_val();
      ValueRange old = values.slice(numMatrices, inits.size());
      for (auto [k, result] : llvm::enumerate(step(rows, old, active))) {
        next[numMatrices + k] = b.select(active, result, old[k]);
        if (scans)
          putRow(next[numMatrices + inits.size() + k], trip,
                 next[numMatrices + k]);
      }
      return next;
    });

    Values results;
    for (Value matrix : llvm::drop_begin(carried, numMatrices + inits.size()))
      results.push_back(b.transpose(b.reshape(matrix, selectDims(shape, order)),
                                    invertPermutationVector(order)));
    for (auto [init, last] :
         llvm::zip(inits, llvm::drop_begin(carried, numMatrices)))
      results.push_back(isa<VectorType>(init.getType()) ? b.reshape(last, kept)
                                                        : b.extractOnly(last));
    return results;
  }

private:
  Value toMatrix(Value vector) {
    vector = b.transpose(vector, order);
    return columns == 1 ? b.reshape(vector, steps)
                        : b.reshape(vector, {steps, columns});
  }

  /// Upstream cannot lower the extraction of a row that is no constant. So the
  /// rows move up by one in each trip, and `last` comes in below.
  Value shift(Value matrix, Value last) {
    return vector::ShuffleOp::create(
        b, matrix, last, llvm::to_vector(llvm::seq<int64_t>(1, steps + 1)));
  }

  Value takeRow(Value &matrix, Value trip) {
    if (columns == 1)
      return b.reshape(vector::ExtractOp::create(b, matrix, OpFoldResult(trip)),
                       1);
    Value row = vector::ExtractOp::create(b, matrix, 0);
    matrix = shift(matrix, matrix);
    return row;
  }

  void putRow(Value &matrix, Value trip, Value row) {
    matrix = columns == 1 ? vector::InsertOp::create(b, b.extractOnly(row),
                                                     matrix, OpFoldResult(trip))
                          : shift(matrix, b.reshape(row, {1, columns}));
  }

  VectorBuilder &b;
  SmallVector<int64_t> shape, order, kept;
  int64_t steps, columns;
};
} // namespace

template <typename Op>
static Values foldInOrder(VectorBuilder &b, Op op) {
  return OrderedFold(b, op).run(
      b.get(op.getInputsMutable()), b.get(op.getInitsMutable()),
      isa<ScanOp>(*op),
      [&](ValueRange elements, ValueRange accumulators, Value active) {
        return b.apply(
            *op.getBody(),
            llvm::to_vector(llvm::concat<Value>(elements, accumulators)),
            [&] { return active; });
      });
}

namespace {
struct Combiner {
  CombiningKind kind;
  TypedAttr neutral;
};
} // namespace

/// A combiner of upstream's for each input of `op`, or none at all.
template <typename Op>
static SmallVector<Combiner> matchCombiners(Op op) {
  SmallVector<Combiner> combiners;
  Block &body = *op.getBody();
  unsigned count = op.getInputs().size();
  for (unsigned k : llvm::seq(count)) {
    Operation *combiner =
        op.isReorderable() ? matchCombiner(body, count + k, k) : nullptr;
    std::optional<CombiningKind> kind = linalg::getCombinerOpKind(combiner);
    if (!kind ||
        !llvm::is_contained(combiner->getOperands(), body.getArgument(k)))
      return {};
    combiners.push_back({*kind, *getNeutralValue(combiner)});
  }
  return combiners;
}

/// Whether `init` is a constant that no element can change.
static bool absorbs(CombiningKind kind, Value init) {
  APInt value;
  if (!matchPattern(init, m_ConstantInt(&value)))
    return false;
  switch (kind) {
  case CombiningKind::AND:
  case CombiningKind::MUL:
  case CombiningKind::MINUI:
    return value.isZero();
  case CombiningKind::OR:
  case CombiningKind::MAXUI:
    return value.isAllOnes();
  case CombiningKind::MAXSI:
    return value.isMaxSignedValue();
  case CombiningKind::MINSI:
    return value.isMinSignedValue();
  default:
    return false;
  }
}

static Value reduce(VectorBuilder &b, Operation *op, Combiner combiner,
                    Value input, Value init) {
  // Upstream's lowering folds one step of such a reduction in each round, and
  // fails after ten rounds.
  if (absorbs(combiner.kind, init))
    return init;
  Value mask = b.getActive();
  ArrayRef<int64_t> shape = getShapeOf(input.getType());
  // Under a mask, upstream's lowering to LLVM gives the idle lanes of two kinds
  // a value that is not neutral. And its canonicalizer turns a reduction of one
  // element that is off into that element.
  if (combiner.kind == CombiningKind::MAXIMUMF ||
      combiner.kind == CombiningKind::MINIMUMF ||
      ShapedType::getNumElements(selectDims(shape, getCombinedDims(op))) == 1)
    input = b.select(std::exchange(mask, nullptr), input,
                     arith::ConstantOp::create(b, combiner.neutral));
  SmallVector<bool> isReduced(shape.size());
  for (int64_t dim : getCombinedDims(op))
    isReduced[dim] = true;
  return b
      .underMask(vector::MultiDimReductionOp::create(b, input, init, isReduced,
                                                     combiner.kind),
                 mask)
      ->getResult(0);
}

/// `x > acc ? x : acc` skips a NaN among the elements, as `maxnumf` does, but
/// keeps one in the initial value. So that joins last.
static Value reduceBySelect(VectorBuilder &b, ReduceOp op,
                            const Reduction &reduction) {
  bool isMaximum = cast<FloatAttr>(reduction.neutral).getValue().isNegative();
  Value init = b.get(op.getInitsMutable())[0];
  Value start = arith::ConstantOp::create(b, reduction.neutral);
  bool isScalar = !isa<VectorType>(init.getType());
  Value best =
      reduce(b, op,
             {isMaximum ? CombiningKind::MAXNUMF : CombiningKind::MINNUMF,
              reduction.neutral},
             b.get(op.getInputsMutable())[0],
             isScalar ? start : b.spread(start, getShapeOf(init.getType())));
  auto predicate =
      isMaximum ? arith::CmpFPredicate::OGT : arith::CmpFPredicate::OLT;
  return b.select(arith::CmpFOp::create(b, predicate, best, init), best, init);
}

void nd::lower(VectorBuilder &b, ReduceOp op) {
  if (SmallVector<Reduction> reductions = matchReductions(op);
      reductions.size() == 1 && isa<arith::SelectOp>(reductions[0].ops.back()))
    return b.replace(reduceBySelect(b, op, reductions[0]));
  Values results;
  for (auto [combiner, input, init] :
       llvm::zip(matchCombiners(op), b.get(op.getInputsMutable()),
                 b.get(op.getInitsMutable())))
    results.push_back(reduce(b, op, combiner, input, init));
  b.replace(results.empty() ? foldInOrder(b, op) : results);
}

void nd::lower(VectorBuilder &b, ScanOp op) {
  SmallVector<Combiner> combiners = matchCombiners(op);
  // `vector.scan` takes no indices.
  if (b.basicForms || combiners.size() != 1 ||
      op.getTileType().getElementType().isIndex())
    return b.replace(foldInOrder(b, op));
  auto [kind, neutral] = combiners[0];
  Value input = b.get(op.getInputsMutable())[0];
  Value init = b.get(op.getInitsMutable())[0];
  // An idle lane comes after the valid ones, and an inclusive scan ignores its
  // initial value.
  Value scanned =
      vector::ScanOp::create(b, kind, input,
                             b.reshape(init, getShapeOf(init.getType())),
                             op.getDimension(), /*inclusive=*/true)
          .getDest();
  b.replace({vector::makeArithReduction(b, b.getLoc(), kind, scanned,
                                        b.spread(op.getInitsMutable()[0])),
             reduce(b, op, combiners[0], input, init)});
}

bool nd::isVectorContraction(ContractOp op) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  // A sum runs along both factors, and any other loop along at least one.
  auto fits = [&](unsigned loop) {
    bool inLhs = maps[0].isFunctionOfDim(loop),
         inRhs = maps[1].isFunctionOfDim(loop);
    return maps[2].isFunctionOfDim(loop) ? inLhs || inRhs : inLhs && inRhs;
  };
  return !op.getOrdered() && !getCombinedDims(op).empty() &&
         !getElementTypeOf(op.getType()).isIndex() &&
         llvm::all_of(llvm::seq(maps[2].getNumDims()), fits);
}

static Value extend(VectorBuilder &b, Value factor, Type element,
                    bool isUnsigned) {
  auto type = cast<VectorType>(factor.getType()).clone(element);
  if (type == factor.getType())
    return factor;
  if (isa<FloatType>(element))
    return arith::ExtFOp::create(b, type, factor);
  return isUnsigned ? arith::ExtUIOp::create(b, type, factor).getResult()
                    : arith::ExtSIOp::create(b, type, factor);
}

/// Multiplies over the whole domain, and then adds.
static Value spellOut(VectorBuilder &b, ContractOp op, Value lhs, Value rhs) {
  SmallVector<int64_t> shape = op.getLoopCapacities();
  Value products = vector::makeArithReduction(
      b, b.getLoc(), CombiningKind::MUL,
      b.spread(lhs, shape, getDomainDims(op.getLhsMutable())),
      b.spread(rhs, shape, getDomainDims(op.getRhsMutable())));
  // The accumulator's dimensions need not be in the order of the loops.
  Value acc = b.get(op.getAccMutable());
  SmallVector<int64_t> back;
  if (isa<VectorType>(acc.getType())) {
    SmallVector<int64_t> dims = getDomainDims(op.getAccMutable());
    for (int64_t dim : dims)
      back.push_back(
          llvm::count_if(dims, [&](int64_t other) { return other < dim; }));
    acc = b.transpose(acc, invertPermutationVector(back));
  }
  Type element = getElementTypeOf(op.getType());
  auto add = [&](ValueRange terms, ValueRange sums, Value) -> Values {
    return {vector::makeArithReduction(b, b.getLoc(), CombiningKind::ADD,
                                       terms[0], sums[0])};
  };
  if (getCombinedDims(op).empty() && !shape.empty())
    acc = add(products, acc, nullptr)[0];
  else if (op.getOrdered() || shape.empty())
    acc = OrderedFold(b, op).run(products, acc, /*scans=*/false, add)[0];
  else
    acc = reduce(b, op,
                 {CombiningKind::ADD, isa<FloatType>(element)
                                          ? b.getFloatAttr(element, -0.0)
                                          : b.getZeroAttr(element)},
                 products, acc);
  return b.transpose(acc, back);
}

void nd::lower(VectorBuilder &b, ContractOp op) {
  Value lhs = b.get(op.getLhsMutable()), rhs = b.get(op.getRhsMutable());
  // `vector.contract` extends two factors of one type itself, with their sign.
  if (b.basicForms || !isVectorContraction(op) || op.getLhsUnsigned() ||
      op.getRhsUnsigned() ||
      getElementTypeOf(lhs.getType()) != getElementTypeOf(rhs.getType())) {
    lhs = extend(b, lhs, getElementTypeOf(op.getType()), op.getLhsUnsigned());
    rhs = extend(b, rhs, getElementTypeOf(op.getType()), op.getRhsUnsigned());
  }
  if (!isVectorContraction(op))
    return b.replace(spellOut(b, op, lhs, rhs));
  SmallVector<Attribute> iterators(
      op.getLoopCapacities().size(),
      b.getAttr<vector::IteratorTypeAttr>(vector::IteratorType::parallel));
  for (int64_t loop : getCombinedDims(op))
    iterators[loop] =
        b.getAttr<vector::IteratorTypeAttr>(vector::IteratorType::reduction);
  Value mask = b.getActive();
  b.replace(b.underMask(vector::ContractionOp::create(
                            b, lhs, rhs, b.get(op.getAccMutable()),
                            op.getIndexingMaps(), b.getArrayAttr(iterators)),
                        mask)
                ->getResults());
}

/// The op has no mask. A step on the padding of both factors changes nothing,
/// so each is padded from where either ends.
void nd::lower(VectorBuilder &b, InnerTiledOp op) {
  SmallVector<AffineMap> maps = op.getFullMaps();
  SmallVector<Box> boxes;
  SmallVector<Extent> loops(maps[0].getNumDims(), Extent{INT64_MAX, {}});
  for (auto [operand, map] : llvm::zip_equal(op->getOpOperands(), maps))
    for (auto [dim, extent] :
         llvm::enumerate(boxes.emplace_back(b.getBox(operand)).extents))
      loops[map.getDimPosition(dim)].intersect(extent);
  Values vectors;
  for (auto [operand, map, box] :
       llvm::zip_equal(op->getOpOperands(), maps, boxes)) {
    unsigned side = operand.getOperandNumber();
    for (auto [dim, extent] : llvm::enumerate(box.extents))
      if (unsigned loop = map.getDimPosition(dim);
          !maps[2].isFunctionOfDim(loop) ||
          (side == 2 && loop < op.getNumOuterLoops()))
        extent = loops[loop];
    Value vector = b.get(operand);
    Type element = getElementTypeOf(vector.getType());
    // An instruction may mix its lanes, so none holds poison.
    Value padding = arith::ConstantOp::create(
        b, side == 2 ? b.getZeroAttr(element)
                     : op.getKind().getPaddingValue(side, element));
    vectors.push_back(b.select(b.createMask(box), vector, padding));
  }
  b.replace(InnerTiledOp::create(b, vectors, op.getKind(), op.getOuterMaps(),
                                 op.getOrdered())
                .getResult(),
            boxes[2]);
}
