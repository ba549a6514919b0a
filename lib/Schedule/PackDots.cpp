// Expects linalg ops on memrefs. Leaves a contraction of narrow factors as one
// of `mask.dot` on words. To the later passes that is a contraction like any
// other, with one 32-bit lane for each sum.
//
// The words hold the factors without their offsets `p` and `q`, which are zero
// points, or come from a flipped sign. For a sum of `n` products, and in
// integers that wrap,
//
//   sum((a + p) * (b + q)) = sum(a * b) + q * sum(a) + p * sum(b) + n * p * q

#include "CPURules.h"
#include "Chains.h"
#include "Contraction.h"
#include "DotPlan.h"
#include "LoopNest.h"
#include "Mask/Conversion/Passes.h"
#include "Support/Remarks.h"
#include "Support/TensorOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/Endian.h"

namespace mlir::mask {
#define GEN_PASS_DEF_PACKDOTSPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

namespace {
/// An array, and its subscripts in the loops of the contraction.
struct Indexed {
  Value memory;
  AffineMap map;
};

class DotEmitter {
public:
  DotEmitter(linalg::LinalgOp op, const DotPlan &plan, ConstantGlobals &globals)
      : op(op), plan(plan), globals(globals), b(op.getLoc(), op),
        output{op.getDpsInits()[0], op.getIndexingMapsArray().back()} {}

  /// Returns whether it has changed anything.
  bool run();

private:
  Value integer(int64_t value, unsigned bits = 32) {
    return arith::ConstantIntOp::create(b, value, bits);
  }
  Value getConstant(const DotFactor &factor) const;
  Value countTrips(function_ref<bool(unsigned)> counts);
  Value emitPays();
  Value emitDot(ValueRange both, bool flush);
  Indexed addUp(unsigned side);
  Value emitOffset(const DotFactor &factor, ValueRange at);
  SmallVector<Value> pick(AffineMap map, ValueRange at) const;
  void correct(const std::array<Indexed, 2> &sums);
  void branchOn(Value pays);
  Value emitIsClearOfSubnormals();
  void contract(bool flush);

