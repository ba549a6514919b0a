#include "Stages.h"

#include "Mask/Conversion/Passes.h"
#include "Mask/IR/MaskDialect.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::mask;

/// From memrefs to kernels of block-wide tile ops.
static void addKernelStage(OpPassManager &pm,
                           const GPUPipelineOptions &options) {
  // A callee is then on the same side as its caller, host or device.
  pm.addPass(createInlinerPass());
  pm.addPass(memref::createExpandReallocPass());
  // An `affine.parallel` has memory of its own too.
  pm.addPass(createLowerAffinePass());
  addIdiomStage(pm, /*forGPU=*/true, /*versions=*/true);
  // Before buffers become memrefs, so that only they remain on the stack.
  pm.addPass(createPlaceOnDevicePass());
  pm.addPass(createLowerBuffersPass());
  pm.addPass(createLowerAtomicsPass({/*oneThread=*/false, /*forGPU=*/true}));
  addCleanups(pm);
  pm.addPass(createFormKernelsPass());
  pm.addPass(createConvertLinalgToGPUPass({options.chip}));
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(createLowerAffinePass());
  addCleanups(pm);
}

static void addThreadsStage(OpPassManager &pm,
                            const GPUPipelineOptions &options) {
  pm.addPass(createSimplifyMasksPass());
  pm.addPass(createResolveBoundsPass());
  addCleanups(pm);
  pm.addPass(createHoistAccumulatorsPass());
  pm.addPass(createFoldPadsPass());
  pm.addPass(createConvertMaskToGPUPass(
      {options.chip, options.strategy, options.access}));
  addCleanups(pm);
  // Last, since views of one buffer may alias, and would get more barriers.
  pm.addPass(createShareDeviceMemoryPass());
}

static void addNVVMStage(OpPassManager &pm, const GPUPipelineOptions &options) {
  addExpansionStage(pm, options.checkSizes);
  pm.addPass(createPrepareForNVVMPass());
  pm.addPass(createGpuLaunchSinkIndexComputationsPass());
  pm.addPass(createGpuKernelOutliningPass());
  pm.addPass(createQueueOnStreamPass());

  GpuNVVMAttachTargetOptions target;
  target.chip = options.chip;
  // The first version with a tensor copy into the block's own shared memory.
  target.features = options.chip == "sm_90a" ? "+ptx86" : "+ptx80";
  target.optLevel = 3;
  pm.addPass(createGpuNVVMAttachTarget(target));
  ConvertVectorToLLVMPassOptions vectors;
  vectors.force32BitVectorIndices = false;
  pm.addPass(createConvertVectorToLLVMPass(vectors));
  pm.addNestedPass<gpu::GPUModuleOp>(createConvertGpuOpsToNVVMOps());
  // `wgmma` has no intrinsic, and becomes inline PTX.
  pm.addNestedPass<gpu::GPUModuleOp>(createConvertNVVMToLLVMPass());
  pm.addPass(createConvertMathToLLVMPass({/*approximateLog1p=*/false}));
  pm.addPass(createConvertMathToLibmPass());
  pm.addPass(createGpuToLLVMConversionPass());
  // Last: upstream's passes above would merge the many similar blocks of an
  // edge tile, which can take minutes.
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createFinalizeNVVMPass({options.format}));
}

void mask::buildLowerToNVVMPipeline(OpPassManager &pm,
                                    const GPUPipelineOptions &options) {
  pm.addPass(createExpandDotsPass());
  addTensorStage(pm, options.reassociate, options.checkSizes,
                 /*choosesLayouts=*/false);
  if (!options.tileSizes.empty())
    pm.addPass(createSetTileSizesPass(
        {llvm::to_vector(options.tileSizes), kMaxElements}));
  addKernelStage(pm, options);
  addThreadsStage(pm, options);
  addNVVMStage(pm, options);
}
