// Expects `mask.dot` on vectors. Leaves LLVM's intrinsics in the place of each
// that an instruction fits, and of the addition that takes its result.

#include "Expr.h"
#include "Mask/Transforms/Passes.h"
#include "Support/FloatBits.h"
#include "Support/TensorOps.h"
#include "Target/DotInstructions.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

namespace mlir::mask {
#define GEN_PASS_DEF_SELECTDOTSPASS
#include "Mask/Transforms/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;
using expr::Expr;

namespace {
/// `result` is `old` plus the dot product. Without an addition, `old` is null.
struct Update {
  explicit Update(DotOp dot);

  mutable DotOp dot;
  Value old;
  Value result;
};
} // namespace

Update::Update(DotOp dot) : dot(dot), result(dot) {
  Operation *add = dot->hasOneUse() ? *dot->user_begin() : nullptr;
  auto real = dyn_cast_if_present<arith::AddFOp>(add);
  if (!isa_and_present<arith::AddIOp>(add) &&
      !(real &&
        bitEnumContainsAny(real.getFastmath(), arith::FastMathFlags::contract)))
    return;
  if (add->getBlock() != dot->getBlock())
    return;
  old = add->getOperand(add->getOperand(0) == dot ? 1 : 0);
  result = add->getResult(0);
}

static void replace(const Update &update, Value replacement) {
  Operation *add = update.old ? update.result.getDefiningOp() : nullptr;
  Value(update.result).replaceAllUsesWith(replacement);
  if (add)
    add->erase();
  update.dot->erase();
}

/// Whether `sum` is a zero, or carried by loops that start at one. Anything
/// else may be subnormal, whatever the factors are.
static bool startsAtZero(Value sum) {
  while (auto argument = dyn_cast<BlockArgument>(sum)) {
    auto loop = dyn_cast<scf::ForOp>(argument.getOwner()->getParentOp());
    if (!loop)
      return false;
    sum = loop.getTiedLoopInit(argument)->get();
  }
  return matchPattern(sum, m_AnyZeroFloat());
}

/// Whether one side of `dot` reaches `instruction` as unsigned factors.
/// Narrower ones are extended first, and then fit a signed type.
static bool arrivesUnsigned(DotOp dot, unsigned side,
                            const DotInstruction &instruction) {
  return dot.isUnsigned(side) &&
         dot.getFactorBits(side) == instruction.factorBits;
}

static bool fits(const DotInstruction &instruction, DotOp dot) {
  if (dot.getDepth() % instruction.depth != 0 ||
      std::max(dot.getFactorBits(0), dot.getFactorBits(1)) >
          instruction.factorBits)
    return false;
  if (dot.isFloat())
    return instruction.factors == DotInstruction::BFloat16 &&
           (dot.getFlush() || !instruction.flushes);
  return instruction.takes(arrivesUnsigned(dot, 0, instruction),
                           arrivesUnsigned(dot, 1, instruction));
}

/// The same bits in lanes of `element`.
static Expr regroup(Expr x, Type element) {
  auto type = cast<VectorType>(x.getType());
  int64_t lanes =
      type.getNumElements() * x.getWidth() / element.getIntOrFloatBitWidth();
  return x.emit<vector::BitCastOp>(
      VectorType::get(lanes, element, type.getScalableDims()), Value(x));
}

/// `instruction` on one register of sums, and on the words that go with it.
static Expr call(const DotInstruction &instruction, DotOp dot,
                 ArrayRef<Expr> operands) {
  Expr sum = operands[0];
  Builder &b = sum.getBuilder();
  SmallVector<Value> factors;
  for (unsigned side : {0, 1}) {
    Expr own =
        regroup(operands[side + 1],
                dot.isFloat() ? Type(b.getBF16Type())
                              : b.getIntegerType(dot.getFactorBits(side)));
    Type wide = b.getIntegerType(instruction.factorBits);
    if (own.getWidth() < instruction.factorBits)
      own = dot.isUnsigned(side) ? own.cast<arith::ExtUIOp>(wide)
                                 : own.cast<arith::ExtSIOp>(wide);
    factors.push_back(own);
  }
  if (instruction.factors == DotInstruction::Mixed && !dot.getLhsUnsigned())
    std::swap(factors[0], factors[1]);
  for (const std::string &name : instruction.intrinsics)
    sum =
        instruction.accumulates
            ? callIntrinsic(sum, "llvm." + name, {sum, factors[0], factors[1]})
            : sum + callIntrinsic(sum, "llvm." + name, factors);
  return sum;
}

/// The same for one of SVE, on a scalable vector of any length, or on a fixed
/// one that fits a register.
static Expr callScalable(const DotInstruction &instruction, DotOp dot,
                         ArrayRef<Expr> operands) {
  static constexpr int64_t kLanes = 4;
  Expr sum = operands[0];
  auto type = cast<VectorType>(sum.getType());
  auto getRegister = [](Expr like) {
    return VectorType::get(kLanes, like.getElementType(),
                           /*scalableDims=*/true);
  };
  if (!type.isScalable()) {
    Value result =
        call(instruction, dot, llvm::map_to_vector(operands, [&](Expr x) {
               Value room =
                   LLVM::PoisonOp::create(x.getBuilder(), getRegister(x));
               return x.emit<vector::ScalableInsertOp>(Value(x), room, 0);
             }));
    return sum.emit<vector::ScalableExtractOp>(type, result, 0);
  }
  for (int64_t start = 0; start < type.getNumElements(); start += kLanes) {
    Value piece =
        call(instruction, dot, llvm::map_to_vector(operands, [&](Expr x) {
               return x.emit<vector::ScalableExtractOp>(getRegister(x),
                                                        Value(x), start);
             }));
    sum = sum.emit<vector::ScalableInsertOp>(piece, Value(sum), start);
  }
  return sum;
}

/// Words that are deeper than the instruction take it several times.
static void selectAlone(DotOp dot, const DotInstruction &instruction,
                        const Target &target) {
  Update update(dot);
  if (instruction.flushes && update.old && !startsAtZero(update.old)) {
    update.old = nullptr;
    update.result = dot;
  }
  expr::Emitter emitter(update.result.getDefiningOp(), target);
  ImplicitLocOpBuilder &b = emitter.builder;
  Expr sum(emitter,
           update.old ? update.old : createNumber(b, dot.getType(), -0.0));
  auto parts = static_cast<int64_t>(dot.getDepth()) / instruction.depth;
  for (int64_t part : llvm::seq(parts)) {
    SmallVector<Expr> operands{sum};
    for (Value operand : dot.getOperands()) {
      Expr words(emitter, operand);
      int64_t bits = words.getWidth() / parts;
      operands.push_back(
          parts == 1 ? words
                     : (words >> part * bits)
                           .cast<arith::TruncIOp>(b.getIntegerType(bits)));
    }
    auto onRegister = [&](ArrayRef<Expr> own) {
      return (instruction.isScalable ? callScalable : call)(instruction, dot,
                                                            own);
    };
    sum = cast<VectorType>(dot.getType()).isScalable()
              ? onRegister(operands)
              : onFullRegisters(operands, onRegister);
  }
  replace(update, sum);
}

/// Two rows of four sums, as two squares of two by two; or the reverse.
static std::array<Value, 2> swapHalves(OpBuilder &b, Value first,
                                       Value second) {
  Location loc = first.getLoc();
  return {vector::ShuffleOp::create(b, loc, first, second,
                                    ArrayRef<int64_t>{0, 1, 4, 5}),
          vector::ShuffleOp::create(b, loc, first, second,
                                    ArrayRef<int64_t>{2, 3, 6, 7})};
}

/// The loop that carries just the sums of `update`, or null.
static scf::ForOp findCarrier(const Update &update) {
  auto argument = dyn_cast<BlockArgument>(update.old);
  auto loop = dyn_cast<scf::ForOp>(update.dot->getParentOp());
  bool carries = loop && argument && argument.getOwner() == loop.getBody() &&
                 argument.hasOneUse() && update.result.hasOneUse() &&
                 loop.getTiedLoopYieldedValue(argument)->get() == update.result;
  return carries ? loop : nullptr;
}

/// Has the loop around two rows carry them as squares.
static void carryAsSquares(scf::ForOp loop, ArrayRef<Update> rows) {
  std::array arguments{cast<BlockArgument>(rows[0].old),
                       cast<BlockArgument>(rows[1].old)};
  OpBuilder b(loop);
  std::array firsts = swapHalves(b, loop.getTiedLoopInit(arguments[0])->get(),
                                 loop.getTiedLoopInit(arguments[1])->get());
  b.setInsertionPointAfter(loop);
  std::array lasts = swapHalves(b, loop.getTiedLoopResult(arguments[0]),
                                loop.getTiedLoopResult(arguments[1]));
  for (auto [argument, first, last] : llvm::zip(arguments, firsts, lasts)) {
    loop.getTiedLoopInit(argument)->set(first);
    loop.getTiedLoopResult(argument).replaceAllUsesExcept(
        last, SmallPtrSet<Operation *, 2>{lasts[0].getDefiningOp(),
                                          lasts[1].getDefiningOp()});
  }
}

/// A matrix instruction multiplies two rows with two columns.
static void selectPair(ArrayRef<Update> rows, const DotInstruction &instruction,
                       const Target &target) {
  scf::ForOp loop = findCarrier(rows[0]);
  carryAsSquares(loop, rows);
  expr::Emitter emitter(loop.getBody()->getTerminator(), target);
  Expr columns(emitter, rows[0].dot.getRhs());
  Expr both = columns.emit<vector::ShuffleOp>(
      rows[0].dot.getLhs(), rows[1].dot.getLhs(), ArrayRef<int64_t>{0, 4});
  SmallVector<Value> squares;
  for (int64_t k : {0, 1})
    squares.push_back(call(instruction, rows[0].dot,
                           {columns.wrap(rows[k].old), both,
                            columns.emit<vector::ShuffleOp>(
                                Value(columns), Value(columns),
                                ArrayRef<int64_t>{2 * k, 2 * k + 1})}));
  for (auto [row, square] : llvm::zip(rows, squares))
    replace(row, square);
}

/// Whether `dot` adds one word times a register of columns to a loop's sums.
static bool isRowOfProduct(DotOp dot) {
  auto splat = dot.getLhs().getDefiningOp<vector::BroadcastOp>();
  Update update(dot);
  return splat && !isa<VectorType>(splat.getSourceType()) &&
         dot.getType() ==
             VectorType::get(4, IntegerType::get(dot.getContext(), 32)) &&
         update.old && findCarrier(update);
}

static void selectPairs(Operation *root, const DotInstruction &instruction,
                        const Target &target) {
  DenseMap<std::pair<Block *, Value>, DotOp> waiting;
  for (auto dot : collectOps<DotOp>(root)) {
    if (!fits(instruction, dot) ||
        static_cast<int64_t>(dot.getDepth()) != instruction.depth ||
        !isRowOfProduct(dot))
      continue;
    DotOp &first = waiting[{dot->getBlock(), dot.getRhs()}];
    if (first)
      selectPair({Update(first), Update(dot)}, instruction, target);
    first = first ? nullptr : dot;
  }
}

namespace {
struct SelectDots : mask::impl::SelectDotsPassBase<SelectDots> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::get(getOperation());
    if (failed(target))
      return signalPassFailure();
    SmallVector<DotInstruction> instructions = getDotInstructions(*target);
    llvm::sort(instructions, [](const auto &lhs, const auto &rhs) {
      return std::pair(lhs.getCost(), lhs.name) <
             std::pair(rhs.getCost(), rhs.name);
    });
    for (const DotInstruction &instruction : instructions) {
      if (instruction.rows > 1) {
        selectPairs(getOperation(), instruction, *target);
        continue;
      }
      for (auto dot : collectOps<DotOp>(getOperation())) {
        auto type = dyn_cast<VectorType>(dot.getType());
        if (type && type.getRank() == 1 && fits(instruction, dot) &&
            (!type.isScalable() ||
             (instruction.isScalable && type.getNumElements() % 4 == 0)))
          selectAlone(dot, instruction, *target);
      }
    }
  }
};
} // namespace
