// Lowers the ops whose tiles have one scalable vector for each row. LLVM splits
// it over as many registers as it takes. Every access has a predicate.

#include "Lowering.h"

#include "Analysis/Domain.h"
#include "Analysis/Reduction.h"
#include "Analysis/Scales.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mask;

/// The row of `tile`, and the place in it, of the element that lies at
/// `position` along `dims`.
static std::pair<int64_t, int64_t> locate(const Unrolled &tile,
                                          ArrayRef<int64_t> position,
                                          ArrayRef<int64_t> dims) {
  SmallVector<int64_t> own(tile.getRank());
  for (auto [k, dim] : llvm::enumerate(dims))
    own[k] = dim < static_cast<int64_t>(position.size()) ? position[dim] : 0;
  return {tile.getRow(own), own.back()};
}

namespace {
class RowLowering {
public:
  RowLowering(Lowering &b, Operation *op, VectorType like)
      : b(b), op(op), like(like), domain(b.getDomain(op)) {}

  void lower(LoadOp load);
  void lower(StoreOp store);
  void lower(GatherOp gather);
  void lower(MapOp map);
  void lower(ContractOp contract);
  void lower(ReduceOp reduce);
  void lower(PadOp pad);
  void lower(IotaOp iota);
  /// For an op whose result repeats the elements of its first operand.
  void copy();

private:
  Value splat(Value scalar) {
    return b.createOrFold<vector::BroadcastOp>(like.clone(scalar.getType()),
                                               scalar);
  }
  Value get(Value tile, ArrayRef<int64_t> dims, int64_t row);
  Value get(OpOperand &operand, int64_t row);
  Value getValid(const Box &box, int64_t row);
  Value getExtraMask(int64_t row);
  Value getActive(int64_t row) {
    return b.both(getValid(domain, row), getExtraMask(row));
  }
  Value orElse(Value loaded, Value other, int64_t row);
  Value locateRow(Memory &memory, int64_t row);
  Value getDistances(Memory &memory);
  Value combineLanes(const Reduction &reduction, Value vector);
  void forEachRow(function_ref<void(int64_t)> visit) const;
  /// Defines the op's results by the vectors of each row.
  void define(function_ref<SmallVector<Value>(int64_t)> compute);

  Lowering &b;
  Operation *op;
  VectorType like;
  Box domain;
  DenseMap<Value, Unrolled> operands;
};
} // namespace

/// The vector that a tile, which spans `dims`, has in a row of the domain.
Value RowLowering::get(Value tile, ArrayRef<int64_t> dims, int64_t row) {
  if (!isa<TileType>(tile.getType()))
    return splat(tile);
  Unrolled &source = operands[tile];
  if (!source.type)
    source = b.getUnrolled(tile);
  auto [own, place] = locate(source, domain.getPosition(row), dims);
  if (source.type.isScalable())
    return source.at(own, 0);
  return splat(b.extract(source.at(own, place / source.getLanes()),
                         place % source.getLanes()));
}

Value RowLowering::get(OpOperand &operand, int64_t row) {
  bool isTile = isa<TileType>(operand.get().getType());
  return get(operand.get(),
             isTile ? getDomainDims(operand) : SmallVector<int64_t>(), row);
}

Value RowLowering::getValid(const Box &box, int64_t row) {
  Value count =
      b.select(b.isRowValid(box, row), box.extents.back().value, b.index(0));
  return vector::CreateMaskOp::create(b, like.clone(b.getI1Type()), count);
}

Value RowLowering::getExtraMask(int64_t row) {
  auto masked = dyn_cast<MaskableOpInterface>(op);
  if (!masked || !masked.getExtraMask())
    return nullptr;
  return get(masked.getExtraMask(), masked.getMaskedDims(), row);
}

void RowLowering::forEachRow(function_ref<void(int64_t)> visit) const {
  for (int64_t row : llvm::seq(domain.getNumRows()))
    if (domain.isLive(row))
      visit(row);
}

