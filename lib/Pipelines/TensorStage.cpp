#include "Stages.h"

#include "Mask/Transforms/Passes.h"

using namespace mlir;

void mask::addInputStage(OpPassManager &pm) {
  pm.addPass(createRefuseSparsePass());
  pm.addPass(createDropSignsPass());
  pm.addPass(createSnapshotTensorsPass());
  pm.addPass(createLowerGlobalsPass());
  pm.addPass(createExpandTensorOpsPass());
  pm.addPass(createInlineBodyCallsPass());
  pm.addPass(createExpandRoundingModesPass());
}

void mask::addTensorStage(OpPassManager &pm, bool reassociate, bool checkSizes,
                          bool choosesLayouts) {
  addInputStage(pm);
  pm.addPass(createWarnShortTilesPass());
  // Folding can turn an input into a destination, so this comes before it.
  pm.addPass(createProtectInputsPass());
  pm.addPass(createSeeThroughSizesPass());
  if (checkSizes)
    pm.addPass(createCheckSizesPass());
  pm.addPass(createOrderOverlapsPass());
  pm.addPass(createNormalizeLinalgPass());
  pm.addPass(createSplitArgExtremaPass());
  // The reductions of a softmax exist only now.
  if (!reassociate)
    pm.addPass(createMarkOrderedPass());
  pm.addPass(createConvertMmt4dToInnerTiledPass());
  // Sizes pass through packs, and hints would hide them from the next passes.
  pm.addPass(createInferTileSizesPass());
  pm.addPass(createLowerInnerTiledPass());
  // Before fusion, which would put a rounded product into a sum's body.
  pm.addPass(createWidenAccumulatorsPass());
  pm.addPass(createShrinkToSlicesPass());
  if (choosesLayouts)
    pm.addPass(createChooseLayoutsPass());
  pm.addPass(createDecomposeTensorOpsPass());
  pm.addPass(createSplitAssertionsPass());
  pm.addPass(createFoldUnitDimsPass());
  pm.addPass(createFuseElementwisePass());
  pm.addPass(createFoldConstantsPass());
  pm.addPass(createAssignDestinationsPass());
  pm.addPass(createBufferizePass());
  pm.addPass(createSplitDividedLoopsPass());
  // For the ops that the last two passes have made.
  pm.addPass(createFoldUnitDimsPass());
  pm.addPass(createPlaceTemporariesPass());
}
