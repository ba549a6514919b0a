// The steps of the reference, `mask-lower-to-loops`.

#ifndef MASK_CONVERSION_REFERENCEPASSES_TD
#define MASK_CONVERSION_REFERENCEPASSES_TD

include "Mask/Transforms/PassBase.td"

def ReferenceMarkMemoryPass
    : Mask_Pass<"mask-reference-mark-memory", "::mlir::ModuleOp"> {
  let summary = "Mark the memory that the reference must leave to the program";
  let description = [{
    Marks tensor arguments and `bufferization.to_tensor` as read-only, the
    program's own allocations and deallocations as manual, and memref and buffer
    results as `mask.borrowed`. `mask-reference-deallocate` removes the last two
    marks.
  }];
  let dependentDialects = ["::mlir::bufferization::BufferizationDialect",
                           "::mlir::mask::MaskDialect"];
}

def ReferenceDecomposePass
    : Mask_Pass<"mask-reference-decompose", "::mlir::ModuleOp"> {
  let summary = "Spell out the linalg ops that have no loop lowering";
  let description = [{
    Replaces `linalg.softmax` by upstream's decomposition, and `linalg.pack` and
    `linalg.unpack` by a `tensor.generate` that states their definition. An
    `arith.select` of whole tensors becomes an `scf.if`. An op that may write
    only a part of its destination gets a copy of it.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect"];
}

def ConvertMaskToLoopsPass : Mask_Pass<"convert-mask-to-loops", "::mlir::ModuleOp"> {
  let summary = "Run each mask op one lane at a time";
  let description = [{
    A tile becomes a memref of its capacity and one index for each extent. A
    buffer becomes a memref of its capacity and a memref of its extents. Each op
    becomes scalar loops over its valid lanes, in row-major order. The storage
    comes from `memref.alloc`; `mask-reference-deallocate` frees it.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::cf::ControlFlowDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect",
                           "::mlir::vector::VectorDialect"];
}

def ReferenceDeallocatePass
    : Mask_Pass<"mask-reference-deallocate", "::mlir::ModuleOp"> {
  let summary = "Free the temporaries of the reference";
  let description = [{
    Runs upstream's ownership-based deallocation on the functions that have
    temporaries, and keeps it away from the memory that
    `mask-reference-mark-memory` marked.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::cf::ControlFlowDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

#endif // MASK_CONVERSION_REFERENCEPASSES_TD
