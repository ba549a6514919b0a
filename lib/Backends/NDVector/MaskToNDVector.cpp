// Expects tile ops on tensors, memrefs and buffers. Leaves vector ops of the
// same shapes. A tile's extents become values beside its vector, and an op
// whose idle lanes could be seen gets a mask from them.

#include "VectorBuilder.h"

#include "Analysis/Domain.h"
#include "Mask/Conversion/Passes.h"
#include "Mask/Target/Target.h"
#include "Mask/Transforms/Passes.h"
#include "Support/Atomics.h"
#include "Support/RegisterTile.h"
#include "Support/SplitTypes.h"
#include "Target/Thresholds.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/Passes.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::mask {
#define GEN_PASS_DEF_CONVERTMASKTONDVECTORPASS
#include "Mask/Conversion/Passes.h.inc"
} // namespace mlir::mask

using namespace mlir;
using namespace mlir::mask;

SmallVector<Value> VectorTile::getParts() const {
  SmallVector<Value> parts{vector};
  parts.append(extents);
  return parts;
}

Value VectorTile::createMask(OpBuilder &builder, Location loc) const {
  return nd::createMask(builder, loc, getShapeOf(vector.getType()), extents);
}

NDVectorTypeConverter::NDVectorTypeConverter(Operation *root) : analysis(root) {
  addConversion([](Type type) { return type; });
  addConversion([](TileType type, SmallVectorImpl<Type> &parts) {
    parts.push_back(getVectorType(type));
    parts.append(type.getRank(), IndexType::get(type.getContext()));
    return success();
  });
}

SmallVector<Extent> NDVectorTypeConverter::getExtents(Value tile,
                                                      ValueRange parts) const {
  // The analysis sees through loops and branches, which the parts do not.
  SmallVector<Extent> extents = analysis.getExtents(tile);
  for (auto [extent, part] : llvm::zip_equal(extents, parts.drop_front())) {
    if (llvm::all_of(extent.terms, std::mem_fn(&Extent::Term::isIndex)))
      continue;
    extent.terms.clear();
    extent.intersect(part);
  }
  return extents;
}

VectorTile NDVectorTypeConverter::getTile(OpBuilder &builder, Value tile,
                                          ValueRange parts) const {
  return {
      parts[0],
      llvm::map_to_vector(getExtents(tile, parts), [&](const Extent &extent) {
        return nd::materialize(builder, tile.getLoc(), extent);
      })};
}

namespace {
template <typename Op>
struct LowerToVectors : ConversionPattern {
  LowerToVectors(const NDVectorTypeConverter &converter, MLIRContext *context,
                 bool basicForms)
      : ConversionPattern(converter, Op::getOperationName(), 1, context),
        basicForms(basicForms) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    auto access = dyn_cast<AccessOpInterface>(op);
    if ((access && !access.getInBounds()) || isMove(op) ||
        llvm::any_of(op->getOperandTypes(), llvm::IsaPred<BufferType>) ||
        (isa<InnerTiledOp>(op) && !isa<TileType>(op->getResult(0).getType())))
      return rewriter.notifyMatchFailure(op, "the op has not been prepared");
    nd::VectorBuilder b(op, operands,
                        *getTypeConverter<NDVectorTypeConverter>(), rewriter,
                        basicForms);
    nd::lower(b, cast<Op>(op));
    return success();
  }

  bool basicForms;
};
} // namespace

template <typename... Ops>
static void addPatterns(const NDVectorTypeConverter &converter,
                        RewritePatternSet &patterns, bool basicForms) {
  patterns.add<LowerToVectors<Ops>...>(converter, patterns.getContext(),
                                       basicForms);
}

void mask::populateNDVectorPatterns(const NDVectorTypeConverter &converter,
                                    RewritePatternSet &patterns,
                                    bool basicForms) {
  addPatterns<LoadOp, StoreOp, GatherOp, ScatterOp, MapOp, ReduceOp, ScanOp,
              ContractOp, InnerTiledOp, BroadcastOp, TransposeOp, IotaOp, PadOp,
              ReshapeOp, NarrowOp, ValidDimOp, ToVectorOp, FromVectorOp,
              TileHintOp>(converter, patterns, basicForms);
}

