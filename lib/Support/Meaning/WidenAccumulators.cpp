// Expects any IR. Leaves each sum, product and contraction of narrow floats
// that is not ordered as the same op on an `f32` accumulator, between an
// extension and a rounding. No later pass need then know which types are
// narrow, and any schedule rounds once.

#include "Mask/IR/Combiners.h"
#include "Mask/Transforms/Passes.h"
#include "OneOp.h"
#include "Support/TensorOps.h"
#include "Target/Thresholds.h"
#include "Widener.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::mask {
#define GEN_PASS_DEF_WIDENACCUMULATORSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

/// The values from `accumulator` to `next`, if all that happens on the way is
/// that terms are added to it, or that it is multiplied by factors, perhaps
/// under a condition. Empty otherwise.
static SetVector<Value> findChain(BlockArgument accumulator, Value next) {
  SetVector<Value> chain;
  if (!isNarrowFloat(accumulator.getType()))
    return {};
  chain.insert(accumulator);
  DenseSet<Operation *> sums, products;
  for (size_t k = 0; k < chain.size(); ++k) {
    for (OpOperand &use : chain[k].getUses()) {
      Operation *op = use.getOwner();
      unsigned operand = use.getOperandNumber();
      if (op == accumulator.getOwner()->getTerminator())
        continue;
      if (isa<scf::YieldOp>(op) && isa<scf::IfOp>(op->getParentOp())) {
        chain.insert(op->getParentOp()->getResult(operand));
        continue;
      }
      bool adds = isa<arith::AddFOp>(op) ||
                  (isa<arith::SubFOp>(op) && operand == 0) ||
                  (isa<math::FmaOp>(op) && operand == 2);
      // An op that takes the accumulator twice adds no term.
      bool isStep = (adds || isa<arith::MulFOp>(op)) &&
                    (adds ? sums : products).insert(op).second;
      if (!isStep && !isa<arith::SelectOp>(op))
        return {};
      chain.insert(op->getResult(0));
    }
  }
  if (!chain.contains(next) || sums.empty() == products.empty())
    return {};
  return chain;
}

/// `term` in `f32`. A product in a sum makes a contraction, which does not
/// round it.
static Value widenTerm(OpBuilder &b, Value term, Block *body, bool isInSum,
                       Widener &widener) {
  auto product = term.getDefiningOp<arith::MulFOp>();
  if (!isInSum || !product || !body->findAncestorOpInBlock(*product))
    return widener.extend(b, term);
  Value lhs = widener.extend(b, product.getLhs());
  Value rhs = widener.extend(b, product.getRhs());
  return arith::MulFOp::create(b, term.getLoc(), lhs, rhs,
                               product.getFastmath());
}

/// Gives the values of `chain` the type `f32`, and has the body yield its
/// operand `result` in it.
static void widenChain(const SetVector<Value> &chain, unsigned result,
                       Widener &widener) {
  Block *body = cast<BlockArgument>(chain.front()).getOwner();
  Type narrow = chain.front().getType();
  OpBuilder b(narrow.getContext());
  bool isSum = llvm::none_of(
      chain, [](Value link) { return link.getDefiningOp<arith::MulFOp>(); });
  for (Value link : chain)
    link.setType(b.getF32Type());
  for (Value link : llvm::drop_begin(chain)) {
    Operation *op = link.getDefiningOp();
    SmallVector<OpOperand *> operands(
        llvm::make_pointer_range(op->getOpOperands()));
    for (Region &arm : op->getRegions())
      operands.push_back(&arm.front().getTerminator()->getOpOperand(
          cast<OpResult>(link).getResultNumber()));
    for (OpOperand *operand : operands) {
      Value term = operand->get();
      if (term.getType() != narrow)
        continue;
      b.setInsertionPoint(operand->getOwner());
      operand->set(
          widenTerm(b, term, body, isSum && !isa<math::FmaOp>(op), widener));
      Operation *old = term.getDefiningOp();
      if (isa_and_present<arith::MulFOp>(old) && old->use_empty())
        old->erase();
    }
  }
  // Another result may hold the sums so far.
  b.setInsertionPoint(body->getTerminator());
  for (OpOperand &yielded : body->getTerminator()->getOpOperands())
    if (yielded.getOperandNumber() != result && chain.contains(yielded.get()))
      yielded.set(widener.round(b, yielded.get(), narrow));
}

