#include "Sweep.h"
#include "Strides.h"

#include "Mask/Analysis/Extents.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

Value SweepAnalysis::findInvariant(Value value) {
  TypedAttr constant;
  if (matchPattern(value, m_Constant(&constant)) &&
      isa<IntegerAttr, FloatAttr>(constant))
    return h.constant(constant);
  value = h.hoist(value);
  return isDefinedIn(value, nest) ? nullptr : value;
}

void SweepAnalysis::requireEqual(Value lhs, Value rhs) {
  require(h.make<arith::CmpIOp>(arith::CmpIPredicate::eq, lhs, rhs));
}

std::optional<SweepAnalysis::Trips> SweepAnalysis::findRange(Value counter) {
  auto loop =
      cast<LoopLikeOpInterface>(counter.getParentBlock()->getParentOp());
  unsigned k = cast<BlockArgument>(counter).getArgNumber();
  auto get = [&](OpFoldResult bound) { return findInvariant(h.get(bound)); };
  Value begin = get((*loop.getLoopLowerBounds())[k]);
  Value end = get((*loop.getLoopUpperBounds())[k]);
  int64_t step = getConstantIntValue((*loop.getLoopSteps())[k]).value_or(0);
  if (!begin || !end || step <= 0)
    return std::nullopt;
  require(h.isAtMost(h.index(0), begin));
  require(h.isAtMost(begin, end));
  Value distance = h.sub(end, begin);
  Value count =
      h.make<arith::DivUIOp>(h.add(distance, h.index(step - 1)), h.index(step));
  return Trips{begin, distance, count, step};
}

std::optional<SweepAnalysis::Walk> SweepAnalysis::findWalk(Value value) {
  if (Value fixed = findInvariant(value))
    return Walk{fixed, {}};
  LinearAnalysis linear(h, {});
  std::optional<Linear> form = linear.findIndex(value, {});
  if (!form || !findInvariant(form->base) ||
      !findInvariant(linear.getCondition()))
    return std::nullopt;
  require(linear.getCondition());
  Walk walk{form->base, {}};
  for (auto [counter, factor] : form->counters) {
    if (!findInvariant(factor))
      return std::nullopt;
    Value first = counter;
    if (isDefinedIn(counter, nest)) {
      std::optional<Trips> range = findRange(counter);
      if (!range)
        return std::nullopt;
      first = range->begin;
      walk.steps[counter] = h.mul(factor, h.index(range->step));
    }
    walk.first = h.add(walk.first, h.mul(first, factor));
  }
  return walk;
}

Value SweepAnalysis::getReach(Value counter, int64_t capacity, Value limit) {
  Value reach = h.index(capacity);
  if (counter) {
    Trips trips = *findRange(counter);
    if (limit == trips.distance && trips.step <= capacity)
      return limit;
    require(h.isAtMost(trips.count, h.index(INT64_MAX / capacity)));
    reach = h.mul(trips.count, reach);
  }
  return limit ? h.min(limit, reach) : reach;
}

std::optional<Axis> SweepAnalysis::findLimit(Value size, int64_t capacity) {
  Extent extent{capacity, {}};
  extent.intersect(size);
  Axis axis;
  if (extent.bound < capacity)
    axis.length = h.index(extent.bound);
  for (Extent::Term term : extent.terms) {
    std::optional<Walk> walk = findWalk(term.value);
    if (!walk || walk->steps.size() > 1)
      return std::nullopt;
    Value counter = walk->steps.empty() ? nullptr : walk->steps.front().first;
    if ((axis.length && counter != axis.counter) ||
        (counter &&
         getConstantIntValue(walk->steps.front().second) != -capacity))
      return std::nullopt;
    axis.counter = counter;
    axis.length = axis.length ? h.min(walk->first, axis.length)
                              : getReach(counter, capacity, walk->first);
  }
  return axis;
}

bool SweepAnalysis::addBox(Sweep &sweep, ValueRange offsets,
                           ArrayRef<int64_t> spanned, ArrayRef<int64_t> shape,
                           ArrayRef<Axis> limits, bool isGuarded) {
  for (auto [position, offset] : llvm::enumerate(offsets)) {
    auto dim = static_cast<int64_t>(position);
    std::optional<Walk> walk = findWalk(offset);
    if (!walk || walk->steps.size() > 1)
      return false;
    Axis axis;
    if (const int64_t *k = llvm::find(spanned, dim); k != spanned.end())
      axis.dim = k - spanned.begin();
    int64_t capacity = axis.dim < 0 ? 1 : shape[axis.dim];
    for (auto [counter, step] : walk->steps) {
      if (getConstantIntValue(step) != capacity)
        return false;
      axis.counter = counter;
    }
    Value left = h.sub(h.dim(sweep.memref, dim), walk->first);
    Value end = axis.dim >= 0 && isGuarded ? left : nullptr;
    if (axis.dim >= 0 && limits[axis.dim].length) {
      if (limits[axis.dim].counter != axis.counter)
        return false;
      axis.length = limits[axis.dim].length;
      axis.length = end ? h.min(end, axis.length) : axis.length;
    } else {
      axis.length = getReach(axis.counter, capacity, end);
    }
    if (!end)
      require(h.isAtMost(axis.length, left));
    require(h.isAtMost(h.index(0), walk->first));
    sweep.starts.push_back(walk->first);
    if (axis.dim >= 0 || axis.counter) {
      sweep.axes.push_back(axis);
      sweep.dims.push_back(dim);
    }
  }
  return true;
}

