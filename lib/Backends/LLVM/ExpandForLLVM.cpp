// Expects memrefs, vectors and structured control flow. Leaves only ops that
// upstream's conversions take to LLVM without a run-time library.

#include "CInterface.h"
#include "LowerAssertions.h"
#include "Mask/Conversion/Passes.h"
#include "Mask/Target/Target.h"
#include "Support/ExpandShape.h"
#include "Support/FloatBits.h"
#include "Support/NarrowFloats.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::mask {
#define GEN_PASS_DEF_EXPANDFORLLVMPASS
#include "Mask/Conversion/Passes.h.inc"

/// Upstream calls `memcpy` for contiguous memrefs, and its own library for any
/// other.
static LogicalResult expandStridedCopy(memref::CopyOp op,
                                       PatternRewriter &rewriter) {
  auto source = dyn_cast<MemRefType>(op.getSource().getType());
  auto dest = dyn_cast<MemRefType>(op.getTarget().getType());
  auto isContiguous = [](MemRefType type) {
    return type.getLayout().isIdentity() ||
           (type.hasStaticShape() && type.getNumElements() > 0 &&
            memref::isStaticShapeAndContiguousRowMajor(type));
  };
  if (!source || !dest || (isContiguous(source) && isContiguous(dest)))
    return rewriter.notifyMatchFailure(op, "unranked or contiguous");

  Location loc = op.getLoc();
  int64_t rank = source.getRank();
  SmallVector<Value> zeros(rank,
                           arith::ConstantIndexOp::create(rewriter, loc, 0));
  SmallVector<Value> ones(rank,
                          arith::ConstantIndexOp::create(rewriter, loc, 1));
  SmallVector<Value> sizes;
  for (int64_t dim = 0; dim < rank; ++dim)
    sizes.push_back(
        rewriter.createOrFold<memref::DimOp>(loc, op.getSource(), dim));
  scf::buildLoopNest(
      rewriter, loc, zeros, sizes, ones,
      [&](OpBuilder &b, Location, ValueRange at) {
        Value element = memref::LoadOp::create(b, loc, op.getSource(), at);
        memref::StoreOp::create(b, loc, element, op.getTarget(), at);
      });
  rewriter.eraseOp(op);
  return success();
}

static bool isBeyondLLVM(Type type) { return type.isBF16() || isFloat8(type); }

/// Upstream has no conversion for these tests of a float's class.
template <typename Op, llvm::FPClassTest kClasses>
static LogicalResult expandClassTest(Op op, PatternRewriter &rewriter) {
  Value x = op.getOperand();
  // An infinity stays one when it is extended.
  if (kClasses == llvm::fcInf && isBeyondLLVM(getElementTypeOrSelf(x)) &&
      LLVM::isCompatibleType(op.getType()))
    x = arith::ExtFOp::create(rewriter, op.getLoc(),
                              withElement(x.getType(), rewriter.getF32Type()),
                              x);
  if (!LLVM::isCompatibleType(x.getType()) ||
      isBeyondLLVM(getElementTypeOrSelf(x)))
    return rewriter.notifyMatchFailure(op, "not a type that LLVM computes in");
  rewriter.replaceOpWithNewOp<LLVM::IsFPClass>(op, op.getType(), x, kClasses);
  return success();
}

/// On a CPU without arithmetic on `f16`, LLVM would round after each op, even
/// one whose result is exact. A module for a GPU names no target.
static FailureOr<EmulatedTypes> getEmulatedTypes(Operation *root) {
  if (!root->hasAttr(kTargetAttr))
    return EmulatedTypes(isBeyondLLVM);
  FailureOr<Target> target = Target::get(root);
  if (failed(target))
    return failure();
  return EmulatedTypes(target->hasHalfArithmetic() ? isBeyondLLVM
                                                   : isNarrowFloat);
}

namespace {
struct ExpandForLLVM : impl::ExpandForLLVMPassBase<ExpandForLLVM> {
  void runOnOperation() override {
    FailureOr<EmulatedTypes> emulated = getEmulatedTypes(getOperation());
    if (failed(emulated) || failed(lowerAssertions(getOperation())))
      return signalPassFailure();
    getOperation()->walk(extendNarrowIntegers);
    lowerDynamicExpandShapes(getOperation());
    RewritePatternSet patterns(&getContext());
    patterns.add(expandStridedCopy);
    memref::populateExpandStridedMetadataPatterns(patterns);
    patterns.add(expandClassTest<math::IsInfOp, llvm::fcInf>);
    patterns.add(expandClassTest<math::IsNormalOp, llvm::fcNormal>);
    vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
    vector::populateVectorMultiReductionLoweringPatterns(
        patterns, vector::VectorMultiReductionLowering::InnerParallel);
    // Upstream's conversion would do this too late for `bf16`.
    vector::populateVectorContractLoweringPatterns(
        patterns, vector::VectorContractLowering::Dot);
    vector::populateVectorScanLoweringPatterns(patterns);
    vector::populateVectorMaskOpLoweringPatterns(patterns);
    FrozenRewritePatternSet frozen(std::move(patterns));

    // Most ops need nothing, and to fold them all again would take long.
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (frozen.getOpSpecificNativePatterns().contains(op->getName()))
        ops.push_back(op);
    });
    GreedyRewriteConfig config;
    config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps);
    if (failed(applyOpPatternsGreedily(ops, frozen, config)))
      return signalPassFailure();
    emulateNarrowFloats(getOperation(), *emulated);
  }
};
} // namespace
} // namespace mlir::mask
