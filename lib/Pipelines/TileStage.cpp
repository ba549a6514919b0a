#include "IfNeeded.h"
#include "Stages.h"

#include "Mask/IR/MaskDialect.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

static bool makesTile(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<mask::TileType>);
}

void mask::addIdiomStage(OpPassManager &pm, bool forGPU, bool versions) {
  pm.addPass(createExpandMovesPass({forGPU}));
  addIfNeeded(pm, createLowerAffinePass(), makesTile);
  addIfNeeded(pm, createCanonicalizerPass(), makesTile);
  addIfNeeded(pm, createCSEPass(), makesTile);
  pm.addPass(createFindExtentsPass({versions, forGPU}));
  addIfNeeded(pm, createCSEPass(), makesTile);
}

void mask::addTileStage(OpPassManager &pm, bool oneThread) {
  addIdiomStage(pm, /*forGPU=*/false, /*versions=*/true);
  pm.addPass(createMergeTileLoopsPass());
  // Spills go through buffers, so they come first.
  pm.addPass(createSpillTilesPass());
  // A loop that carries the same buffer throughout need not carry it, and the
  // buffer's shape can then become SSA values.
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createLowerBuffersPass());
  pm.addPass(createLowerAtomicsPass({oneThread, /*forGPU=*/false}));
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
