// The pipelines that take a whole module to loops, vectors or LLVM.

#ifndef MASK_PIPELINES_PIPELINES_H
#define MASK_PIPELINES_PIPELINES_H

#include "Mask/Conversion/NDVector.h"
#include "Mask/Target/VectorBits.h"
#include "Mask/Transforms/CostModel.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::mask {

/// The options of `mask-lower-to-vector` and `mask-lower-to-llvm`.
struct CPUPipelineOptions : PassPipelineOptions<CPUPipelineOptions> {
  Option<std::string> strategy{
      *this, "strategy", llvm::cl::init("auto"),
      llvm::cl::desc("How to treat a ragged edge: auto, mask, peel, overlap, "
                     "pad or pad-mask")};
  Option<std::string> triple{
      *this, "triple", llvm::cl::desc("Target triple (default: the host's)")};
  Option<std::string> cpu{
      *this, "cpu",
      llvm::cl::desc("A CPU name or 'native' (default: the baseline)")};
  Option<std::string> features{
      *this, "features", llvm::cl::desc("CPU features, such as +avx2,-fma")};
  Option<VectorBits> vectorBits{
      *this, "vector-bits", llvm::cl::init(0),
      llvm::cl::desc(
          "The register width to use, or 'scalable' (default: the CPU's)")};
  ListOption<int64_t> tileSizes{
      *this, "tile-sizes",
      llvm::cl::desc("Register-tile sizes for each op's innermost loops; 0 "
                     "leaves a loop to the compiler")};
  Option<bool> reassociate{*this, "reassociate", llvm::cl::init(true),
                           llvm::cl::desc("Allow reordering reductions")};
  Option<bool> checkSizes{
      *this, "check-sizes", llvm::cl::init(true),
      llvm::cl::desc("Stop a call whose sizes or strides are wrong")};
  Option<int64_t> threads{
      *this, "threads", llvm::cl::init(1),
      llvm::cl::desc("How many threads share a large outer loop; 0 leaves that "
                     "to OpenMP (default: 1, which needs no OpenMP)")};
  /// A host's own costs for the strategies. Only C++ can set it.
  CostModel costModel;
};

/// The options of `mask-lower-to-nvvm`.
struct GPUPipelineOptions : PassPipelineOptions<GPUPipelineOptions> {
  Option<std::string> chip{*this, "chip", llvm::cl::init("sm_80"),
                           llvm::cl::desc("sm_80 or sm_90a")};
  Option<std::string> strategy{
      *this, "strategy", llvm::cl::init("auto"),
      llvm::cl::desc("The edge of a tile: auto, mask, peel, pad or pad-mask; "
                     "overlap falls back to peel")};
  Option<std::string> access{
      *this, "access", llvm::cl::init("auto"),
      llvm::cl::desc("How tiles are loaded: auto, pointer or block")};
  ListOption<int64_t> tileSizes{
      *this, "tile-sizes",
      llvm::cl::desc("A block's tile sizes for each op's innermost loops; 0 "
                     "leaves a loop to the compiler")};
  Option<bool> reassociate{*this, "reassociate", llvm::cl::init(true),
                           llvm::cl::desc("Allow reordering reductions")};
  Option<bool> checkSizes{
      *this, "check-sizes", llvm::cl::init(true),
      llvm::cl::desc("Stop a call whose sizes or strides are wrong")};
  Option<std::string> format{
      *this, "format", llvm::cl::init("ptx"),
      llvm::cl::desc("Leave the kernels as ptx, or as llvm: the NVVM dialect")};
};

/// The options of `mask-lower-to-nd-vector`.
struct NDVectorPipelineOptions : PassPipelineOptions<NDVectorPipelineOptions> {
  Option<std::string> strategy{
      *this, "strategy", llvm::cl::init("mask"),
      llvm::cl::desc("How to treat a ragged edge: mask (the default), peel, "
                     "pad or pad-mask")};
  ListOption<int64_t> tileSizes{
      *this, "tile-sizes",
      llvm::cl::desc("Tile sizes for each op's innermost loops; 0 leaves a "
                     "loop to the compiler")};
  Option<bool> reassociate{*this, "reassociate", llvm::cl::init(true),
                           llvm::cl::desc("Allow reordering reductions")};
  /// A host's own lowerings of ops on tiles. Only C++ can set it.
  NDVectorHook addPatterns;
};

/// `mask-lower-to-nd-vector`: leaves masked n-D vectors, on the tensors and
/// memrefs that it was given.
void buildLowerToNDVectorPipeline(OpPassManager &pm,
                                  const NDVectorPipelineOptions &options);

/// `mask-lower-to-loops`: the scalar reference, on memrefs.
void buildLowerToLoopsPipeline(OpPassManager &pm);

/// `mask-lower-to-vector`: leaves vector, scf, memref and arith ops.
void buildLowerToVectorPipeline(OpPassManager &pm,
                                const CPUPipelineOptions &options);

/// `mask-lower-to-llvm`: the same, then on to the LLVM dialect.
void buildLowerToLLVMPipeline(OpPassManager &pm,
                              const CPUPipelineOptions &options);

/// `mask-lower-to-nvvm`: leaves kernels, and host code in the LLVM dialect.
void buildLowerToNVVMPipeline(OpPassManager &pm,
                              const GPUPipelineOptions &options);

} // namespace mlir::mask

#endif // MASK_PIPELINES_PIPELINES_H
