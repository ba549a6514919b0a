// Registers the dialects, passes and pipelines.

#include "Mask/Conversion/Passes.h"
#include "Mask/IR/ExternalModels.h"
#include "Mask/IR/MaskDialect.h"
#include "Mask/Mask.h"
#include "Mask/TransformOps/TransformOps.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/IR/Remarks.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

void mask::registerDialects(DialectRegistry &registry) {
  // A module may hold any upstream op, and each needs its own interfaces to be
  // bufferized and lowered.
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registry.insert<MaskDialect>();
  registerBufferizationModels(registry);
  registerRuntimeVerificationModels(registry);
  registerValueBoundsModels(registry);
  registerTransformDialectExtension(registry);
}

void mask::enableRemarks(MLIRContext &context) {
  (void)remark::enableOptimizationRemarks(
      context, /*streamer=*/nullptr,
      std::make_unique<remark::RemarkEmittingPolicyAll>(),
      {/*all=*/"mask", "", "", "", ""}, /*printAsEmitRemarks=*/true);
}

void mask::registerPasses() {
  registerMaskTransformsPasses();
  registerMaskConversionPasses();
  PassPipelineRegistration<>("mask-lower-to-loops",
                             "Lower to plain scalar loops: the reference",
                             buildLowerToLoopsPipeline);
  PassPipelineRegistration<CPUPipelineOptions>(
      "mask-lower-to-vector", "Lower linalg and mask ops to the vector dialect",
      buildLowerToVectorPipeline);
  PassPipelineRegistration<CPUPipelineOptions>(
      "mask-lower-to-llvm", "Lower linalg and mask ops to the LLVM dialect",
      buildLowerToLLVMPipeline);
  PassPipelineRegistration<NDVectorPipelineOptions>(
      "mask-lower-to-nd-vector",
      "Lower linalg and mask ops to masked n-D vectors, for another back end",
      buildLowerToNDVectorPipeline);
  PassPipelineRegistration<GPUPipelineOptions>(
      "mask-lower-to-nvvm",
      "Lower linalg and mask ops to kernels for NVIDIA GPUs",
      buildLowerToNVVMPipeline);
}
