// The stages that the pipelines are made of, in their order.

#ifndef MASK_LIB_PIPELINES_STAGES_H
#define MASK_LIB_PIPELINES_STAGES_H

#include "Mask/Pipelines/Pipelines.h"

namespace mlir::mask {

/// Merges equal ops, and simplifies.
void addCleanups(OpPassManager &pm);

/// Records the target on the module.
void addTargetStage(OpPassManager &pm, const CPUPipelineOptions &options);

/// Refuses, or spells out, what upstream's passes would silently misread.
void addInputStage(OpPassManager &pm);

/// From tensors to linalg and mask ops on memrefs. Only a CPU gains by
/// `choosesLayouts`.
void addTensorStage(OpPassManager &pm, bool reassociate, bool checkSizes,
                    bool choosesLayouts);

/// From what tile languages say to the accesses and extents that they mean.
/// With `versions`, also where that takes a test at run time.
void addIdiomStage(OpPassManager &pm, bool forGPU, bool versions);

/// The same, and removes buffers, atomics, and tiles too large for the
/// registers.
void addTileStage(OpPassManager &pm, bool oneThread);

/// Drops the masks, pads and loads of register tiles that are not needed.
void addTileCleanupStage(OpPassManager &pm);

/// Turns `math` ops into vector arithmetic.
void addMathStage(OpPassManager &pm);

/// Shares large outer loops among threads, if the options ask for any.
void addThreadStage(OpPassManager &pm, const CPUPipelineOptions &options);

/// Leaves only ops that upstream converts to the LLVM dialect.
void addExpansionStage(OpPassManager &pm, bool checkSizes);

/// From vectors to the LLVM dialect.
void addLLVMStage(OpPassManager &pm, bool checkSizes);

} // namespace mlir::mask

#endif // MASK_LIB_PIPELINES_STAGES_H
