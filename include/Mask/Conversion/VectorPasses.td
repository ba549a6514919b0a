// From linalg to tiles, and from tiles to vectors.

#ifndef MASK_CONVERSION_VECTORPASSES_TD
#define MASK_CONVERSION_VECTORPASSES_TD

include "Mask/Transforms/PassBase.td"

def VectorizePass : Mask_Pass<"mask-vectorize", "::mlir::ModuleOp"> {
  let summary = "Turn linalg ops into loops over register tiles";
  let description = [{
    Schedules each linalg op, on memrefs or tensors, for the module's target:
    which loop runs in the lanes, which share a register tile, and their order.
    A `mask.tile_sizes` attribute overrides the sizes. A dimension that is not
    known to fit its tile is looped over. The tiles say what is valid; the edge
    is left to `mask-apply-strategies`.

    On memrefs, ops that share their rows run a few rows at a time, and large
    contractions are blocked for the caches. An op that cannot be vectorized
    stays, with a remark.
  }];
  let options = [
    Option<"tiled", "tiled", "bool", "false",
           "The ops are tiled already: a given size that is smaller than a "
           "static dimension is an error">
  ];
  let dependentDialects = ["::mlir::mask::MaskDialect",
                           "::mlir::affine::AffineDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect"];
}

def ConvertMaskToVectorPass
    : Mask_Pass<"convert-mask-to-vector", "::mlir::ModuleOp"> {
  let summary = "Lower register tiles to the target's vectors";
  let description = [{
    A tile becomes a grid of one-dimensional vectors along its last dimension,
    and one index for each extent. A vector that is known to be full gets no
    mask, and one that is known to be empty gets no code. Expects memrefs, no
    buffers, and tiles small enough to unroll.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect",
                           "::mlir::vector::VectorDialect"];
}

#endif // MASK_CONVERSION_VECTORPASSES_TD
