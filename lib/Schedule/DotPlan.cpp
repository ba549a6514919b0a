#include "DotPlan.h"

#include "Support/TensorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::mask;

using Factors = SmallVector<DotFactor, 2>;

static unsigned getBits(const DotFactor &factor) {
  return factor.narrow.value.getType().getIntOrFloatBitWidth();
}

static std::optional<DotFactor> matchFactor(linalg::LinalgOp op, Value value) {
  DotFactor factor;
  if (Operation *shift = value.getDefiningOp();
      isa_and_present<arith::AddIOp, arith::SubIOp>(shift)) {
    factor.offset = BodyArray::find(op, shift->getOperand(1));
    factor.subtracts = isa<arith::SubIOp>(shift);
    AffineMap output = op.getIndexingMapsArray().back();
    if (!factor.offset ||
        !llvm::all_of(factor.offset->map.getResults(), [&](AffineExpr each) {
          return llvm::is_contained(output.getResults(), each);
        }))
      return std::nullopt;
    value = shift->getOperand(0);
  }
  Operation *extension = value.getDefiningOp();
  if (!isa_and_present<arith::ExtSIOp, arith::ExtUIOp, arith::ExtFOp>(
          extension))
    return std::nullopt;
  std::optional<BodyArray> narrow =
      BodyArray::find(op, extension->getOperand(0));
  if (!narrow)
    return std::nullopt;
  factor.narrow = *narrow;
  factor.format.isUnsigned = isa<arith::ExtUIOp>(extension);
  if (isa<arith::ExtFOp>(extension) ? !narrow->value.getType().isBF16()
                                    : getBits(factor) > 16)
    return std::nullopt;
  return factor;
}

/// The reduced loop that is cut into words: the longest of those that are a
/// dimension of each factor. Also nothing if the words would not give the sizes
/// of all loops.
static std::optional<unsigned> findDepth(linalg::LinalgOp op,
                                         const Factors &factors) {
  const BodyArray &left = factors[0].narrow, &right = factors[1].narrow;
  if (!left.map.isProjectedPermutation() && !right.map.isProjectedPermutation())
    return std::nullopt;
  AffineMap output = op.getIndexingMapsArray().back();
  std::optional<unsigned> best;
  int64_t longest = 2;
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges())) {
    if (output.isFunctionOfDim(loop))
      continue;
    if (!left.map.isFunctionOfDim(loop) || !right.map.isFunctionOfDim(loop))
      return std::nullopt;
    int64_t length = ShapedType::isDynamic(size) ? INT64_MAX : size;
    if (left.findDim(loop) && right.findDim(loop) && length >= longest) {
      longest = length;
      best = loop;
    }
  }
  return best;
}

/// Has the words of `factor` reach an instruction that takes `bits` with this
/// sign, if they can.
static bool setSign(DotFactor &factor, bool isUnsigned, unsigned bits) {
  const WordFormat &format = factor.format;
  factor.isStoredUnsigned = format.isUnsigned != format.flips;
  // A narrower unsigned factor fits a signed one too.
  if (format.bits < bits)
    return !isUnsigned;
  if (!format.flips && !isUnsigned && getBits(factor) < bits)
    factor.isStoredUnsigned = false;
  return factor.isStoredUnsigned == isUnsigned;
}

/// Sets the widths and signs in which `instruction` takes the factors. Returns
/// how many must be flipped for that, or nothing if it cannot take them.
static std::optional<int> fit(const DotInstruction &instruction,
                              Factors &factors) {
  bool isFloat = isa<FloatType>(factors[0].narrow.value.getType());
  if (isFloat != (instruction.factors == DotInstruction::BFloat16))
    return std::nullopt;
  for (DotFactor &factor : factors) {
    if (getBits(factor) > instruction.factorBits)
      return std::nullopt;
    factor.format.depth = instruction.depth;
    factor.format.bits = instruction.factorBits;
  }
  if (isFloat)
    return 0;
  // Bytes along the lanes stay bytes in memory, and widen as they are loaded.
  if (getBits(factors[1]) <= 8)
    factors[1].format.bits = 8;

  // A flip costs the sums of the other factor, and those of the left are short.
  for (int flips : {0, 1, 2, 3}) {
    factors[0].format.flips = flips & 2;
    factors[1].format.flips = flips & 1;
    for (bool left : {false, true})
      for (bool right : {false, true})
        if (instruction.takes(left, right) &&
            setSign(factors[0], left, instruction.factorBits) &&
            setSign(factors[1], right, instruction.factorBits))
          return flips;
  }
  return std::nullopt;
}

