// Expects `arith.maximumf` on scalars and 1-D vectors. Leaves each long chain
// of them in x86's own `max`, followed by a test that repeats it exactly.
//
// That instruction errs only on a NaN, and in which of two zeros it keeps. A
// NaN among the inputs shows in their sum, and a wrong zero in a result of -0.
// The sum costs one instruction an input, and runs on the adders, beside the
// maxima; an exact maximum costs up to three in a row on the same units.

#include "Extrema.h"
#include "Mask/Transforms/Passes.h"
#include "MaximumChains.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::mask {
#define GEN_PASS_DEF_SPECULATEMAXIMAPASS
#include "Mask/Transforms/Passes.h.inc"

using expr::Emitter;
using expr::Expr;

static int64_t countElements(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 1;
}

namespace {
/// Adds up the inputs of a chain, through its loops and branches.
class InputSum {
public:
  InputSum(const MaximumChain &chain, const Target &target) : target(target) {
    for (Operation *root : chain.ops)
      root->walk([&](Operation *op) {
        for (OpOperand &use : op->getOpOperands()) {
          if (!chain.isInput(use))
            continue;
          inputs.insert(&use);
          lanes = std::max(lanes, countElements(use.get()));
        }
      });
  }

  /// The sum over `ops`, or null. Each block starts afresh, so a loop carries
  /// only one addition.
  Value addUp(ArrayRef<Operation *> ops) {
    // Sums of 2^k terms, as in a binary counter: a shallow tree, few of whose
    // values are live at once.
    SmallVector<Value> partial;
    unsigned count = 0;
    auto merge = [&](Operation *before) {
      Emitter emitter(before, target);
      Expr last(emitter, partial.pop_back_val());
      partial.back() = last.wrap(partial.back()) + last;
    };
    auto add = [&](Operation *before, Value term) {
      if (!term)
        return;
      partial.push_back(widen(before, term));
      for (int carries = llvm::countr_zero(++count); carries > 0; --carries)
        merge(before);
    };
    Operation *end = nullptr;
    for (Operation *op : ops) {
      for (OpOperand &use : op->getOpOperands())
        if (inputs.erase(&use))
          add(op, use.get());
      end = op->getNextNode() ? op->getNextNode() : op;
      if (auto loop = dyn_cast<scf::ForOp>(op))
        add(end, addUp(loop));
      else if (auto branch = dyn_cast<scf::IfOp>(op))
        add(end, addUp(branch));
    }
    while (partial.size() > 1)
      merge(end);
    return partial.empty() ? nullptr : partial.front();
  }

private:
  Value addUp(Block &block) {
    return addUp(llvm::to_vector(llvm::make_pointer_range(block)));
  }

  Value addUp(scf::ForOp loop) {
    Value term = addUp(*loop.getBody());
    if (!term)
      return nullptr;
    IRRewriter rewriter(loop);
    auto yield = [&](OpBuilder &b, Location loc, ArrayRef<BlockArgument> sum) {
      return SmallVector<Value>{arith::AddFOp::create(b, loc, sum[0], term)};
    };
    Operation *longer = *loop.replaceWithAdditionalYields(
        rewriter, getZero(loop, term), /*replaceInitOperandUsesInLoop=*/false,
        yield);
    return longer->getResults().back();
  }

  Value addUp(scf::IfOp branch) {
    if (branch.getNumResults() == 0)
      return nullptr;
    SmallVector<Value> terms = {addUp(*branch.thenBlock()),
                                addUp(*branch.elseBlock())};
    Value some = terms[0] ? terms[0] : terms[1];
    if (!some)
      return nullptr;
    Value zero = getZero(branch, some);
    SmallVector<Type> types(branch.getResultTypes());
    types.push_back(zero.getType());
    IRRewriter rewriter(branch);
    auto longer = scf::IfOp::create(
        rewriter, branch.getLoc(), types, branch.getCondition(),
        /*addThenBlock=*/false, /*addElseBlock=*/false);
    for (auto [i, term] : llvm::enumerate(terms)) {
      Region &region = longer->getRegion(i);
      region.takeBody(branch->getRegion(i));
      cast<scf::YieldOp>(region.front().back())
          .getResultsMutable()
          .append(term ? term : zero);
    }
    rewriter.replaceOp(branch, longer.getResults().drop_back());
    return longer.getResults().back();
  }

  Value getZero(Operation *before, Value like) {
    Emitter emitter(before, target);
    return Expr(emitter, like).constant(-0.0);
  }

  /// Repeats a narrow term to the full width.
  Value widen(Operation *before, Value term) {
    ImplicitLocOpBuilder b(before->getLoc(), before);
    // A lane that is idle in this term may count in another.
    term = LLVM::FreezeOp::create(b, term);
    if (!isa<VectorType>(term.getType()))
      return vector::BroadcastOp::create(
          b, VectorType::get(lanes, term.getType()), term);
    auto order = llvm::map_to_vector(
        llvm::seq(lanes), [&](int64_t i) { return i % countElements(term); });
    return b.createOrFold<vector::ShuffleOp>(term, term, order);
  }

  const Target &target;
  DenseSet<OpOperand *> inputs;
  int64_t lanes = 1;
};
} // namespace