/// Copies the elements of `source` that `map` names, converted, to `dest`.
static Operation *convertArray(OpBuilder &b, Operation *model, Value source,
                               Value dest, AffineMap map, Widener &widener) {
  Type element = getElementTypeOf(dest.getType());
  auto op = linalg::GenericOp::create(
      b, model->getLoc(),
      isa<TensorType>(dest.getType()) ? TypeRange(dest.getType()) : TypeRange(),
      source, dest, SmallVector(2, map),
      SmallVector(map.getNumDims(), utils::IteratorType::parallel),
      [&](OpBuilder &inner, Location loc, ValueRange elements) {
        linalg::YieldOp::create(
            inner, loc,
            element.isF32() ? widener.extend(inner, elements[0])
                            : widener.round(inner, elements[0], element));
      });
  if (auto strategy = model->getAttrOfType<StringAttr>(kStrategyAttr))
    op->setAttr(kStrategyAttr, strategy);
  return op;
}

/// Has `op` accumulate in an `f32` copy of the array `init`, of which it writes
/// what `map` names.
static void widenArray(DestinationStyleOpInterface op, OpOperand &init,
                       AffineMap map, Widener &widener) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value narrow = init.get();
  map = map.isProjectedPermutation(/*allowZeroInResults=*/true)
            ? compressUnusedDims(map)
            : b.getMultiDimIdentityMap(map.getNumResults());
  if (isa<MemRefType>(narrow.getType())) {
    auto wide = memref::AllocOp::create(
        b, memref::getMixedSizes(b, b.getLoc(), narrow), b.getF32Type());
    wide.setAlignment(kStorageAlignment);
    convertArray(b, op, narrow, wide, map, widener);
    init.set(wide);
    b.setInsertionPointAfter(op);
    convertArray(b, op, wide, narrow, map, widener);
    memref::DeallocOp::create(b, wide);
    return;
  }
  Value empty = createEmptyLike(b, b.getLoc(), narrow, b.getF32Type());
  // A fill stays one, so that it can fold into the op.
  auto fill = narrow.getDefiningOp<linalg::FillOp>();
  Operation *start =
      fill && fill.value().getType() == getElementTypeOf(narrow.getType())
          ? linalg::FillOp::create(b, widener.extend(b, fill.value()), empty)
          : convertArray(b, op, narrow, empty, map, widener);
  init.set(start->getResult(0));
  Value result = op.getTiedOpResult(&init);
  result.setType(empty.getType());
  b.setInsertionPointAfter(op);
  Operation *end = convertArray(b, op, result, narrow, map, widener);
  result.replaceAllUsesExcept(end->getResult(0), end);
}

static void widen(linalg::LinalgOp op, Widener &widener) {
  if (op.getNumReductionLoops() == 0 || op->hasAttr(kOrderedAttr))
    return;
  for (int64_t k : llvm::seq(op.getNumDpsInits())) {
    SetVector<Value> chain =
        findChain(op.getRegionOutputArgs()[k],
                  op.getBlock()->getTerminator()->getOperand(k));
    AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(k));
    if (chain.empty() || map.isPermutation())
      continue;
    // A named op would cast its inputs to the type of its output.
    IRRewriter rewriter(op);
    op = generalize(rewriter, op);
    widenChain(chain, k, widener);
    widenArray(cast<DestinationStyleOpInterface>(*op), *op.getDpsInitOperand(k),
               map, widener);
  }
}