void mask::addNDVectorPreparation(OpPassManager &pm) {
  pm.addPass(createExpandRoundingModesPass());
  pm.addPass(createExpandMovesPass());
  pm.addPass(createLowerInnerTiledPass({/*keepIntrinsics=*/true}));
  pm.addPass(createWidenAccumulatorsPass());
  pm.addPass(createLowerBuffersPass());
  pm.addPass(createLowerAtomicsPass());
  PlaceStoragePassOptions storage;
  storage.hoistOnly = true;
  pm.addPass(createPlaceStoragePass(storage));
  pm.addPass(createResolveBoundsPass());
  // Equal extents must be one value for their masks to be one.
  pm.addPass(createCSEPass());
}

static WalkResult checkLimits(Operation *op) {
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes())) {
    auto tile = dyn_cast<TileType>(type);
    if (tile && tile.getNumElements() > kMostVectorElements)
      return op->emitOpError("expects a tile of at most ")
             << kMostVectorElements << " elements to become a vector, but got "
             << type;
    auto memref = dyn_cast<MemRefType>(type);
    if (memref && !memref.isStrided() && isa<MaskableOpInterface>(op))
      return op->emitOpError("expects a strided memref, but got ") << type;
  }
  auto contract = dyn_cast<ContractOp>(op);
  if (contract && !nd::isVectorContraction(contract) &&
      !fitsRegisterTile(contract.getLoopCapacities(), kMostVectorElements))
    return op->emitOpError("expects at most ")
           << kMostVectorElements
           << " products, as it cannot be a 'vector.contract'";
  return WalkResult::advance();
}

LogicalResult
mask::applyNDVectorConversion(Operation *root,
                              const NDVectorTypeConverter &converter,
                              RewritePatternSet patterns) {
  if (root->walk(checkLimits).wasInterrupted())
    return failure();
  ConversionTarget target(*root->getContext());
  target.addIllegalOp<TileHintOp>();
  if (failed(splitTypes(root, converter, target, std::move(patterns))))
    return failure();
  // Only Mask's own back ends read these.
  root->walk([](Operation *op) {
    for (StringRef name : {kStrategyAttr, kNonPositiveAttr, kAmongTripsAttr})
      op->removeDiscardableAttr(name);
  });
  // Most extents are never asked for.
  IRRewriter rewriter(root->getContext());
  (void)eraseUnreachableBlocks(rewriter, root->getRegions());
  (void)runRegionDCE(rewriter, root->getRegions());
  return success();
}

namespace {
struct ConvertMaskToNDVector
    : mask::impl::ConvertMaskToNDVectorPassBase<ConvertMaskToNDVector> {
  using ConvertMaskToNDVectorPassBase::ConvertMaskToNDVectorPassBase;

  NDVectorHook hook;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<MaskDialect, arith::ArithDialect, memref::MemRefDialect,
                    scf::SCFDialect, tensor::TensorDialect,
                    vector::VectorDialect>();
    OpPassManager preparation;
    addNDVectorPreparation(preparation);
    preparation.getDependentDialects(registry);
  }

  void runOnOperation() override {
    Operation *root = getOperation();
    OpPassManager preparation;
    addNDVectorPreparation(preparation);
    if (failed(runPipeline(preparation, root)))
      return signalPassFailure();
    NDVectorTypeConverter converter(root);
    RewritePatternSet patterns(&getContext());
    populateNDVectorPatterns(converter, patterns, basicForms);
    if (hook)
      hook(converter, patterns);
    if (failed(applyNDVectorConversion(root, converter, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

std::unique_ptr<Pass> mask::createConvertMaskToNDVectorPass(bool basicForms,
                                                            NDVectorHook hook) {
  auto pass = std::make_unique<ConvertMaskToNDVector>(
      ConvertMaskToNDVectorPassOptions{basicForms});
  pass->hook = std::move(hook);
  return pass;
}
