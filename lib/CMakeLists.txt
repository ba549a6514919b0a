# Each layer links only to those before it.
add_mask_library(MaskIR IR MLIR LLVM)
add_mask_library(MaskAnalysis Analysis MaskIR)
add_mask_library(MaskTarget Target MaskIR)
add_mask_library(MaskTransforms Transforms MaskAnalysis MaskTarget)
add_mask_library(MaskConversion Conversion MaskTransforms)
add_mask_library(MaskPipelines Pipelines MaskConversion)
