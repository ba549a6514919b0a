#include "Stages.h"

#include "mlir/Dialect/Linalg/Passes.h"

using namespace mlir;

void mask::buildLowerToVectorPipeline(OpPassManager &pm,
                                      const CPUPipelineOptions &options) {
  addTargetStage(pm, options);
  addTensorStage(pm, options);
  addTileStage(pm);
  pm.addPass(createConvertLinalgToLoopsPass());
  addTileCleanupStage(pm);
  addMathStage(pm);
  addThreadStage(pm, options);
}

void mask::buildLowerToLLVMPipeline(OpPassManager &pm,
                                    const CPUPipelineOptions &options) {
  buildLowerToVectorPipeline(pm, options);
  addLLVMStage(pm);
}