/// Words keep the order of their operand. But where both change along the
/// lanes, no panel will bring those last; nor will one that of a constant whose
/// groups a loop picks.
static void chooseOrders(linalg::LinalgOp op, std::optional<unsigned> lane,
                         bool hasGroups, Factors &factors,
                         const Target &target) {
  int64_t size = lane ? op.getStaticLoopRanges()[*lane] : 0;
  bool goesLast =
      (ShapedType::isDynamic(size) || size >= target.getVectorBits() / 32) &&
      factors[0].narrow.findDim(*lane) && factors[1].narrow.findDim(*lane);
  for (DotFactor &factor : factors) {
    SmallVector<int64_t> &order = factor.format.order;
    order = to_vector(llvm::seq<int64_t>(factor.narrow.map.getNumResults()));
    if (goesLast || (hasGroups && factor.narrow.findDim(*lane) &&
                     factor.narrow.readsGlobal())) {
      int64_t *place = order.begin() + *factor.narrow.findDim(*lane);
      std::rotate(place, place + 1, order.end());
    }
  }
}

std::optional<DotPlan> DotPlan::find(linalg::LinalgOp op,
                                     const Target &target) {
  auto product = matchProductSum(op, arith::AddIOp::getOperationName(),
                                 arith::MulIOp::getOperationName());
  if (!product)
    product = matchProductSum(op, arith::AddFOp::getOperationName(),
                              arith::MulFOp::getOperationName());
  Type element = product ? (*product)[0].getType() : Type();
  if (!element || (!element.isInteger(32) && !element.isF32()))
    return std::nullopt;
  Factors factors;
  for (Value side : *product) {
    std::optional<DotFactor> factor = matchFactor(op, side);
    if (!factor)
      return std::nullopt;
    factors.push_back(*factor);
  }
  std::optional<unsigned> depth = findDepth(op, factors);
  if (!depth)
    return std::nullopt;

  AffineMap output = op.getIndexingMapsArray().back();
  std::optional<GroupSum> groups;
  if (element.isInteger())
    groups = GroupSum::find(op);
  if (groups)
    output = output.dropResult(groups->dim);
  std::optional<unsigned> lane;
  if (output.getNumResults() > 0)
    lane = output.getDimPosition(output.getNumResults() - 1);
  auto runsAlongLanes = [&](const DotFactor &factor) {
    return lane && factor.narrow.map.isFunctionOfDim(*lane);
  };
  if (runsAlongLanes(factors[0]) && !runsAlongLanes(factors[1]))
    std::swap(factors[0], factors[1]);
  chooseOrders(op, lane, groups.has_value(), factors, target);
  bool hasRows = output.getNumResults() > 1 && !runsAlongLanes(factors[0]);

  std::optional<DotPlan> best;
  std::pair<double, int> least{INFINITY, 0};
  for (const DotInstruction &instruction : getDotInstructions(target)) {
    Factors fitted = factors;
    std::optional<int> flips = fit(instruction, fitted);
    if (!flips || (instruction.rows > 1 && !hasRows) ||
        std::pair(instruction.getCost(), *flips) >= least)
      continue;
    least = {instruction.getCost(), *flips};
    best = {instruction, fitted, groups};
  }
  if (!best)
    return std::nullopt;
  InnerTileKind kind = best->instruction.getKind(op.getContext(), target);
  for (auto [side, factor] : llvm::enumerate(best->factors)) {
    factor.format.dim = *factor.narrow.findDim(*depth);
    TypedAttr padding =
        kind.getPaddingValue(side, factor.narrow.value.getType());
    auto real = dyn_cast<FloatAttr>(padding);
    factor.format.padding = (real ? real.getValue().bitcastToAPInt()
                                  : cast<IntegerAttr>(padding).getValue())
                                .getZExtValue();
  }
  return best;
}