  linalg::LinalgOp op;
  const DotPlan &plan;
  ConstantGlobals &globals;
  ImplicitLocOpBuilder b;
  Indexed output;
  /// The fill, `op` and the sum over its groups, as far as there are any.
  SmallVector<linalg::LinalgOp> ops;
  SmallVector<Value> trips;
  SmallVector<Indexed, 2> words;
};
} // namespace

/// The operand, if its words can be made at compile time. Else null.
Value DotEmitter::getConstant(const DotFactor &factor) const {
  Value input = factor.narrow.getInput();
  return input && globals.view(input) &&
                 getElementTypeOrSelf(input).getIntOrFloatBitWidth() ==
                     factor.format.bits
             ? input
             : nullptr;
}

/// The product of the sizes of the loops that it `counts`.
Value DotEmitter::countTrips(function_ref<bool(unsigned)> counts) {
  Value product = arith::ConstantIndexOp::create(b, 1);
  for (auto [loop, size] : llvm::enumerate(trips))
    if (counts(loop))
      product = b.createOrFold<arith::MulIOp>(size, product);
  return product;
}

/// Whether all that is copied at run time is then used often enough.
Value DotEmitter::emitPays() {
  Value pays = integer(1, 1);
  for (const DotFactor &factor : plan.factors) {
    Value uses = countTrips([&](unsigned loop) {
      return !factor.narrow.map.isFunctionOfDim(loop);
    });
    if (!getConstant(factor))
      pays = b.createOrFold<arith::AndIOp>(
          b.createOrFold<arith::CmpIOp>(
              arith::CmpIPredicate::sge, uses,
              arith::ConstantIndexOp::create(b, kLeastDotReuse)),
          pays);
  }
  return pays;
}

Value DotEmitter::emitDot(ValueRange both, bool flush) {
  return DotOp::create(b, getElementTypeOrSelf(output.memory), both[0], both[1],
                       plan.instruction.depth, plan.factors[0].isStoredUnsigned,
                       plan.factors[1].isStoredUnsigned, flush);
}

/// The sum of one side's factors, for each position that they depend on.
Indexed DotEmitter::addUp(unsigned side) {
  AffineMap own = words[side].map;
  SmallVector<AffineExpr> kept, loops;
  SmallVector<OpFoldResult> sizes;
  for (AffineExpr loop : output.map.getResults()) {
    unsigned position = cast<AffineDimExpr>(loop).getPosition();
    if (own.isFunctionOfDim(position)) {
      kept.push_back(loop);
      sizes.push_back(getAsOpFoldResult(trips[position]));
    }
  }
  Indexed sums{allocateTemporary(b, sizes, b.getI32Type()),
               AffineMap::get(trips.size(), 0, kept, b.getContext())};
  linalg::FillOp::create(b, integer(0), sums.memory);

  // Only the filter knows the size of a convolution's window.
  SmallVector<Indexed> operands{words[side], sums};
  if (!own.isProjectedPermutation())
    operands.insert(operands.begin(), words[1 - side]);
  unsigned count = 0;
  for (unsigned loop : llvm::seq(own.getNumDims()))
    loops.push_back(own.isFunctionOfDim(loop) ? b.getAffineDimExpr(count++)
                                              : b.getAffineConstantExpr(0));
  SmallVector<Value> arrays;
  SmallVector<AffineMap> maps;
  for (auto [memory, map] : operands) {
    arrays.push_back(memory);
    maps.push_back(map.replaceDimsAndSymbols(loops, {}, count, 0));
  }
  const WordFormat &other = plan.factors[1 - side].format;
  IntegerType type = other.getWordType(b);
  createSum(b, arrays, maps, [&](ValueRange elements) {
    SmallVector<Value> both(2, elements.back());
    both[1 - side] = arith::ConstantOp::create(
        b, b.getIntegerAttr(
               type, APInt::getSplat(type.getWidth(), APInt(other.bits, 1))));
    return emitDot(both, /*flush=*/false);
  });
  return sums;
}

/// The subscripts of an array, from those `at` of the output.
SmallVector<Value> DotEmitter::pick(AffineMap map, ValueRange at) const {
  return llvm::map_to_vector(map.getResults(), [&](AffineExpr loop) {
    return at[*output.map.getResultPosition(loop)];
  });
}

/// What the product's factor is above the one in the word.
Value DotEmitter::emitOffset(const DotFactor &factor, ValueRange at) {
  int64_t half = int64_t(factor.format.flips) << (factor.format.bits - 1);
  Value offset = integer(factor.format.isUnsigned ? half : -half);
  if (!factor.offset)
    return offset;
  Value own = factor.offset->emit(b, pick(factor.offset->map, at));
  if (factor.subtracts)
    return arith::SubIOp::create(b, offset, own);
  return arith::AddIOp::create(b, offset, own);
}

/// Adds the terms of the offsets. They go first, so that an epilogue can still
/// follow the contraction.
void DotEmitter::correct(const std::array<Indexed, 2> &sums) {
  Value products = b.createOrFold<arith::IndexCastOp>(
      b.getI32Type(), countTrips([&](unsigned loop) {
        return !output.map.isFunctionOfDim(loop);
      }));
  fillArrays(b, output.memory, [&](ValueRange at, ValueRange old) {
    std::array offsets{emitOffset(plan.factors[0], at),
                       emitOffset(plan.factors[1], at)};
    auto addProduct = [&](Value sum, Value lhs, Value rhs) {
      return b.createOrFold<arith::AddIOp>(
          sum, b.createOrFold<arith::MulIOp>(lhs, rhs));
    };
    Value result = addProduct(
        old[0], b.createOrFold<arith::MulIOp>(offsets[0], offsets[1]),
        products);
    for (unsigned side : {0, 1})
      if (auto [memory, map] = sums[side]; memory)
        result =
            addProduct(result, memref::LoadOp::create(b, memory, pick(map, at)),
                       offsets[1 - side]);
    return SmallVector<Value>{result};
  });
}

/// A `bf16` of at least 2^-56 is a multiple of 2^-63. If all factors are that
/// or zero, each product and each sum is a multiple of the least normal `f32`.
Value DotEmitter::emitIsClearOfSubnormals() {
  constexpr int64_t kLeastBits = (127 - 56) << 7;
  Value isClear = integer(1, 1);
  for (auto [factor, packed] : llvm::zip(plan.factors, words)) {
    if (getConstant(factor)) {
      ConstantView view = *globals.view(packed.memory);
      // A splat holds its word only once.
      ArrayRef bits(
          reinterpret_cast<const llvm::support::ulittle16_t *>(view.first),
          view.strides.back() == 0 ? 2 : 2 * computeProduct(view.sizes));
      if (llvm::any_of(bits, [](uint16_t each) {
            return (each & 0x7fff) != 0 && (each & 0x7fff) < kLeastBits;
          }))
        return integer(0, 1);
      continue;
    }
    Value least = allocateTemporary(b, {}, b.getI32Type());
    memref::StoreOp::create(b, integer(-1), least);
    linalg::ReduceOp::create(
        b, packed.memory, least,
        to_vector(llvm::seq<int64_t>(packed.map.getNumResults())),
        [&](OpBuilder &, Location, ValueRange both) {
          // A zero wraps to the top.
          auto getBelow = [&](Value bits) {
            return arith::SubIOp::create(
                b, arith::AndIOp::create(b, bits, integer(0x7fff)), integer(1));
          };
          Value low = getBelow(both[0]);
          Value high =
              getBelow(arith::ShRUIOp::create(b, both[0], integer(16)));
          Value smaller = arith::MinUIOp::create(b, low, high);
          linalg::YieldOp::create(
              b, Value(arith::MinUIOp::create(b, both[1], smaller)));
        });
    isClear = b.createOrFold<arith::AndIOp>(
        arith::CmpIOp::create(b, arith::CmpIPredicate::uge,
                              memref::LoadOp::create(b, least, ValueRange()),
                              integer(kLeastBits - 1)),
        isClear);
  }
  return isClear;
}

void DotEmitter::contract(bool flush) {
  copyMaskAttrs(
      op, createSum(b, {words[0].memory, words[1].memory, output.memory},
                    {words[0].map, words[1].map, output.map},
                    [&](ValueRange both) { return emitDot(both, flush); }));
}

/// Leaves a copy of the ops for the sizes at which packing does not pay.
void DotEmitter::branchOn(Value pays) {
  auto branch = scf::IfOp::create(b, pays, /*withElseRegion=*/true);
  b.setInsertionPointToStart(branch.elseBlock());
  IRMapping copies;
  // Only that copy still needs the temporary of all groups.
  if (plan.groups) {
    SmallVector<OpFoldResult> sizes =
        memref::getMixedSizes(b, b.getLoc(), output.memory);
    copies.map(output.memory, allocateTemporary(b, sizes, b.getI32Type()));
  }
  for (linalg::LinalgOp each : ops) {
    b.clone(*each, copies);
    each->moveBefore(branch.thenYield());
  }
  b.setInsertionPoint(ops.front());
}

bool DotEmitter::run() {
  for (Range range : op.createLoopRanges(b, b.getLoc()))
    trips.push_back(getValueOrCreateConstantIndexOp(b, b.getLoc(), range.size));
  Value pays = emitPays();
  if (matchPattern(pays, m_Zero()))
    return false;
  // The fill must stay next to the op that takes it over.
  linalg::FillOp fill = findFill(op);
  if (fill)
    ops.push_back(fill);
  ops.push_back(op);
  if (plan.groups)
    ops.push_back(plan.groups->sum);
  for (linalg::LinalgOp each : llvm::drop_end(ops))
    each->moveBefore(ops.back());
  b.setInsertionPoint(ops.front());
  if (!matchPattern(pays, m_One()))
    branchOn(pays);

  SetVector<Value> constants;
  for (const DotFactor &factor : plan.factors) {
    Value constant = getConstant(factor);
    words.push_back(
        {constant ? packConstantWords(b, globals, constant, factor.format)
                  : packWords(b, factor.narrow, factor.format),
         factor.narrow.map.getSubMap(
             llvm::to_vector_of<unsigned>(factor.format.order))});
    if (constant)
      constants.insert(constant);
  }
  std::array<Indexed, 2> sums;
  for (unsigned side : {0, 1})
    if (plan.factors[1 - side].isShifted())
      sums[side] = addUp(side);
  Value mayFlush =
      plan.instruction.flushes ? emitIsClearOfSubnormals() : integer(0, 1);

  b.setInsertionPoint(op);
  if (sums[0].memory || sums[1].memory)
    correct(sums);
  emitChoice(
      b, mayFlush, {},
      [&] {
        contract(/*flush=*/true);
        return Values();
      },
      [&] {
        contract(/*flush=*/false);
        return Values();
      });
  op->erase();
  llvm::for_each(constants, eraseViews);
  if (plan.groups)
    plan.groups->emitLoop(fill);
  return true;
}

/// The ops that may yet run in blocks of rows, as those of attention do. That
/// saves more than a float instruction would.
static DenseSet<Operation *> findChained(ArrayRef<linalg::LinalgOp> ops,
                                         const Target &target) {
  CPURules rules(target);
  FusionPlan plan(ops, rules);
  ChainFinder finder(plan);
  DenseSet<Operation *> chained;
  for (const FusionGroup &group : plan.getGroups()) {
    std::optional<Contraction> first = matchContraction(group.getRoot());
    if (!first)
      continue;
    FusionGroup chain = finder.follow(group.getRoot(), first->row + 1);
    if (llvm::any_of(chain.statements, [](Statement *member) {
          return member->hasReduction() && !matchContraction(*member);
        }))
      chained.insert_range(chain.getOps());
  }
  return chained;
}

static void explain(Location loc, StringRef name,
                    const DotInstruction &instruction, const Target &target) {
  std::unique_lock lock = lockRemarks();
  remark::passed(loc, getRemarkOptions("Schedule")) << remark::add(
      "'{0}' is packed for {1}, of the kind {2}", name, instruction.name,
      Attribute(instruction.getKind(loc.getContext(), target)));
}

/// `ops` are those of one block.
static void packDots(ArrayRef<linalg::LinalgOp> ops, ConstantGlobals &globals,
                     const Target &target) {
  auto mayBeChained = [&](const std::optional<DotPlan> &plan) {
    return plan && plan->instruction.factors == DotInstruction::BFloat16 &&
           !plan->factors[1].narrow.readsGlobal();
  };
  DenseSet<Operation *> chained;
  if (llvm::any_of(ops, [&](auto op) {
        return mayBeChained(DotPlan::find(op, target));
      }))
    chained = findChained(ops, target);
  // The last first, since a sum over groups goes with the op before it.
  auto found = llvm::filter_to_vector(
      ops, [&](auto op) { return DotPlan::find(op, target).has_value(); });
  for (linalg::LinalgOp op : llvm::reverse(found)) {
    std::optional<DotPlan> plan = DotPlan::find(op, target);
    if (mayBeChained(plan) && chained.contains(op))
      continue;
    Location loc = op.getLoc();
    StringRef name = op->getName().getStringRef();
    if (DotEmitter(op, *plan, globals).run())
      explain(loc, name, plan->instruction, target);
  }
}

namespace {
struct PackDots : mask::impl::PackDotsPassBase<PackDots> {
  void runOnOperation() override {
    for (auto module : collectOps<ModuleOp>(getOperation())) {
      FailureOr<Target> target = Target::get(module);
      if (failed(target))
        return signalPassFailure();
      ConstantGlobals globals(module);
      for (const auto &ops : getOpsByBlock(module))
        if (ops.front()->getParentOfType<ModuleOp>() == module)
          packDots(ops, globals, *target);
      globals.eraseUnused();
    }
  }
};
} // namespace
