#include "Stages.h"

#include "Mask/Conversion/Passes.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::mask;

void mask::addCleanups(OpPassManager &pm) {
  pm.addPass(createCSEPass());
  pm.addPass(createCanonicalizerPass());
}

static void addEdgeStage(OpPassManager &pm, const CPUPipelineOptions &options) {
  // The strategies find a loop's edge as one value, `bound - index`.
  pm.addPass(createLowerAffinePass());
  addCleanups(pm);
  addTileCleanupStage(pm);
  pm.addPass(createResolveBoundsPass());
  addCleanups(pm);
  pm.addPass(createHoistAccumulatorsPass());
  pm.addPass(createApplyStrategiesPass(options.strategy, options.costModel));
  pm.addPass(createFoldPadsPass());
}

/// From linalg to vectors. These stages look at one function at a time, so MLIR
/// runs them on its threads.
static void addFunctionStages(OpPassManager &pm,
                              const CPUPipelineOptions &options) {
  // So far, all tiles are those of a tile program. Each version of its ops
  // should add to the same accumulators in registers.
  addTileCleanupStage(pm);
  pm.addPass(createHoistAccumulatorsPass());
  pm.addPass(createExposeEdgesPass(
      {options.strategy, /*keepGrids=*/options.threads != 1}));
  pm.addPass(createChooseSchedulesPass());
  pm.addPass(createVectorizePass());
  pm.addPass(createConvertLinalgToLoopsPass());
  addEdgeStage(pm, options);
  pm.addPass(createConvertMaskToVectorPass());
  pm.addPass(createCSEPass());
  // The code is large by now, and a second round would find next to nothing.
  pm.addPass(createCanonicalizerPass(
      GreedyRewriteConfig()
          .setMaxIterations(1)
          .setUseTopDownTraversal()
          .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled)));
  addMathStage(pm);
}

void mask::buildLowerToVectorPipeline(OpPassManager &pm,
                                      const CPUPipelineOptions &options) {
  addTargetStage(pm, options);
  // Tile sizes that were given are for the loops as they were written.
  addTensorStage(pm, options.reassociate, options.checkSizes,
                 /*choosesLayouts=*/options.tileSizes.empty());
  if (!options.tileSizes.empty())
    pm.addPass(createSetTileSizesPass({llvm::to_vector(options.tileSizes)}));
  addTileStage(pm, /*oneThread=*/options.threads == 1);
  pm.addPass(createSplitComplexPass());
  pm.addPass(createSplitClampsPass());
  pm.addPass(createPackDotsPass());
  pm.addPass(createPackConstantsPass());
  pm.addPass(createBlockRowsPass());
  pm.addPass(createWidenRowsPass());
  pm.addPass(createOutlineKernelsPass());
  // An unknown name is reported once, at the module.
  if (!symbolizeStrategy(options.strategy))
    pm.addPass(createApplyStrategiesPass(options.strategy, nullptr));
  addFunctionStages(pm.nestAny(), options);
  addThreadStage(pm, options);
  // Last, so that each thread gets storage of its own.
  pm.addPass(createPlaceStoragePass());
}

void mask::buildLowerToLLVMPipeline(OpPassManager &pm,
                                    const CPUPipelineOptions &options) {
  buildLowerToVectorPipeline(pm, options);
  addLLVMStage(pm, options.checkSizes);
}
