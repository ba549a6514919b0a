// The arithmetic of a tile. What is the same for all its iterations stays
// scalar; the rest becomes one `mask.map` over loads and loop indices.

#include "TileEmitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::mask;

TileEmitter::TileEmitter(ImplicitLocOpBuilder &builder, Statement &statement,
                         const Schedule &schedule, RowBlock *block)
    : b(builder), statement(statement), schedule(schedule),
      positions(statement.getNumLoops()), block(block) {}

TileEmitter::TileEmitter(const TileEmitter &outer, const Schedule &schedule)
    : b(outer.b), statement(outer.statement), schedule(schedule),
      positions(outer.positions), block(outer.block), scalars(outer.scalars),
      parts(outer.parts) {}

void TileEmitter::enter(unsigned loop, Position position) {
  positions[loop] = position;
  scalars.map(statement.getIndex(loop), position.index);
}

SmallVector<Value> TileEmitter::getSizes(ArrayRef<unsigned> loops) const {
  return llvm::map_to_vector(
      loops, [&](unsigned loop) { return positions[loop].left; });
}

TileType TileEmitter::getType(ArrayRef<unsigned> loops, Type element) const {
  return TileType::get(
      llvm::map_to_vector(
          loops, [&](unsigned loop) { return schedule.getCapacity(loop); }),
      element);
}

bool TileEmitter::isUniform(Value value) const {
  return llvm::none_of(schedule.tiled, [&](unsigned loop) {
    return statement.varies(value, loop);
  });
}

bool TileEmitter::isLinear(Value value) const {
  return llvm::all_of(schedule.tiled, [&](unsigned loop) {
    return statement.getCoefficient(value, loop).has_value();
  });
}

/// The ops that compute `values`, in order, short of the values that `isLeaf`.
static SmallVector<Operation *> findOps(const Statement &statement,
                                        ValueRange values,
                                        function_ref<bool(Value)> isLeaf) {
  llvm::SetVector<Operation *> found;
  SmallVector<Value> pending(values);
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (statement.contains(value) && !isLeaf(value) &&
        found.insert(value.getDefiningOp()))
      pending.append(statement.getInputs(value.getDefiningOp()));
  }
  SmallVector<Operation *> ops = found.takeVector();
  llvm::sort(ops, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  return ops;
}

Value TileEmitter::getScalar(Value value) {
  for (Operation *op : findOps(statement, value, [&](Value each) {
         return scalars.contains(each);
       })) {
    if (const auto *load = statement.loads.find(op->getResult(0));
        load != statement.loads.end())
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
  std::optional<unsigned> loop = statement.getLoop(value);
  if (!loop) {
    bind(value, load(statement.loads.find(value)->second));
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
  for (Operation *op : findOps(statement, values, [&](Value value) {
         return isUniform(value) || isLeaf(value);
       }))
    used.append(statement.getInputs(op));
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
  for (Operation *op : findOps(statement, values, isLeaf))
    inner.clone(*op, leaves);
  return llvm::map_to_vector(
      values, [&](Value value) { return leaves.lookupOrDefault(value); });
}

SmallVector<Value> TileEmitter::getTiles(ValueRange values) {
  auto isLeaf = [&](Value value) {
    return parts.contains(value) || isUniform(value) ||
           statement.getLoop(value) || statement.loads.count(value);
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

/// `value` over no more loops than it varies in, where that costs nothing.
Part TileEmitter::getPart(Value value) {
  const auto *access = statement.loads.find(value);
  if (!parts.contains(value) && !isUniform(value) &&
      access != statement.loads.end())
    bind(value, load(access->second));
  if (schedule.isPlain && !parts.contains(value) && !isUniform(value)) {
    Schedule own = schedule;
    llvm::erase_if(own.tiled, [&](unsigned loop) {
      return !statement.varies(value, loop);
    });
    TileEmitter emitter(b, statement, own);
    emitter.positions = positions;
    emitter.scalars = scalars;
    return {emitter.getTile(value), own.tiled};
  }
  Part part = parts.lookup(value);
  if (part.loops.empty())
    return {getTile(value), schedule.tiled};
  // A contraction reads its operands in any order.
  auto transpose = part.value.getDefiningOp<TransposeOp>();
  if (transpose && part.loops.size() == 2)
    return {transpose.getSource(), {part.loops[1], part.loops[0]}};
  return part;
}

Value TileEmitter::addProducts(Operation *product, const Part &sum) {
  SmallVector<Factor, 2> factors;
  SmallVector<Part> operands;
  for (Value operand : product->getOperands()) {
    // A panel holds its operand already extended.
    factors.push_back(parts.contains(operand) ? Factor{operand}
                                              : Factor::of(operand));
    operands.push_back(getPart(factors.back().value));
  }
  operands.push_back(sum);
  SmallVector<AffineMap> maps = llvm::map_to_vector(operands, [&](Part &part) {
    for (unsigned &loop : part.loops)
      loop = llvm::find(schedule.tiled, loop) - schedule.tiled.begin();
    return AffineMap::getMultiDimMapWithTargets(schedule.tiled.size(),
                                                part.loops, b.getContext());
  });
  auto op = ContractOp::create(b, operands[0].value, operands[1].value,
                               sum.value, maps);
  op.setLhsUnsigned(factors[0].isUnsigned);
  op.setRhsUnsigned(factors[1].isUnsigned);
  return op;
}
