// The reference: any module as scalar loops on memrefs. With the other
// pipelines it shares only upstream's passes, and those that spell out what a
// program means. The tests hold the latter to values from outside.

#include "Stages.h"

#include "Mask/Conversion/Passes.h"
#include "Mask/Transforms/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

static void addBufferization(OpPassManager &pm) {
  bufferization::OneShotBufferizePassOptions options;
  options.allowReturnAllocsFromLoops = true;
  options.bufferizeFunctionBoundaries = true;
  options.functionBoundaryTypeConversion =
      bufferization::LayoutMapOption::IdentityLayoutMap;
  pm.addPass(bufferization::createOneShotBufferizePass(options));
}

void mask::buildLowerToLoopsPipeline(OpPassManager &pm) {
  addInputStage(pm);
  pm.addPass(createExpandDotsPass());
  pm.addPass(createOrderOverlapsPass());
  pm.addPass(createWidenAccumulatorsPass());

  // While every memref is still the program's own.
  pm.addPass(memref::createExpandReallocPass());
  pm.addPass(createReferenceMarkMemoryPass());

  // Before bufferization, so that the mask ops' models of it are tested by the
  // reference and not trusted by it.
  pm.addPass(createLowerAffinePass());
  // Upstream's deallocation refuses a cycle of branches.
  pm.addPass(createLiftControlFlowToSCFPass());
  pm.addPass(createConvertMaskToLoopsPass());
  pm.addPass(createReferenceDecomposePass());
  pm.addPass(createConvertElementwiseToLinalgPass());
  // Bufferization takes a `linalg.map` never to read its destination.
  pm.addPass(createLinalgGeneralizeNamedOpsPass());
  addBufferization(pm);

  pm.addPass(memref::createExpandOpsPass());
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(createForallToForLoopPass());
  pm.addPass(createLowerAffinePass());

  // The canonicalizer removes the run-time checks of ownership that are known.
  pm.addPass(createReferenceDeallocatePass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(bufferization::createBufferDeallocationSimplificationPass());
  pm.addPass(createConvertBufferizationToMemRefPass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createExpandFloat8Pass());
}