/// A narrow product is not rounded in a sum that is wide already, either. This
/// must come before fusion, which brings in the products of other ops.
static void widenExtendedProducts(linalg::LinalgOp op, Widener &widener) {
  Block *body = op.getBlock();
  if (op->hasAttr(kOrderedAttr) ||
      !isa<linalg::GenericOp, linalg::ReduceOp>(op))
    return;
  for (auto [k, old] : llvm::enumerate(op.getRegionOutputArgs())) {
    Operation *sum = matchCombiner(*body, old.getArgNumber(), k);
    if (!isa_and_present<arith::AddFOp>(sum) || !old.getType().isF32() ||
        op.getIndexingMapsArray()[op.getNumDpsInputs() + k].isPermutation())
      continue;
    OpOperand &term = sum->getOpOperand(sum->getOperand(0) == old ? 1 : 0);
    auto extension = term.get().getDefiningOp<arith::ExtFOp>();
    if (!extension || !isNarrowFloat(extension.getIn().getType()) ||
        !extension.getIn().getDefiningOp<arith::MulFOp>())
      continue;
    OpBuilder b(sum);
    term.set(widenTerm(b, extension.getIn(), body, /*isInSum=*/true, widener));
  }
}

template <typename Op>
static void widenFold(Op op, Widener &widener) {
  Block *body = op.getBody();
  unsigned count = op.getInputs().size();
  for (unsigned k : llvm::seq(op.getOrdered() ? 0 : count)) {
    BlockArgument accumulator = body->getArgument(count + k);
    SetVector<Value> chain =
        findChain(accumulator, body->getTerminator()->getOperand(k));
    if (chain.empty())
      continue;
    // A region is a known combiner only if it takes the element as it comes.
    if (body->getArgument(k).getType() == accumulator.getType()) {
      OpBuilder b(op);
      op->setOperand(k, widener.extend(b, op->getOperand(k)));
      widener.retype(body->getArgument(k));
    }
    widenChain(chain, k, widener);
    widener.resume(op->getOpOperand(count + k));
    // A scan has two results for each accumulator.
    for (unsigned result = k; result < op->getNumResults(); result += count)
      widener.retype(op->getResult(result));
  }
}

static void widen(ContractOp op, Widener &widener) {
  if (op.getOrdered() || !isNarrowFloat(getElementTypeOf(op.getType())))
    return;
  widener.resume(op.getAccMutable());
  widener.retype(op.getResult());
}

static void widen(InnerTiledOp op, Widener &widener) {
  Type type = op.getType();
  if (op.getOrdered() || !isa<FloatDotAttr>(op.getKind()) ||
      !isNarrowFloat(getElementTypeOf(type)))
    return;
  op.moveToTiles();
  if (isa<TensorType>(type))
    return widenArray(op, op.getAccMutable(), op.getFullMaps().back(), widener);
  widener.resume(op.getAccMutable());
  widener.retype(op.getResult());
}

SmallVector<linalg::LinalgOp> mask::widenAccumulators(linalg::LinalgOp op) {
  Block *block = op->getBlock();
  Operation *before = op->getPrevNode();
  Block::iterator end = std::next(op->getIterator());
  Widener widener;
  widen(op, widener);
  SmallVector<linalg::LinalgOp> ops;
  for (Operation &each : llvm::make_range(
           before ? std::next(before->getIterator()) : block->begin(), end))
    if (auto structured = dyn_cast<linalg::LinalgOp>(each))
      ops.push_back(structured);
  return ops;
}

namespace {
struct WidenAccumulators
    : mask::impl::WidenAccumulatorsPassBase<WidenAccumulators> {
  void runOnOperation() override {
    Widener widener;
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (isa<linalg::LinalgOp, ReduceOp, ScanOp, ContractOp, InnerTiledOp>(op))
        ops.push_back(op);
    });
    for (Operation *op : ops) {
      if (auto structured = dyn_cast<linalg::LinalgOp>(op))
        widenExtendedProducts(structured, widener);
      TypeSwitch<Operation *>(op)
          .Case<ReduceOp, ScanOp>([&](auto fold) { widenFold(fold, widener); })
          .Case<linalg::LinalgOp, ContractOp, InnerTiledOp>(
              [&](auto known) { widen(known, widener); });
    }
    widener.finish();
  }
};
} // namespace
