// Expects register tiles on memrefs. Lowers each tile op in place, to vectors
// that the next op picks up directly. Tiles that cross control flow or calls
// go through casts, which a structural conversion then resolves.

#include "Lowering.h"

#include "Analysis/Domain.h"
#include "Mask/Conversion/Passes.h"
#include "Mask/Transforms/Edge.h"
#include "Support/SplitTypes.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::mask {
#define GEN_PASS_DEF_CONVERTMASKTOVECTORPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

static bool isTileOp(Operation *op) {
  return isa_and_nonnull<MaskDialect>(op->getDialect()) && !isa<DotOp>(op);
}

static LogicalResult checkLowerable(Operation *op) {
  if (isMove(op))
    return op->emitOpError("must be expanded before the tiles are lowered");
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Type type : types) {
    auto memref = dyn_cast<MemRefType>(type);
    auto tile = dyn_cast<TileType>(type);
    if (isa<BufferType, TensorType>(type) || (memref && !memref.isStrided()))
      return op->emitOpError("expects tiles and strided memrefs to be lowered "
                             "to vectors, but got ")
             << type;
    if (tile && tile.getNumElements() > kMostUnrolledElements)
      return op->emitOpError("expects a tile of at most ")
             << kMostUnrolledElements
             << " elements to be lowered to vectors, but got " << type;
  }
  return success();
}

static LogicalResult lowerOp(Lowering &b, Operation *op) {
  b.setLoc(op->getLoc());
  b.setInsertionPoint(op);
  if (lowerScalable(b, op))
    return success();
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<MapOp, LoadOp, StoreOp, GatherOp, ScatterOp, ReduceOp, ScanOp,
            ContractOp, BroadcastOp, TransposeOp, IotaOp, PadOp, ReshapeOp,
            NarrowOp, ValidDimOp, ToVectorOp, FromVectorOp>([&](auto known) {
        lower(b, known);
        return success();
      })
      .Default([](Operation *other) {
        return other->emitOpError("must be lowered before the tiles are");
      });
}

static LogicalResult convertCarriedTiles(Operation *root, Lowering &lowering) {
  TypeConverter converter;
  converter.addConversion([](Type type) { return type; });
  converter.addConversion([&](TileType type, SmallVectorImpl<Type> &parts) {
    parts.append(lowering.getCarriedTypes(type, nullptr));
    return success();
  });
  converter.addConversion([&](TupleType pair, SmallVectorImpl<Type> &parts)
                              -> std::optional<LogicalResult> {
    if (pair.size() != 2 || !isa<TileType>(pair.getType(0)) ||
        !isa<VectorType>(pair.getType(1)))
      return std::nullopt;
    parts.append(lowering.getCarriedTypes(cast<TileType>(pair.getType(0)),
                                          cast<VectorType>(pair.getType(1))));
    return success();
  });

  ConversionTarget target(*root->getContext());
  target.addLegalOp<UnrealizedConversionCastOp>();
  ConversionConfig config;
  config.buildMaterializations = false;
  if (failed(splitTypes(root, converter, target,
                        RewritePatternSet(root->getContext()), config)))
    return failure();

  SmallVector<UnrealizedConversionCastOp> casts;
  root->walk([&](UnrealizedConversionCastOp op) {
    if (!converter.isLegal(op))
      casts.push_back(op);
  });
  reconcileUnrealizedCasts(casts);
  return success();
}

namespace {
struct ConvertMaskToVector
    : mask::impl::ConvertMaskToVectorPassBase<ConvertMaskToVector> {
  void runOnOperation() override {
    Operation *root = getOperation();
    FailureOr<Target> target = Target::get(root);
    if (failed(target))
      return signalPassFailure();

    IRRewriter rewriter(root->getContext());
    (void)eraseUnreachableBlocks(rewriter, root->getRegions());
    resolveBounds(root);
    SmallVector<Operation *> ops;
    root->walk<WalkOrder::PreOrder, ForwardDominanceIterator<>>(
        [&](Operation *op) {
          if (!isTileOp(op))
            return WalkResult::advance();
          ops.push_back(op);
          return WalkResult::skip();
        });

    Lowering lowering(root, *target);
    for (Operation *op : ops)
      if (failed(checkLowerable(op)) || failed(lowerOp(lowering, op)))
        return signalPassFailure();
    lowering.finish(ops);
    if (failed(convertCarriedTiles(root, lowering)))
      signalPassFailure();
  }
};
} // namespace
