// The arithmetic of a tile. What is the same for all its iterations stays
// scalar; the rest becomes one `mask.map` over loads and loop indices.

#include "TileEmitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::mask;

TileEmitter::TileEmitter(ImplicitLocOpBuilder &builder, Kernel &kernel,
                         const Schedule &schedule, RowBlock *block)
    : b(builder), kernel(kernel), schedule(schedule),
      positions(kernel.getNumLoops()), block(block) {}

void TileEmitter::enter(unsigned loop, Position position) {
  positions[loop] = position;
  scalars.map(kernel.getIndex(loop), position.index);
}

SmallVector<Value> TileEmitter::getSizes(ArrayRef<unsigned> loops) const {
  return llvm::map_to_vector(
      loops, [&](unsigned loop) { return positions[loop].left; });
}

TileType TileEmitter::getType(ArrayRef<unsigned> loops, Type element) const {
  return TileType::get(
      llvm::map_to_vector(loops,
                          [&](unsigned loop) { return schedule.steps[loop]; }),
      element);
}

bool TileEmitter::isUniform(Value value) const {
  return llvm::none_of(schedule.tiled, [&](unsigned loop) {
    return kernel.varies(value, loop);
  });
}

bool TileEmitter::isLinear(Value value) const {
  return llvm::all_of(schedule.tiled, [&](unsigned loop) {
    return kernel.getSlope(value, loop).has_value();
  });
}

/// The ops that compute `values`, in order, short of the values that `isLeaf`.
static SmallVector<Operation *> findSlice(const Kernel &kernel,
                                          ValueRange values,
                                          function_ref<bool(Value)> isLeaf) {
  llvm::SetVector<Operation *> slice;
  SmallVector<Value> pending(values);
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (kernel.contains(value) && !isLeaf(value) &&
        slice.insert(value.getDefiningOp()))
      pending.append(kernel.getInputs(value.getDefiningOp()));
  }
  SmallVector<Operation *> ops = slice.takeVector();
  llvm::sort(ops, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  return ops;
}

Value TileEmitter::getScalar(Value value) {
  for (Operation *op : findSlice(
           kernel, value, [&](Value each) { return scalars.contains(each); })) {
    if (const auto *load = kernel.loads.find(op->getResult(0));
        load != kernel.loads.end())
      scalars.map(load->first, loadScalar(load->second));
    else
      b.clone(*op, scalars);
  }
  return scalars.lookupOrDefault(value);
}

Value TileEmitter::spread(const Part &part, ArrayRef<unsigned> loops) {
  if (part.loops == loops)
    return part.value;
  SmallVector<int64_t> added;
  if (!part.loops.empty())
    for (auto [dim, loop] : llvm::enumerate(loops))
      if (!llvm::is_contained(part.loops, loop))
        added.push_back(static_cast<int64_t>(dim));
  Value whole = BroadcastOp::create(
      b, getType(loops, getElementTypeOf(part.value.getType())), part.value,
      added);
  return NarrowOp::create(b, whole, getSizes(loops));
}

/// A value that no map computes: a bound one, a load or a loop index.
Value TileEmitter::getLeaf(Value value) {
  if (parts.contains(value))
    return spread(parts[value], schedule.tiled);
  if (isUniform(value))
    return spread({getScalar(value), {}}, schedule.tiled);
  std::optional<unsigned> loop = kernel.getLoop(value);
  if (!loop) {
    bind(value, load(kernel.loads.find(value)->second));
    return getLeaf(value);
  }
  Value steps = IotaOp::create(b, getType(schedule.tiled, b.getIndexType()),
                               llvm::find(schedule.tiled, *loop) -
                                   schedule.tiled.begin());
  steps = NarrowOp::create(b, steps, getSizes(schedule.tiled));
  Value first = positions[*loop].index;
  return MapOp::create(b, b.getIndexType(), steps,
                       [&](OpBuilder &inner, Location loc, ValueRange step) {
                         Value index =
                             arith::AddIOp::create(inner, loc, step[0], first);
                         YieldOp::create(inner, loc, index);
                       })
      .getResult(0);
}

SmallVector<Value> TileEmitter::prepare(ValueRange values,
                                        function_ref<bool(Value)> isLeaf) {
  SmallVector<Value> used(values);
  for (Operation *op : findSlice(kernel, values, [&](Value value) {
         return isUniform(value) || isLeaf(value);
       }))
    used.append(kernel.getInputs(op));
  llvm::SetVector<Value> leaves;
  for (Value value : used) {
    if (isUniform(value))
      getScalar(value);
    else if (isLeaf(value))
      leaves.insert(value);
  }
  return leaves.takeVector();
}

SmallVector<Value> TileEmitter::recompute(OpBuilder &inner, ValueRange values,
                                          IRMapping &leaves) {
  auto isLeaf = [&](Value value) {
    if (!leaves.contains(value) && isUniform(value))
      leaves.map(value, getScalar(value));
    return leaves.contains(value);
  };
  for (Operation *op : findSlice(kernel, values, isLeaf))
    inner.clone(*op, leaves);
  return llvm::map_to_vector(
      values, [&](Value value) { return leaves.lookupOrDefault(value); });
}

SmallVector<Value> TileEmitter::getTiles(ValueRange values) {
  auto isLeaf = [&](Value value) {
    return parts.contains(value) || isUniform(value) || kernel.getLoop(value) ||
           kernel.loads.count(value);
  };
  llvm::SetVector<Value> computed;
  for (Value value : values)
    if (!isLeaf(value))
      computed.insert(value);

  if (!computed.empty()) {
    SmallVector<Value> leaves = prepare(computed.getArrayRef(), isLeaf);
    SmallVector<Value> inputs =
        llvm::map_to_vector(leaves, [&](Value leaf) { return getLeaf(leaf); });
    auto map = MapOp::create(
        b, ValueRange(computed.getArrayRef()).getTypes(), inputs,
        [&](OpBuilder &inner, Location loc, ValueRange elements) {
          IRMapping mapping;
          mapping.map(leaves, elements);
          YieldOp::create(inner, loc,
                          recompute(inner, computed.getArrayRef(), mapping));
        });
    for (auto [value, tile] : llvm::zip(computed, map.getResults()))
      bind(value, {tile, schedule.tiled});
  }
  return llvm::map_to_vector(values,
                             [&](Value value) { return getLeaf(value); });
}
