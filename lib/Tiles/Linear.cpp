#include "Linear.h"

#include "Mask/Analysis/IndexRange.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;
using arith::CmpIPredicate;

bool Linear::isUniform() const {
  return llvm::all_of(strides, [](Value each) { return isZeroInteger(each); });
}

/// 0 for a type that is no use as an index.
static unsigned getWidth(Value value) {
  Type type = getElementTypeOf(value.getType());
  if (!type.isInteger())
    return type.isIndex() ? 64 : 0;
  unsigned width = type.getIntOrFloatBitWidth();
  return width > 1 && width <= 64 ? width : 0;
}

/// Moves from a tile or an argument of a map to the value that gives its
/// elements, as far as that goes.
static Value findSource(Value value, Dims &dims) {
  for (int depth = 0; depth < kDeepestIndex; ++depth) {
    Operation *op = value.getDefiningOp();
    if (auto map = dyn_cast_if_present<MapOp>(op)) {
      value = map.getBody()->getTerminator()->getOperand(
          cast<OpResult>(value).getResultNumber());
    } else if (isa_and_present<BroadcastOp, TransposeOp, NarrowOp>(op)) {
      value = op->getOperand(0);
      if (isa<TileType>(value.getType()))
        dims = pick(dims, getDomainDims(op->getOpOperand(0)));
    } else if (auto owner =
                   dyn_cast<MapOp>(value.getParentBlock()->getParentOp());
               owner && !op) {
      value = owner.getInputs()[cast<BlockArgument>(value).getArgNumber()];
    } else {
      break;
    }
  }
  return value;
}

/// The bounds of the signed loop that `value` counts.
static std::optional<std::pair<OpFoldResult, OpFoldResult>>
getCounterBounds(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op = argument ? argument.getOwner()->getParentOp() : nullptr;
  if (!isa_and_present<scf::ForOp, scf::ForallOp, scf::ParallelOp>(op) ||
      !value.getType().isIndex() ||
      (isa<scf::ForOp>(op) && cast<scf::ForOp>(op).getUnsignedCmp()))
    return std::nullopt;
  auto loop = cast<LoopLikeOpInterface>(op);
  unsigned k = argument.getArgNumber();
  if (k >= loop.getLoopInductionVars()->size())
    return std::nullopt;
  return std::pair((*loop.getLoopLowerBounds())[k],
                   (*loop.getLoopUpperBounds())[k]);
}

Linear LinearAnalysis::getUniform(Value base) {
  return {base, Indices(shape.size(), h.index(0)), {}};
}

Linear LinearAnalysis::scale(Linear form, Value factor) {
  form.base = h.mul(form.base, factor);
  for (Value &stride : form.strides)
    stride = h.mul(stride, factor);
  for (auto &counter : form.counters)
    counter.second = h.mul(counter.second, factor);
  return form;
}

Linear LinearAnalysis::add(Linear lhs, const Linear &rhs) {
  lhs.base = h.add(lhs.base, rhs.base);
  for (auto [stride, other] : llvm::zip(lhs.strides, rhs.strides))
    stride = h.add(stride, other);
  for (auto [counter, factor] : rhs.counters) {
    Value &sum = lhs.counters[counter];
    sum = sum ? h.add(sum, factor) : factor;
  }
  return lhs;
}

Value LinearAnalysis::getStart(const Linear &form) {
  Value start = form.base;
  for (auto [counter, factor] : form.counters) {
    // The strategies look for `bound - counter`.
    std::optional<int64_t> constant = getConstantIntValue(factor);
    start = constant && *constant < 0
                ? h.sub(start, h.mul(counter, h.sub(h.index(0), factor)))
                : h.add(start, h.mul(counter, factor));
  }
  return start;
}

std::optional<Linear> LinearAnalysis::multiply(Linear lhs, Linear rhs) {
  if (!rhs.isUniform() || (lhs.isUniform() && lhs.counters.empty()))
    std::swap(lhs, rhs);
  if (!rhs.isUniform())
    return std::nullopt;
  if (!rhs.counters.empty())
    lhs = {getStart(lhs), lhs.strides, {}};
  return scale(lhs, getStart(rhs));
}

Value LinearAnalysis::findShared(Value value) {
  Dims dims = getIdentityDims(shape.size());
  if (isa<MapOp>(value.getParentBlock()->getParentOp()))
    value = findSource(value, dims);
  if (isa<TileType>(value.getType()))
    return nullptr;
  TypedAttr constant;
  value = matchPattern(value, m_Constant(&constant)) ? h.constant(constant)
                                                     : h.hoist(value);
  return value.getParentRegion()->getParentOfType<MapOp>() ? nullptr : value;
}

