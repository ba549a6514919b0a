// The checks that --generate-runtime-verification puts before an access whose
// active lanes must be in range. They are tile ops, so any lowering runs them.

#include "Mask/IR/ExternalModels.h"

#include "Indices.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"

using namespace mlir;
using namespace mlir::mask;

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
  if constexpr (!llvm::is_one_of<Op, LoadOp, GatherOp>::value)
    inputs.push_back(op.getValue());

  auto inside = MapOp::create(
      b, b.getI1Type(), inputs, [&](OpBuilder &, Location, ValueRange args) {
        Value all = yes;
        for (auto [position, size] : llvm::zip(args, shape))
          all = arith::AndIOp::create(b, all, buildIsInside(b, position, size));
        YieldOp::create(b, all);
      });
  ReduceOp all = buildAll(b, inside.getResult(0));
  cast<MaskableOpInterface>(*all).setExtraMask(op.getExtraMask(),
                                               op.getMaskedDims());
  return all.getResult(0);
}

/// The position of each lane of `op` in each dimension of its memory. A sum
/// that wraps is negative, and so still outside.
static SmallVector<Value> locateLanes(ImplicitLocOpBuilder &b,
                                      AccessOpInterface op) {
  SmallVector<Value> positions(op.getOffsets());
  for (auto [tileDim, dim] : llvm::enumerate(op.getSpannedDims()))
    positions[dim] = buildPositions(
        b, op.getTileType(), static_cast<int64_t>(tileDim), positions[dim]);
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
    if constexpr (!Op::template hasTrait<AccessOpInterface::Trait>()) {
      IndexedAccess access{&op.getMemoryMutable(), op.getIndicesMutable(),
                           op.getTileType()};
      if (isa<TileType>(access.memory->get().getType()))
        return;
      cf::AssertOp::create(
          b, buildCheck(b, op, spreadIndices(b, access), /*sizes=*/{}),
          describe(op, "the index of an active lane is out of range"));
    } else if (op.getInBounds()) {
      cf::AssertOp::create(
          b, buildCheck(b, op, locateLanes(b, op), op.getSizes()),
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
    AtomicStoreOp::attachInterface<Model<AtomicStoreOp>>(*context);
    AtomicScatterOp::attachInterface<Model<AtomicScatterOp>>(*context);
    // The pass that calls the models does not know what they create.
    context->loadDialect<cf::ControlFlowDialect, memref::MemRefDialect,
                         tensor::TensorDialect>();
  });
}
