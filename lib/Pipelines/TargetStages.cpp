// The stages that depend on the instruction set.

#include "IfNeeded.h"
#include "Stages.h"

#include "Mask/Conversion/Passes.h"
#include "Mask/IR/MaskOps.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

/// Whether `op` is a vector op that does not map to LLVM's as it stands.
static bool needsVectorLowering(Operation *op) {
  auto isNotFlat = [](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return vector && (vector.getRank() != 1 || vector.isScalable());
  };
  if (auto broadcast = dyn_cast<vector::BroadcastOp>(op);
      broadcast && isa<VectorType>(broadcast.getSourceType()))
    return true;
  if (isa<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp,
          vector::MaskedStoreOp, vector::BroadcastOp, vector::ShuffleOp,
          vector::ExtractOp, vector::InsertOp, vector::FromElementsOp,
          vector::InterleaveOp, vector::ReductionOp, vector::FMAOp>(op))
    return llvm::any_of(op->getOperandTypes(), isNotFlat) ||
           llvm::any_of(op->getResultTypes(), isNotFlat);
  return mask::isFrom<vector::VectorDialect>(op);
}

/// Whether `op` is a math op, other than those that Mask's own are made of.
static bool needsMathLowering(Operation *op) {
  return mask::isFrom<math::MathDialect>(op) &&
         !isa<math::FmaOp, math::AbsFOp, math::CopySignOp, math::SqrtOp,
              math::RoundEvenOp, math::FloorOp>(op);
}

static void addComplexLowering(OpPassManager &pm) {
  mask::addIfNeeded(pm, createConvertComplexToStandardPass(),
                    mask::isFrom<complex::ComplexDialect>);
}

void mask::addTargetStage(OpPassManager &pm,
                          const CPUPipelineOptions &options) {
  pm.addPass(createSetTargetPass(
      {options.triple, options.cpu, options.features, options.vectorBits}));
}

void mask::addMathStage(OpPassManager &pm) {
  // Complex arithmetic is made of math ops.
  addComplexLowering(pm);
  addIfNeeded(pm, createSelectDotsPass(), isAnyOf<DotOp>);
  addIfNeeded(pm, createExpandDotsPass(), isAnyOf<DotOp>);
  addIfNeeded(pm, createExpandMathPass(), [](Operation *op) {
    return isFrom<math::MathDialect>(op) || isa<arith::RemFOp>(op);
  });
  addIfNeeded(pm, createSpeculateMaximaPass(), isAnyOf<arith::MaximumFOp>);
  pm.addPass(createTuneArithPass());
  addIfNeeded(pm, createTuneGathersPass(),
              isAnyOf<vector::GatherOp, vector::ScatterOp>);
  pm.addPass(createCSEPass());
}

void mask::addThreadStage(OpPassManager &pm,
                          const CPUPipelineOptions &options) {
  if (options.threads == 1)
    return;
  pm.addPass(createParallelizePass({options.threads}));
  // The estimate leaves dead ops.
  pm.addPass(createCSEPass());
}

void mask::addExpansionStage(OpPassManager &pm, bool checkSizes) {
  if (checkSizes)
    pm.addPass(createCheckDescriptorsPass());
  addComplexLowering(pm);
  addIfNeeded(pm, createConvertMathToFuncs(),
              isAnyOf<math::IPowIOp, math::FPowIOp>);
  addIfNeeded(pm, memref::createExpandReallocPass(),
              isAnyOf<memref::ReallocOp>);
  addIfNeeded(pm, memref::createExpandOpsPass(), isAnyOf<memref::ReshapeOp>);
  addIfNeeded(pm, createLowerAffinePass(), isFrom<affine::AffineDialect>);
  pm.addPass(createExpandForLLVMPass());
  // Without full unrolling, this puts allocas in loops.
  addIfNeeded(pm,
              createConvertVectorToSCFPass(
                  VectorTransferToSCFOptions().enableFullUnroll()),
              isAnyOf<VectorTransferOpInterface, vector::PrintOp>);
  addIfNeeded(pm, createLowerAffinePass(), isFrom<affine::AffineDialect>);
  pm.addPass(createCSEPass());
}

void mask::addLLVMStage(OpPassManager &pm, bool checkSizes) {
  addExpansionStage(pm, checkSizes);
  pm.addPass(createPinRowAddressesPass());
  pm.addPass(createPrepareForLLVMPass());

  ConvertVectorToLLVMPassOptions vectorOptions;
  vectorOptions.force32BitVectorIndices = false;
  addIfNeeded(pm, createConvertVectorToLLVMPass(vectorOptions),
              needsVectorLowering);
  // The library takes what has no intrinsic.
  addIfNeeded(pm, createConvertMathToLLVMPass({/*approximateLog1p=*/false}),
              needsMathLowering);
  addIfNeeded(pm, createConvertMathToLibmPass(), needsMathLowering);
  // An `alloca_scope` must be gone before its body becomes several blocks.
  addIfNeeded(pm, createFinalizeMemRefToLLVMConversionPass(),
              isAnyOf<memref::AllocaScopeOp>);
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertToLLVMPass());
  addIfNeeded(pm, createReconcileUnrealizedCastsPass(),
              isAnyOf<UnrealizedConversionCastOp>);
  pm.addPass(createFinalizeLLVMPass());
}
