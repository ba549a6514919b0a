// Emits a nest as one linalg.generic on views that are cut to its sizes, so
// that it gets the same schedules as a linalg op in the input.

#include "Nest.h"

#include "Analysis/Reduction.h"
#include "Support/InlineBody.h"
#include "Support/VectorizeRegion.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::tiles;

bool tiles::fitsLinalg(const Nest &nest) {
  if (nest.isCopy ? nest.inputs.size() != nest.outputs.size()
                  : isa<ScanOp, ScatterOp>(nest.op))
    return false;
  if (auto reduce = dyn_cast<ReduceOp>(nest.op); reduce && !nest.isCopy) {
    // Linalg regroups only the combiners that it knows.
    bool needsTree =
        reduce.isReorderable() && matchReductions(reduce).empty() &&
        reduce.getDimensions().back() + 1 == reduce.getTileType().getRank();
    if (reduce.getMask() || needsTree || holdsLoop(*reduce.getBody()))
      return false;
  }
  if (llvm::any_of(nest.fused, [](Operation *op) {
        auto map = dyn_cast<MapOp>(op);
        return isa<PadOp, GatherOp>(op) || (map && holdsLoop(*map.getBody()));
      }))
    return false;
  // Linalg takes the length of a loop from an operand.
  return llvm::all_of(llvm::seq<int64_t>(nest.sizes.size()), [&](int64_t loop) {
    return !nest.isReduction(loop) ||
           llvm::any_of(nest.reads, [&](const LoopOperand &read) {
             return llvm::is_contained(read.loops, loop);
           });
  });
}

Value tiles::multiplyAdd(OpBuilder &b, ContractOp op, Value lhs, Value rhs,
                         Value sum) {
  Location loc = op.getLoc();
  lhs = convertScalarToDtype(b, loc, lhs, sum.getType(), op.getLhsUnsigned());
  rhs = convertScalarToDtype(b, loc, rhs, sum.getType(), op.getRhsUnsigned());
  if (isa<FloatType>(sum.getType()))
    return arith::AddFOp::create(b, loc, sum,
                                 arith::MulFOp::create(b, loc, lhs, rhs));
  return arith::AddIOp::create(b, loc, sum,
                               arith::MulIOp::create(b, loc, lhs, rhs));
}

namespace {

/// Builds the scalar body for one point of a nest.
class BodyEmitter {
public:
  BodyEmitter(OpBuilder &b, const Nest &nest, ValueRange arguments)
      : b(b), nest(nest), arguments(arguments) {}

  SmallVector<Value> getResults() {
    SmallVector<Value> values;
    for (const LoopOperand &input : nest.inputs)
      values.push_back(getElement(input.value, input.loops));
    if (nest.isCopy)
      return values;
    llvm::append_range(values, arguments.drop_front(nest.reads.size()));
    if (auto contract = dyn_cast<ContractOp>(nest.op))
      return {multiplyAdd(b, contract, values[0], values[1], values[2])};
    return inlineBody(b, *cast<ReduceOp>(nest.op).getBody(), values);
  }

private:
  Value getElement(Value tile, const Dims &loops) {
    if (!isa<TileType>(tile.getType()))
      return tile;
    if (nest.leaves.contains(tile)) {
      const auto *read = llvm::find_if(nest.reads, [&](const auto &read) {
        return read.value == tile && read.loops == loops;
      });
      return arguments[read - nest.reads.begin()];
    }
    Operation *op = tile.getDefiningOp();
    if (auto iota = dyn_cast<IotaOp>(op))
      return getPosition(iota, loops[iota.getDimension()]);
    auto map = dyn_cast<MapOp>(op);
    if (!map)
      return getElement(op->getOperand(0),
                        pick(loops, getDomainDims(op->getOpOperand(0))));
    if (!mapped.contains(tile)) {
      SmallVector<Value> inputs;
      for (Value input : map.getInputs())
        inputs.push_back(getElement(input, loops));
      mapped.map(map.getResults(), inlineBody(b, *map.getBody(), inputs));
    }
    return mapped.lookup(tile);
  }

  Value getPosition(IotaOp iota, int64_t loop) {
    Location loc = iota.getLoc();
    Value position = b.createOrFold<arith::AddIOp>(
        loc, linalg::IndexOp::create(b, loc, loop), nest.origin[loop]);
    return getValueOrCreateCastToIndexLike(
        b, loc, iota.getType().getElementType(), position);
  }

  OpBuilder &b;
  const Nest &nest;
  ValueRange arguments;
  IRMapping mapped;
};

} // namespace

Operation *tiles::emitAsLinalg(MemoryBuilder &b, const Nest &nest) {
  SmallVector<AffineMap> maps;
  auto cut = [&](Value memref, const Indices &origin, const Dims &loops) {
    maps.push_back(AffineMap::getMultiDimMapWithTargets(
        nest.sizes.size(), llvm::to_vector_of<unsigned>(loops),
        b.getContext()));
    return b.subview(memref, pick(origin, loops), pick(nest.sizes, loops));
  };
  SmallVector<Value> inputs;
  for (const LoopOperand &read : nest.reads)
    inputs.push_back(
        cut(nest.leaves.lookup(read.value), nest.origin, read.loops));
  SmallVector<Value> outputs;
  for (const LoopOperand &output : nest.outputs)
    outputs.push_back(
        cut(output.value, b.zeros(nest.sizes.size()), output.loops));
  SmallVector<utils::IteratorType> iterators;
  for (int64_t loop : llvm::seq<int64_t>(nest.sizes.size()))
    iterators.push_back(nest.isReduction(loop) ? utils::IteratorType::reduction
                                               : utils::IteratorType::parallel);

  auto generic = linalg::GenericOp::create(
      b, inputs, outputs, maps, iterators,
      [&](OpBuilder &inner, Location loc, ValueRange arguments) {
        linalg::YieldOp::create(
            inner, loc, BodyEmitter(inner, nest, arguments).getResults());
      });
  if (Attribute strategy = nest.op->getAttr(kStrategyAttr))
    generic->setAttr(kStrategyAttr, strategy);
  if (nest.isCopy)
    return generic;
  auto reduce = dyn_cast<ReduceOp>(nest.op);
  if (reduce ? !reduce.isReorderable() : cast<ContractOp>(nest.op).getOrdered())
    generic->setAttr(kOrderedAttr, b.getUnitAttr());
  else if (reduce && reduce.getAssociative())
    generic->setAttr(kAssociativeAttr, b.getUnitAttr());
  return generic;
}