void RowLowering::define(function_ref<SmallVector<Value>(int64_t)> compute) {
  SmallVector<Unrolled> results;
  for (OpResult result : op->getResults())
    results.push_back(b.makeScalable(domain.pick(getDomainDims(result)),
                                     b.getScalableRow(result)));
  SmallVector<int64_t> dims = getDomainDims(op->getOpResult(0));
  forEachRow([&](int64_t row) {
    int64_t own = locate(results[0], domain.getPosition(row), dims).first;
    for (auto [result, vector] : llvm::zip_equal(results, compute(row)))
      result.at(own, 0) = vector;
  });
  for (auto [result, unrolled] : llvm::zip(op->getResults(), results))
    b.define(result, unrolled);
}

Value RowLowering::locateRow(Memory &memory, int64_t row) {
  auto access = cast<AccessOpInterface>(op);
  Value position = memory.locate(access.getOffsets());
  for (auto [dim, place] :
       llvm::zip(access.getSpannedDims(), domain.getPosition(row)))
    position =
        b.add(position, b.multiply(memory.getStride(dim), b.index(place)));
  return position;
}

/// Of each lane from the first, or null if the lanes are neighbours.
Value RowLowering::getDistances(Memory &memory) {
  Value stride =
      memory.getStride(cast<AccessOpInterface>(op).getSpannedDims().back());
  if (isOneInteger(stride))
    return nullptr;
  Value steps = vector::StepOp::create(b, like.clone(b.getIndexType()));
  return b.multiply(steps, splat(stride));
}

Value RowLowering::orElse(Value loaded, Value other, int64_t row) {
  return other ? b.select(getExtraMask(row), loaded, splat(other)) : loaded;
}

void RowLowering::lower(LoadOp load) {
  Memory memory = b.getMemory(op, load.getSource());
  Value distances = getDistances(memory);
  define([&](int64_t row) -> SmallVector<Value> {
    Value position = locateRow(memory, row);
    Value active = getActive(row);
    return {orElse(distances ? memory.gather(position, distances, active)
                             : memory.loadMasked(position, active),
                   load.getElseValue(), row)};
  });
}

void RowLowering::lower(StoreOp store) {
  Memory memory = b.getMemory(op, store.getDest());
  Value distances = getDistances(memory);
  forEachRow([&](int64_t row) {
    Value position = locateRow(memory, row);
    Value active = getActive(row);
    Value vector = get(store.getValueMutable(), row);
    if (distances)
      memory.scatter(position, distances, active, vector);
    else
      memory.storeMasked(position, active, vector);
  });
}

void RowLowering::lower(GatherOp gather) {
  Memory memory = b.getMemory(op, gather.getSource());
  VectorType indices = like.clone(b.getIndexType());
  define([&](int64_t row) -> SmallVector<Value> {
    Value position = memory.getOffset();
    Value distances = b.zero(indices);
    for (auto [dim, index] : llvm::enumerate(gather.getIndicesMutable())) {
      Value stride = memory.getStride(static_cast<int64_t>(dim));
      if (!isa<TileType>(index.get().getType())) {
        position = b.add(position, b.multiply(index.get(), stride));
        continue;
      }
      Value steps = get(index, row);
      if (steps.getType() != indices)
        steps = arith::IndexCastOp::create(b, indices, steps);
      distances = b.add(b.multiply(steps, splat(stride)), distances);
    }
    return {orElse(memory.gather(position, distances, getActive(row)),
                   gather.getElseValue(), row)};
  });
}

void RowLowering::lower(MapOp map) {
  if (op->getNumResults() == 0)
    return;
  define([&](int64_t row) {
    SmallVector<Value> inputs;
    for (OpOperand &input : op->getOpOperands())
      inputs.push_back(get(input, row));
    return applyToLanes(b, *map.getBody(), inputs,
                        [&] { return getValid(domain, row); });
  });
}

