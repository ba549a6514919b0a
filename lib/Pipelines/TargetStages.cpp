// The stages that depend on the instruction set.

#include "Stages.h"

#include "Mask/Conversion/Passes.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

void mask::addTargetStage(OpPassManager &pm,
                          const CPUPipelineOptions &options) {
  pm.addPass(createSetTargetPass(
      {options.triple, options.cpu, options.features, options.vectorBits}));
}

void mask::addMathStage(OpPassManager &pm) {
  // Complex arithmetic is made of math ops.
  pm.addPass(createConvertComplexToStandardPass());
  pm.addPass(createExpandMathPass());
  pm.addPass(createSpeculateMaximaPass());
  pm.addPass(createTuneArithPass());
  pm.addPass(createTuneGathersPass());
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

void mask::addExpansionStage(OpPassManager &pm) {
  pm.addPass(createConvertComplexToStandardPass());
  pm.addPass(createConvertMathToFuncs());
  pm.addPass(memref::createExpandReallocPass());
  pm.addPass(memref::createExpandOpsPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createExpandForLLVMPass());
  // Without full unrolling, this puts allocas in loops.
  pm.addPass(createConvertVectorToSCFPass(
      VectorTransferToSCFOptions().enableFullUnroll()));
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createCSEPass());
}

void mask::addLLVMStage(OpPassManager &pm) {
  addExpansionStage(pm);
  pm.addPass(createPinRowAddressesPass());
  pm.addPass(createPrepareForLLVMPass());

  ConvertVectorToLLVMPassOptions vectorOptions;
  vectorOptions.force32BitVectorIndices = false;
  pm.addPass(createConvertVectorToLLVMPass(vectorOptions));
  // The library takes what has no intrinsic.
  pm.addPass(createConvertMathToLLVMPass({/*approximateLog1p=*/false}));
  pm.addPass(createConvertMathToLibmPass());
  // An `alloca_scope` must be gone before its body becomes several blocks.
  pm.addPass(createFinalizeMemRefToLLVMConversionPass());
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createFinalizeLLVMPass());
}