/// For an access that stays inside its memref, which may be the view of one
/// tile that `mask-find-extents` makes.
bool SweepAnalysis::addView(Sweep &sweep, ValueRange offsets,
                            ArrayRef<int64_t> spanned, ArrayRef<int64_t> shape,
                            ArrayRef<Axis> limits) {
  Indices layout;
  if (!isDefinedIn(sweep.memref, nest)) {
    layout = getLayout(h, sweep.memref);
  } else if (auto view =
                 sweep.memref.getDefiningOp<memref::ReinterpretCastOp>()) {
    sweep.memref = view.getSource();
    layout.push_back(h.get(view.getMixedOffsets()[0]));
    for (OpFoldResult stride : view.getMixedStrides())
      if (!layout.emplace_back(findInvariant(h.get(stride))))
        return false;
  }
  if (isDefinedIn(sweep.memref, nest))
    return false;
  Value address = layout[0];
  for (auto [offset, stride] : llvm::zip(offsets, llvm::drop_begin(layout)))
    address = h.add(address, h.mul(h.hoist(offset), stride));
  std::optional<Walk> walk = findWalk(address);
  if (!walk)
    return false;
  sweep.offset = walk->first;
  for (auto [k, dim] : llvm::enumerate(spanned)) {
    Value stride = layout[dim + 1];
    Value step = h.mul(stride, h.index(shape[k]));
    Axis axis{limits[k].counter, limits[k].length, static_cast<int64_t>(k)};
    for (auto [counter, each] : walk->steps)
      if (!axis.length && each == step)
        axis.counter = counter;
    if (axis.counter) {
      if (!walk->steps.contains(axis.counter))
        return false;
      requireEqual(walk->steps[axis.counter], step);
      walk->steps.erase(axis.counter);
    }
    axis.length = axis.length ? axis.length : getReach(axis.counter, shape[k]);
    sweep.axes.push_back(axis);
    sweep.strides.push_back(stride);
  }
  for (auto [counter, step] : llvm::reverse(walk->steps)) {
    sweep.axes.insert(sweep.axes.begin(), {counter, getReach(counter, 1)});
    sweep.strides.insert(sweep.strides.begin(), step);
  }
  return true;
}

std::optional<Sweep> SweepAnalysis::find(Operation *op) {
  Sweep sweep;
  auto access = dyn_cast<AccessOpInterface>(op);
  unsigned position = isa<LoadOp, memref::LoadOp>(op) ? 0 : 1;
  sweep.memref = op->getOperand(position);
  auto type = dyn_cast<MemRefType>(sweep.memref.getType());
  if (!type || !type.isStrided() ||
      !type.getElementType().isSignlessIntOrIndexOrFloat() ||
      (access && (cast<MaskableOpInterface>(op).getExtraMask() ||
                  access.getTileType().getRank() == 0)))
    return std::nullopt;
  ArrayRef<int64_t> shape =
      access ? access.getTileType().getShape() : ArrayRef<int64_t>();
  SmallVector<Axis> limits(shape.size());
  for (auto [limit, size, capacity] :
       llvm::zip(limits, access ? access.getSizes() : ValueRange(), shape)) {
    std::optional<Axis> found = findLimit(size, capacity);
    if (!found)
      return std::nullopt;
    limit = *found;
  }

  ValueRange offsets =
      access ? access.getOffsets() : op->getOperands().drop_front(position + 1);
  Dims spanned = access ? access.getSpannedDims() : Dims();
  bool isGuarded = access && !access.getInBounds();
  Value before = condition;
  if (isDefinedIn(sweep.memref, nest) ||
      !addBox(sweep, offsets, spanned, shape, limits, isGuarded)) {
    condition = before;
    sweep = {};
    sweep.memref = op->getOperand(position);
    if (isGuarded || !addView(sweep, offsets, spanned, shape, limits))
      return std::nullopt;
  }
  Indices lengths;
  for (const Axis &axis : sweep.axes)
    require(h.isAtMost(h.index(1), lengths.emplace_back(axis.length)));
  if (sweep.offset && position == 1)
    require(areElementsApart(h, lengths, sweep.strides));
  return sweep;
}
