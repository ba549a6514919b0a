// The checks that --generate-runtime-verification puts before an access whose
// active lanes must be in range. They are tile ops, so any lowering runs them.

#include "Mask/IR/ExternalModels.h"

#include "Mask/IR/MaskOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"

using namespace mlir;
using namespace mlir::mask;

static Value buildDim(ImplicitLocOpBuilder &b, Value memory, int64_t dim) {
  if (isa<BufferType>(memory.getType()))
    return ValidDimOp::create(b, memory, dim);
  if (isa<TensorType>(memory.getType()))
    return tensor::DimOp::create(b, memory, dim);
  return memref::DimOp::create(b, memory, dim);
}

/// Whether the signed `position` is in `[0, size)`.
static Value buildIsInside(ImplicitLocOpBuilder &b, Value position,
                           Value size) {
  if (auto type = dyn_cast<IntegerType>(position.getType())) {
    if (type.getWidth() > IndexType::kInternalStorageBitWidth)
      size = arith::IndexCastOp::create(b, type, size);
    else
      position = arith::IndexCastOp::create(b, b.getIndexType(), position);
  }
  return arith::CmpIOp::create(b, arith::CmpIPredicate::ult, position, size);
}

/// Whether every valid lane of `flags` that the extra mask of `op` selects is
/// true.
static Value buildAllActive(ImplicitLocOpBuilder &b, MaskableOpInterface op,
                            Value flags, Value yes) {
  // A reduction needs a dimension.
  if (op.getTileType().getRank() == 0)
    flags = BroadcastOp::create(b, TileType::get(1, b.getI1Type()), flags,
                                ArrayRef<int64_t>{0});
  auto all = ReduceOp::create(
      b, flags, yes,
      llvm::to_vector(llvm::seq<int64_t>(getShapeOf(flags.getType()).size())),
      [](OpBuilder &body, Location loc, ValueRange args) {
        Value both = arith::AndIOp::create(body, loc, args[1], args[0]);
        YieldOp::create(body, loc, both);
      });
  cast<MaskableOpInterface>(*all).setExtraMask(op.getExtraMask(),
                                               op.getMaskedDims());
  return all.getResult(0);
}

/// Whether the active lanes of `op` are inside its memory. `positions` has a
/// tile or a scalar for each dimension, and `sizes` may cut the lanes further.
template <typename Op>
static Value buildCheck(ImplicitLocOpBuilder &b, Op op, ValueRange positions,
                        ValueRange sizes) {
  Value memory = op.getMemoryMutable().get();
  Value yes = arith::ConstantIntOp::create(b, 1, 1);
  TileType flagType = op.getTileType().clone(b.getI1Type());
  Value flags = BroadcastOp::create(b, flagType, yes);
  if (!sizes.empty())
    flags = NarrowOp::create(b, flags, sizes);

  SmallVector<Value> inputs;
  SmallVector<Value> shape;
  for (auto [dim, position] : llvm::enumerate(positions)) {
    shape.push_back(buildDim(b, memory, dim));
    inputs.push_back(isa<TileType>(position.getType())
                         ? position
                         : BroadcastOp::create(
                               b, flagType.clone(b.getIndexType()), position));
  }
  // These two only cut the valid shape.
  inputs.push_back(flags);
  if constexpr (llvm::is_one_of<Op, StoreOp, ScatterOp>::value)
    inputs.push_back(op.getValue());

  auto inside = MapOp::create(
      b, b.getI1Type(), inputs, [&](OpBuilder &, Location, ValueRange args) {
        Value all = yes;
        for (auto [position, size] : llvm::zip(args, shape))
          all = arith::AndIOp::create(b, all, buildIsInside(b, position, size));
        YieldOp::create(b, all);
      });
  return buildAllActive(b, op, inside.getResult(0), yes);
}

/// The position of each lane of `op` in each dimension of its memory. A sum
/// that wraps is negative, and so still outside.
static SmallVector<Value> buildPositions(ImplicitLocOpBuilder &b,
                                         AccessOpInterface op) {
  SmallVector<Value> positions(op.getOffsets());
  for (auto [tileDim, dim] : llvm::enumerate(op.getSpannedDims())) {
    Value offset = positions[dim];
    Value lanes =
        IotaOp::create(b, op.getTileType().clone(b.getIndexType()), tileDim);
    auto addOffset = [&](OpBuilder &, Location, ValueRange args) {
      YieldOp::create(b, arith::AddIOp::create(b, args[0], offset).getResult());
    };
    positions[dim] =
        MapOp::create(b, b.getIndexType(), lanes, addOffset).getResult(0);
  }
  return positions;
}

namespace {

template <typename Op>
struct Model : RuntimeVerifiableOpInterface::ExternalModel<Model<Op>, Op> {
  void generateRuntimeVerification(
      Operation *operation, OpBuilder &builder, Location loc,
      function_ref<std::string(Operation *, StringRef)> describe) const {
    auto op = cast<Op>(operation);
    ImplicitLocOpBuilder b(loc, builder);
    if constexpr (llvm::is_one_of<Op, GatherOp, ScatterOp>::value) {
      cf::AssertOp::create(
          b, buildCheck(b, op, op.getIndices(), /*sizes=*/{}),
          describe(op, "the index of an active lane is out of range"));
    } else if (op.getInBounds()) {
      cf::AssertOp::create(
          b, buildCheck(b, op, buildPositions(b, op), op.getSizes()),
          describe(op,
                   "an active lane of an in_bounds access is out of range"));
    }
  }
};

} // namespace

void mask::registerRuntimeVerificationModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, MaskDialect *) {
    LoadOp::attachInterface<Model<LoadOp>>(*context);
    StoreOp::attachInterface<Model<StoreOp>>(*context);
    GatherOp::attachInterface<Model<GatherOp>>(*context);
    ScatterOp::attachInterface<Model<ScatterOp>>(*context);
    // The pass that calls the models does not know what they create.
    context->loadDialect<cf::ControlFlowDialect, memref::MemRefDialect,
                         tensor::TensorDialect>();
  });
}