/// `offsets % n` keeps the last tile inside its array, and changes no other.
std::optional<Linear> LinearAnalysis::visitRemainder(Operation *op,
                                                     const Dims &dims) {
  std::optional<Linear> form = findExact(op->getOperand(0), dims, true);
  std::optional<Linear> divisor = findExact(op->getOperand(1), dims, true);
  if (!form || !divisor || form->isUniform() || !divisor->isUniform())
    return std::nullopt;
  Value last = getStart(*form);
  for (auto [stride, capacity] : llvm::zip(form->strides, shape))
    last = h.add(last, h.mul(stride, h.index(capacity - 1)));
  require(h.isAtMost(h.add(last, h.index(1)), getStart(*divisor)));
  return form;
}

std::optional<Linear> LinearAnalysis::visitOp(Operation *op, const Dims &dims) {
  if (auto iota = dyn_cast<IotaOp>(op)) {
    Linear form = getUniform(h.index(0));
    form.strides[dims[iota.getDimension()]] = h.index(1);
    return form;
  }
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
          arith::ExtUIOp, arith::TruncIOp>(op)) {
    if (getWidth(op->getResult(0)) <= getWidth(op->getOperand(0)))
      return visit(op->getOperand(0), dims);
    return findExact(op->getOperand(0), dims,
                     isa<arith::IndexCastUIOp, arith::ExtUIOp>(op));
  }
  if (isa<arith::RemSIOp, arith::RemUIOp>(op))
    return visitRemainder(op, dims);
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp>(op))
    return std::nullopt;
  std::optional<Linear> lhs = visit(op->getOperand(0), dims);
  std::optional<Linear> rhs = lhs ? visit(op->getOperand(1), dims) : lhs;
  if (!lhs || !rhs)
    return std::nullopt;
  if (isa<arith::MulIOp>(op))
    return multiply(*lhs, *rhs);
  if (!isa<arith::ShLIOp>(op))
    return add(*lhs, scale(*rhs, h.index(isa<arith::SubIOp>(op) ? -1 : 1)));
  int64_t bits = getConstantIntValue(getStart(*rhs)).value_or(-1);
  if (!rhs->isUniform() || bits < 0 || bits > 62)
    return std::nullopt;
  return scale(*lhs, h.index(int64_t(1) << bits));
}

std::optional<Linear> LinearAnalysis::visit(Value value, Dims dims) {
  value = findSource(value, dims);
  if (getWidth(value) == 0 || --budget < 0)
    return std::nullopt;
  if (getCounterBounds(value)) {
    Linear form = getUniform(h.index(0));
    form.counters[value] = h.index(1);
    return form;
  }
  Value before = condition;
  if (Operation *op = value.getDefiningOp())
    if (std::optional<Linear> form = visitOp(op, dims))
      return form;
  condition = before;
  if (Value shared = findShared(value))
    return getUniform(h.toIndex(shared));
  return std::nullopt;
}

void LinearAnalysis::requireFit(const Linear &form, unsigned width,
                                bool isUnsigned) {
  // Each term is a factor times something between two ends.
  SmallVector<std::array<Value, 3>> terms{{form.base, h.index(1), h.index(1)}};
  for (auto [stride, capacity] : llvm::zip(form.strides, shape))
    terms.push_back({stride, h.index(0), h.index(capacity - 1)});
  for (auto [counter, factor] : form.counters) {
    auto [begin, end] = *getCounterBounds(counter);
    terms.push_back({factor, h.get(begin), h.get(end)});
  }

  // Doubles do not wrap, and count exactly up to 2^53. The limit leaves room
  // for their rounding above that, and for the difference of two values.
  double limit = std::ldexp(1, static_cast<int>(width > 53 ? 52 : width - 1));
  limit = width == 64 ? std::ldexp(1, 61) : limit;
  double least = 0, most = 0;
  for (auto [factor, begin, end] : terms) {
    IndexRange range = getIndexRange(factor);
    SmallVector<double> corners;
    for (int64_t x : {range.min, range.max})
      for (int64_t y : {getIndexRange(begin).min, getIndexRange(end).max})
        corners.push_back(static_cast<double>(x) * static_cast<double>(y));
    least += *llvm::min_element(corners);
    most += *llvm::max_element(corners);
  }
  if (least >= (isUnsigned ? 0 : -limit) && most < limit)
    return;

  Builder b(form.base.getContext());
  auto getMagnitude = [&](Value x) {
    Value size = h.make<arith::MaxSIOp>(x, h.sub(h.index(0), x));
    return h.make<arith::UIToFPOp>(
        b.getF64Type(), h.make<arith::IndexCastOp>(b.getI64Type(), size));
  };
  Value reach = h.constant(b.getF64FloatAttr(0));
  for (auto [factor, begin, end] : terms) {
    if (isZeroInteger(factor))
      continue;
    Value far =
        h.make<arith::MaximumFOp>(getMagnitude(begin), getMagnitude(end));
    reach = h.make<arith::AddFOp>(
        reach, h.make<arith::MulFOp>(getMagnitude(factor), far));
    if (isUnsigned)
      require(h.isAtMost(h.index(0), h.min(factor, begin)));
  }
  require(h.make<arith::CmpFOp>(arith::CmpFPredicate::OLT, reach,
                                h.constant(b.getF64FloatAttr(limit))));
}