void RowLowering::lower(ContractOp contract) {
  define([&](int64_t row) -> SmallVector<Value> {
    Value lhs = get(contract.getLhsMutable(), row);
    Value rhs = get(contract.getRhsMutable(), row);
    Value product = multiplyFactors(b, contract, lhs, rhs);
    return {addTerms(b, contract, get(contract.getAccMutable(), row), product)};
  });
}

Value RowLowering::combineLanes(const Reduction &reduction, Value vector) {
  std::optional<vector::CombiningKind> kind =
      linalg::getCombinerOpKind(reduction.ops.back());
  // No instruction multiplies the lanes, and LLVM cannot unroll them.
  if (kind && kind != vector::CombiningKind::MUL)
    return vector::ReductionOp::create(b, *kind, vector,
                                       isa<arith::AddFOp>(reduction.ops.back())
                                           ? arith::FastMathFlags::reassoc
                                           : arith::FastMathFlags::none);
  Value end = createScaled(b, like.getNumElements());
  return scf::ForOp::create(
             b, b.index(0), end, b.index(1), b.constant(reduction.neutral),
             [&](OpBuilder &inner, Location loc, Value lane, ValueRange total) {
               Value element =
                   vector::ExtractOp::create(inner, loc, vector, lane);
               scf::YieldOp::create(
                   inner, loc, reduction.combine(inner, element, total[0]));
             })
      .getResult(0);
}

void RowLowering::lower(ReduceOp reduce) {
  Reduction reduction = matchReductions(op).front();
  Value neutrals = splat(b.constant(reduction.neutral));
  auto combineRow = [&](int64_t row, Value old) {
    Value counted =
        b.select(getActive(row), get(op->getOpOperand(0), row), neutrals);
    return reduction.combine(b, combineLanes(reduction, counted), old);
  };
  Value init = reduce.getInits()[0];
  if (!isa<TileType>(init.getType()))
    return b.define(op->getResult(0), combineRow(0, init));

  SmallVector<int64_t> kept = getDomainDims(op->getOpResult(0));
  Unrolled totals = b.getUnrolled(init);
  llvm::copy(domain.pick(kept).extents, totals.extents.begin());
  forEachRow([&](int64_t row) {
    auto [own, place] = locate(totals, domain.getPosition(row), kept);
    int64_t lane = place % totals.getLanes();
    Value &vector = totals.at(own, place / totals.getLanes());
    vector = vector::InsertOp::create(
        b, combineRow(row, b.extract(vector, lane)), vector, lane);
  });
  b.define(op->getResult(0), totals);
}

void RowLowering::lower(PadOp pad) {
  Box source = domain;
  for (int64_t dim : pad.getPaddedDims())
    domain.extents[dim] = b.length(domain.shape[dim]);
  Value fills = splat(pad.getValue());
  define([&](int64_t row) -> SmallVector<Value> {
    return {b.select(getValid(source, row), get(pad.getSourceMutable(), row),
                     fills)};
  });
}

void RowLowering::lower(IotaOp iota) {
  Type element = iota.getType().getElementType();
  define([&](int64_t row) -> SmallVector<Value> {
    SmallVector<int64_t> position = domain.getPosition(row);
    Value steps = iota.getDimension() < position.size()
                      ? splat(b.index(position[iota.getDimension()]))
                      : vector::StepOp::create(b, like.clone(b.getIndexType()));
    if (element.isIndex())
      return {steps};
    return {arith::IndexCastOp::create(b, like.clone(element), steps)};
  });
}

void RowLowering::copy() {
  define([&](int64_t row) {
    return SmallVector<Value>{get(op->getOpOperand(0), row)};
  });
}

bool mask::lowerScalable(Lowering &b, Operation *op) {
  VectorType like;
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    like = like ? like : b.getScalableRow(value);
  if (!like || !hasDomain(op))
    return false;
  RowLowering rows(b, op, like);
  TypeSwitch<Operation *>(op)
      .Case<LoadOp, StoreOp, GatherOp, MapOp, ContractOp, ReduceOp, PadOp,
            IotaOp>([&](auto known) { rows.lower(known); })
      .Default([&](Operation *) { rows.copy(); });
  return true;
}
