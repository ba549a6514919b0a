#include "Stages.h"

#include "Mask/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

void mask::addTileStage(OpPassManager &pm) {
  // Spills go through buffers, so they come first.
  pm.addPass(createSpillTilesPass());
  // A loop that carries the same buffer throughout need not carry it, and the
  // buffer's shape can then become SSA values.
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createLowerBuffersPass());
  // Shows that two accesses have the same memory and offsets.
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
  pm.addPass(createForwardStoresPass({/*scratchOnly=*/true}));
  pm.addPass(createSimplifyMasksPass());
  pm.addPass(createSplitTilesPass());
  pm.addPass(createCSEPass());
  pm.addPass(createCanonicalizerPass());
}

void mask::addTileCleanupStage(OpPassManager &pm) {
  // An access without a mask is easier to forward and to hoist.
  pm.addPass(createSimplifyMasksPass());
  pm.addPass(createForwardStoresPass());
  pm.addPass(createHoistAccessesPass());
}