std::optional<Linear> LinearAnalysis::findExact(Value value, const Dims &dims,
                                                bool isUnsigned) {
  std::optional<Linear> form = visit(value, dims);
  if (form)
    requireFit(*form, getWidth(value), isUnsigned);
  return form;
}

std::optional<Linear> LinearAnalysis::findIndex(Value value, const Dims &dims) {
  return findExact(value, dims, /*isUnsigned=*/false);
}

bool LinearAnalysis::addComparison(Prefix &prefix, arith::CmpIOp compare,
                                   const Dims &dims) {
  CmpIPredicate kind = compare.getPredicate();
  auto isAny = [&](std::initializer_list<CmpIPredicate> kinds) {
    return llvm::is_contained(kinds, kind);
  };
  using P = CmpIPredicate;
  if (isAny({P::eq, P::ne}))
    return false;
  bool isUnsigned = isAny({P::ult, P::ule, P::ugt, P::uge});
  std::optional<Linear> low = findExact(compare.getLhs(), dims, isUnsigned);
  std::optional<Linear> high = findExact(compare.getRhs(), dims, isUnsigned);
  if (!low || !high)
    return false;
  if (isAny({P::sgt, P::sge, P::ugt, P::uge}))
    std::swap(low, high);

  // The comparison holds where this is positive.
  Linear room = add(*high, scale(*low, h.index(-1)));
  room.base = h.sub(high->base, low->base);
  if (isAny({P::sle, P::sge, P::ule, P::uge}))
    room.base = h.add(room.base, h.index(1));
  Dims moving;
  for (auto [dim, stride] : llvm::enumerate(room.strides))
    if (!isZeroInteger(stride))
      moving.push_back(static_cast<int64_t>(dim));
  if (moving.size() != 1)
    return false;
  int64_t dim = moving[0];
  int64_t stride = getConstantIntValue(room.strides[dim]).value_or(0);
  if (stride >= 0 || stride < -INT32_MAX)
    return false;
  Value size = h.make<arith::CeilDivSIOp>(getStart(room), h.index(-stride));
  prefix.sizes[dim] = prefix.sizes[dim] ? h.min(prefix.sizes[dim], size) : size;
  if (llvm::all_of(room.counters, [](const auto &counter) {
        return getIndexRange(counter.first).min >= 0 &&
               getIndexRange(counter.second).max <= 0;
      }))
    prefix.bounds[dim] = room.base;
  return true;
}

bool LinearAnalysis::addToPrefix(Prefix &prefix, Value value, Dims dims) {
  value = findSource(value, dims);
  if (--budget < 0)
    return false;
  if (matchPattern(value, m_One()))
    return true;
  if (Value shared = findShared(value)) {
    Value &size = prefix.sizes.front();
    Value all = h.make<arith::SelectOp>(shared, h.index(shape[0]), h.index(0));
    size = size ? h.min(size, all) : all;
    return true;
  }
  Operation *op = value.getDefiningOp();
  auto select = dyn_cast_if_present<arith::SelectOp>(op);
  if (isa_and_present<arith::AndIOp>(op) ||
      (select && matchPattern(select.getFalseValue(), m_Zero())))
    return addToPrefix(prefix, op->getOperand(0), dims) &&
           addToPrefix(prefix, op->getOperand(1), dims);
  auto compare = dyn_cast_if_present<arith::CmpIOp>(op);
  return compare && addComparison(prefix, compare, dims);
}

std::optional<Prefix> LinearAnalysis::findPrefix(Value value,
                                                 const Dims &dims) {
  Prefix prefix{Indices(shape.size()), Indices(shape.size())};
  Value before = condition;
  if (!shape.empty() && addToPrefix(prefix, value, dims))
    return prefix;
  condition = before;
  return std::nullopt;
}