static bool comesAfter(OpOperand &use, const MaximumChain &chain) {
  Operation *last = chain.ops.back();
  Operation *peer = last->getBlock()->findAncestorOpInBlock(*use.getOwner());
  return !peer || last->isBeforeInBlock(peer);
}

/// The values of `chain` that later ops use.
static SmallVector<Value> getResults(const MaximumChain &chain) {
  auto leaves = [&](OpOperand &use) { return comesAfter(use, chain); };
  SmallVector<Value> results;
  for (Operation *op : chain.ops)
    for (Value result : op->getResults())
      if (chain.values.contains(result) &&
          llvm::any_of(result.getUses(), leaves))
        results.push_back(result);
  return results;
}

static bool pays(const MaximumChain &chain, ArrayRef<Value> results) {
  auto isRepeated = [&](Operation *maximum) {
    auto loop = maximum->getParentOfType<scf::ForOp>();
    return loop && chain.ops.front()->getParentOp()->isProperAncestor(loop);
  };
  // A scalar loop waits for its maximum as long as it would for the sum.
  auto isVector = [](Operation *op) {
    return isa<VectorType>(op->getOperand(0).getType());
  };
  SmallVector<Operation *> maxima =
      llvm::filter_to_vector(chain.maxima, isVector);
  return !results.empty() &&
         (llvm::any_of(maxima, isRepeated) ||
          maxima.size() >= kLeastMaximaPerResult * results.size());
}

/// Puts a branch after `chain` that repeats it if its condition, yet to be set,
/// is true. Later ops take `results` from that branch.
static scf::IfOp createRepeat(const MaximumChain &chain,
                              ArrayRef<Value> results) {
  Operation *last = chain.ops.back();
  ImplicitLocOpBuilder b(last->getLoc(), last->getNextNode());
  auto repeat = scf::IfOp::create(b, ValueRange(results).getTypes(),
                                  arith::ConstantIntOp::create(b, 0, 1),
                                  /*withElseRegion=*/true);
  for (auto [quick, exact] : llvm::zip_equal(results, repeat.getResults()))
    Value(quick).replaceUsesWithIf(
        exact, [&](OpOperand &use) { return comesAfter(use, chain); });
  b.setInsertionPointToStart(repeat.thenBlock());
  // Or LLVM would keep all that the chain loaded in registers, for this copy.
  LLVM::InlineAsmOp::create(b, TypeRange(), ValueRange(), "", "~{memory}",
                            /*has_side_effects=*/true, /*is_align_stack=*/false,
                            LLVM::TailCallKind::None, LLVM::AsmDialectAttr(),
                            ArrayAttr());
  IRMapping copies;
  for (Operation *op : chain.ops)
    b.clone(*op, copies);
  scf::YieldOp::create(b, llvm::map_to_vector(results, [&](Value result) {
                         return copies.lookup(result);
                       }));
  b.setInsertionPointToStart(repeat.elseBlock());
  scf::YieldOp::create(b, results);
  return repeat;
}

/// Whether `sum`, which may be null, holds a NaN, or a result holds -0.
static Value isInDoubt(Emitter &emitter, Value sum, ValueRange results) {
  // -0 is the least integer, so results of one type share a comparison.
  llvm::MapVector<Type, Value> least;
  for (Value result : results) {
    Expr bits = Expr(emitter, result).apply<LLVM::FreezeOp>().asInt();
    Value &slot = least[bits.getType()];
    slot = slot ? bits.emit<arith::MinSIOp>(slot, Value(bits)) : bits;
  }
  llvm::MapVector<Type, Value> doubts;
  auto addDoubt = [&](Expr lanes) {
    Value &slot = doubts[lanes.getType()];
    slot = slot ? lanes | lanes.wrap(slot) : lanes;
  };
  for (Value bits : llvm::make_second_range(least)) {
    Expr x(emitter, bits);
    addDoubt(x == APInt::getSignedMinValue(x.getWidth()).getSExtValue());
  }
  if (sum)
    addDoubt(isNaN(Expr(emitter, sum)));
  Expr doubt(emitter, arith::ConstantIntOp::create(emitter.builder, 0, 1));
  for (Value lanes : llvm::make_second_range(doubts))
    doubt = doubt | anyLane(doubt.wrap(lanes));
  constexpr double kChance = 0.001;
  return doubt.emit<LLVM::ExpectWithProbabilityOp>(
      Value(doubt), Value(doubt.constant(1)), APFloat(kChance));
}

static bool speculate(const MaximumChain &chain, const Target &target) {
  SmallVector<Value> results = getResults(chain);
  if (!pays(chain, results))
    return false;
  InputSum inputs(chain, target);
  scf::IfOp repeat = createRepeat(chain, results);
  Value sum = inputs.addUp(chain.ops);
  Emitter emitter(repeat, target);
  repeat.getConditionMutable().set(
      isInDoubt(emitter, sum, repeat.elseYield().getResults()));
  for (Operation *maximum : chain.maxima)
    expr::replaceCombiner(maximum, target,
                          [](Expr a, Expr b) { return atLeast(a, b); });
  return true;
}

namespace {
struct SpeculateMaxima : impl::SpeculateMaximaPassBase<SpeculateMaxima> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::get(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (target->getTriple().isX86() && !target->hasIEEEMaximum())
      forEachMaximumChain(getOperation(), [&](const MaximumChain &chain) {
        return speculate(chain, *target);
      });
  }
};
} // namespace
} // namespace mlir::mask
