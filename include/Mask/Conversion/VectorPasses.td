// From linalg to tiles, and from tiles to vectors.

#ifndef MASK_CONVERSION_VECTORPASSES_TD
#define MASK_CONVERSION_VECTORPASSES_TD

include "Mask/Transforms/PassBase.td"

def SplitComplexPass : Mask_Pass<"mask-split-complex"> {
  let summary = "Turn linalg ops on complex numbers into ones on their parts";
  let description = [{
    A memref of complex `f32` or `f64` is seen as one of pairs of floats. A
    matrix product becomes a real one of twice the depth and twice the width.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::complex::ComplexDialect",
                           "::mlir::math::MathDialect",
                           "::mlir::memref::MemRefDialect"];
}

def SplitClampsPass : Mask_Pass<"mask-split-clamps"> {
  let summary = "Run the interior of a loop without the clamps of its indices";
  let description = [{
    A linalg op on memrefs that loads at an index which is clamped to the edge of
    an array is cut into the interior, where it loads whole vectors, and the two
    margins.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def PackDotsPass : Mask_Pass<"mask-pack-dots", "::mlir::ModuleOp"> {
  let summary = "Pack narrow factors into words for dot-product instructions";
  let description = [{
    A contraction of narrow integers or `bf16` on memrefs becomes one of
    `mask.dot`, on copies of its operands that are padded along the depth. Zero
    points become corrections of the result. A constant is packed at compile
    time. Where the copies would not pay, the op stays, behind a test of its
    sizes. If the next op sums the result over groups, both run a group at a time.
  }];
  let dependentDialects = ["::mlir::mask::MaskDialect",
                           "::mlir::affine::AffineDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect"];
}

def PackConstantsPass : Mask_Pass<"mask-pack-constants", "::mlir::ModuleOp"> {
  let summary = "Lay constant weights out in padded panels";
  let description = [{
    A constant global that a matmul or a convolution loads vectors from becomes
    a new one, in the order in which the register tile reads it. The op's
    subscripts change to match. A private global that is no longer used is
    erased.
  }];
  let dependentDialects = ["::mlir::mask::MaskDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::tensor::TensorDialect"];
}

def BlockRowsPass : Mask_Pass<"mask-block-rows"> {
  let summary = "Run a contraction and the reductions of its rows in blocks";
  let description = [{
    A contraction on memrefs whose result is a temporary, and whose rows are
    reduced, moves into an `scf.parallel` over blocks of rows. The ops that share
    those rows go with it, up to the next contraction. Their temporaries shrink
    to one block.
  }];
  let dependentDialects = ["::mlir::mask::MaskDialect",
                           "::mlir::affine::AffineDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect"];
}

def WidenRowsPass : Mask_Pass<"mask-widen-rows"> {
  let summary = "Convert the left operand of a contraction once";
  let description = [{
    A register tile reads that operand one element at a time, and again for each
    panel. If it is of narrow floats, it is first extended into a temporary.
  }];
  let dependentDialects = ["::mlir::mask::MaskDialect",
                           "::mlir::affine::AffineDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::tensor::TensorDialect"];
}

def OutlineKernelsPass : Mask_Pass<"mask-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Make each fusion group a function, and share the equal ones";
  let description = [{
    A group of linalg ops on memrefs becomes a call of a private function, with
    the temporaries that only the group uses. It stays in place if it is in a
    loop, is tiny, or is the only one in its function, unless it is a contraction
    that another function has too. A parallel loop around several contractions or
    reductions counts as one group.
  }];
  let dependentDialects = ["::mlir::mask::MaskDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::func::FuncDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::tensor::TensorDialect"];
}

def ChooseSchedulesPass : Mask_Pass<"mask-choose-schedules"> {
  let summary = "Give each fusion group a `mask.schedule`";
  let description = [{
    Chooses, for the module's target, which loop runs in the lanes, which share
    a register tile, and their order. A `mask.tile_sizes` attribute overrides the
    sizes, and a schedule that is there already stays. A remark explains each
    choice. An op that runs alone first has its contiguous loops merged, or gets
    a copy for the case that its open strides are 1.
  }];
  let dependentDialects = ["::mlir::mask::MaskDialect",
                           "::mlir::affine::AffineDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect"];
}

def VectorizePass : Mask_Pass<"mask-vectorize"> {
  let summary = "Turn linalg ops into loops over register tiles";
  let description = [{
    Emits each fusion group, on memrefs or tensors, as its `mask.schedule` says.
    One without gets what `mask-choose-schedules` would give it. A dimension that
    is not known to fit its tile is looped over. The tiles say what is valid; the
    edge is left to `mask-apply-strategies`. An op that cannot be vectorized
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
                           "::mlir::tensor::TensorDialect",
                           "::mlir::vector::VectorDialect"];
}

def ConvertMaskToVectorPass : Mask_Pass<"convert-mask-to-vector"> {
  let summary = "Lower register tiles to the target's vectors";
  let description = [{
    A tile is unrolled into one-dimensional vectors along its last dimension,
    and one index for each extent. A vector that is known to be full gets no
    mask, and one that is known to be empty gets no code. A row that is never
    longer than a multiple of `vector.vscale` becomes one scalable vector.
    Expects memrefs, no buffers, and tiles small enough to unroll.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect",
                           "::mlir::vector::VectorDialect"];
}

#endif // MASK_CONVERSION_VECTORPASSES_TD
