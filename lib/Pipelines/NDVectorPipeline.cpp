#include "Stages.h"

#include "Mask/Conversion/Passes.h"
#include "Mask/IR/MaskDialect.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"

using namespace mlir;
using namespace mlir::mask;

/// The graph stage, without the passes that drop loops or serve bufferization.
static void addLinalgStage(OpPassManager &pm,
                           const NDVectorPipelineOptions &options) {
  addInputStage(pm);
  pm.addPass(createExpandDotsPass());
  pm.addPass(createWarnShortTilesPass());
  // A second version would only burden the back end.
  addIdiomStage(pm, /*forGPU=*/false, /*versions=*/false);
  pm.addPass(createProtectInputsPass());
  pm.addPass(createSeeThroughSizesPass());
  pm.addPass(createOrderOverlapsPass());
  pm.addPass(createNormalizeLinalgPass());
  if (!options.reassociate)
    pm.addPass(createMarkOrderedPass());
  pm.addPass(createConvertMmt4dToInnerTiledPass());
  pm.addPass(createInferTileSizesPass({kMaxElements}));
  pm.addPass(createLowerInnerTiledPass({/*keepIntrinsics=*/true}));
  pm.addPass(createWidenAccumulatorsPass());
  pm.addPass(createShrinkToSlicesPass());
  pm.addPass(createDecomposeTensorOpsPass());
  pm.addPass(createSplitAssertionsPass());
  pm.addPass(createFuseElementwisePass());
  if (!options.tileSizes.empty())
    pm.addPass(createSetTileSizesPass(
        {llvm::to_vector(options.tileSizes), kMaxElements}));
  pm.addPass(createTileLinalgPass());
}

void mask::buildLowerToNDVectorPipeline(
    OpPassManager &pm, const NDVectorPipelineOptions &options) {
  addLinalgStage(pm, options);
  // The strategies find a loop's edge as one value, `bound - index`.
  pm.addPass(createLowerAffinePass());
  pm.addPass(createLowerBuffersPass());
  pm.addPass(createLowerAtomicsPass());
  addCleanups(pm);
  pm.addPass(createSimplifyMasksPass());
  pm.addPass(createResolveBoundsPass());
  addCleanups(pm);
  pm.addPass(createApplyFixedStrategiesPass({options.strategy}));
  pm.addPass(createConvertMaskToNDVectorPass(/*basicForms=*/true,
                                             options.addPatterns));
  addCleanups(pm);
  // Folding a constant extent makes more masks equal.
  addCleanups(pm);
}
