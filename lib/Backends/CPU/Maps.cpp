// Runs the region of a map on each vector of a tile.

#include "Lowering.h"

#include "Support/VectorizeRegion.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::mask;

static SmallVector<Value> applyLaneByLane(UnrollBuilder &b, Block &body,
                                          ValueRange arguments, int64_t lanes,
                                          Value active) {
  SmallVector<Value> zeros;
  SmallVector<Value> results;
  for (Type type : body.getTerminator()->getOperandTypes()) {
    zeros.push_back(b.zero(type));
    results.push_back(b.zero(VectorType::get(lanes, type)));
  }
  for (int64_t lane : llvm::seq(lanes)) {
    bool isMask = active && isa<VectorType>(active.getType());
    SmallVector<Value> scalars =
        b.guard(isMask ? b.extract(active, lane) : active, zeros, [&] {
          IRMapping mapping;
          for (auto [argument, vector] :
               llvm::zip(body.getArguments(), arguments))
            mapping.map(argument, b.extract(vector, lane));
          for (Operation &op : body.without_terminator())
            b.clone(op, mapping);
          return llvm::map_to_vector(
              body.getTerminator()->getOperands(),
              [&](Value result) { return mapping.lookupOrDefault(result); });
        });
    for (auto [result, scalar] : llvm::zip(results, scalars))
      result = vector::InsertOp::create(b, scalar, result, lane);
  }
  return results;
}

SmallVector<Value> mask::applyToLanes(UnrollBuilder &b, Block &body,
                                      ValueRange arguments,
                                      function_ref<Value()> getActive) {
  int64_t lanes = cast<VectorType>(arguments[0].getType()).getNumElements();
  if (!hasVectorForm(body))
    return applyLaneByLane(b, body, arguments, lanes, getActive());
  return vectorizeRegion(b, body, arguments, getActive);
}

/// The narrowest results fill a register; LLVM splits what is wider. A mask has
/// no width of its own, so it follows the inputs.
int64_t mask::getMapLanes(Lowering &b, MapOp op, int64_t count) {
  int64_t lanes = 0;
  for (TypeRange types : {TypeRange(op->getResultTypes()),
                          TypeRange(op.getInputs().getTypes())}) {
    for (Type type : types)
      if (Type element = cast<TileType>(type).getElementType();
          !element.isInteger(1))
        lanes = std::max(lanes, b.getLanes(element, count));
    if (lanes > 0)
      return lanes;
  }
  return b.getLanes(b.getI8Type(), count);
}

void mask::lower(Lowering &b, MapOp op) {
  if (op->getNumResults() == 0)
    return;
  Box domain = b.getDomain(op);
  int64_t count = domain.extents.back().max;
  int64_t lanes = getMapLanes(b, op, count);
  if (holdsLoop(*op.getBody()) && hasVectorForm(*op.getBody()))
    lanes = std::min<int64_t>(kVectorsInLoop * lanes,
                              llvm::bit_ceil<uint64_t>(count));
  SmallVector<Unrolled> inputs;
  for (Value input : op.getInputs())
    inputs.push_back(b.rechunk(b.getUnrolled(input), lanes));
  SmallVector<Unrolled> results;
  for (Type type : op->getResultTypes())
    results.push_back(
        b.makeUnrolled(domain, cast<TileType>(type).getElementType(), lanes));

  results[0].forEachLive([&](int64_t row, int64_t column) {
    SmallVector<Value> arguments = llvm::map_to_vector(
        inputs, [&](const Unrolled &input) { return input.at(row, column); });
    SmallVector<Value> values = applyToLanes(b, *op.getBody(), arguments, [&] {
      return b.getValid(results[0], row, column);
    });
    Value kept = asksFor(op, Strategy::PadMask)
                     ? b.getValid(results[0], row, column)
                     : Value();
    for (auto [result, value] : llvm::zip(results, values))
      result.at(row, column) = b.select(kept, value, result.at(row, column));
  });
  for (auto [result, unrolled] : llvm::zip(op->getResults(), results))
    b.define(result, unrolled);
}
