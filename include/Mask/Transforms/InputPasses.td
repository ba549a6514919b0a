// The passes that run on a program as its author wrote it. They refuse what Mask
// cannot take, and spell out the meaning that later passes would lose.

#ifndef MASK_TRANSFORMS_INPUTPASSES_TD
#define MASK_TRANSFORMS_INPUTPASSES_TD

include "Mask/Transforms/LinalgPasses.td"

def RefuseSparsePass : Mask_Pass<"mask-refuse-sparse"> {
  let summary = "Report a tensor with a sparse encoding";
  let description = [{
    Bufferization drops an encoding, and would read such a tensor as a dense one.
  }];
}

def LowerGlobalsPass : Mask_LinalgPass<"mask-lower-globals", "::mlir::ModuleOp"> {
  let summary = "Turn the globals of `ml_program` into constants and memory";
  let description = [{
    A load of an immutable global with a value becomes that constant. Any other
    global becomes a `memref.global`. A load copies it, so that the value stays
    as it is at a later store.
  }];
}

def SnapshotTensorsPass : Mask_LinalgPass<"mask-snapshot-tensors"> {
  let summary = "Copy what `bufferization.to_tensor` takes without `restrict`";
  let description = [{
    Each use gets a copy of what the memref holds by then. In a function
    with such an op, a `memref.alloc` that nothing frees, and that cannot be
    reached after its block, is freed there.
  }];
}

def DropSignsPass : Mask_LinalgPass<"mask-drop-signs", "::mlir::ModuleOp"> {
  let summary = "Make integers signless, in a module that casts their signs";
  let description = [{
    Applies if a `builtin.unrealized_conversion_cast` changes only a sign, or a
    `tensor.bitcast` takes or gives one. The types of functions change too, but
    not how they are called.
  }];
}

def ExpandTensorOpsPass : Mask_LinalgPass<"mask-expand-tensor-ops"> {
  let summary = "Spell out `tensor.gather`, `scatter` and `bitcast`";
  let description = [{
    They become a `tensor.generate`, a loop over slices, and an `arith.bitcast`.
  }];
}

def SplitAssertionsPass : Mask_LinalgPass<"mask-split-assertions"> {
  let summary = "Check the assertions of a linalg body before the op runs";
  let description = [{
    Each `cf.assert` becomes a reduction of its condition, over the loops along
    which that changes, and one assertion of the total. One that depends on an
    accumulator stays, and so do those after it.
  }];
}

def SplitArgExtremaPass : Mask_LinalgPass<"mask-split-arg-extrema"> {
  let summary = "Turn an argmax along a row into reductions of any order";
  let description = [{
    Matches a maximum or minimum with the index of its first occurrence, as
    torch-mlir writes it. The results stay the same, with NaNs and ties too.
  }];
}

def InlineBodyCallsPass : Mask_Pass<"mask-inline-body-calls", "::mlir::ModuleOp"> {
  let summary = "Inline the calls in the regions of tile ops";
  let description = [{
    A region can then run on vectors, and a combiner in a callee is recognized.
  }];
}

def WarnShortTilesPass : Mask_Pass<"mask-warn-short-tiles"> {
  let summary = "Warn of an accumulator that a short tile would cut";
  let description = [{
    A `mask.map` gives the intersection of its inputs. If a loop carries its
    result, and another input is loaded at a place or with a size that changes
    from trip to trip, the last trip drops the lanes of all earlier ones.
  }];
}

def ExpandRoundingModesPass : Mask_LinalgPass<"mask-expand-rounding-modes"> {
  let summary = "Express the rounding modes of `arith.truncf` in plain ops";
  let description = [{
    Rounds to nearest, and then steps to the neighbouring float where the mode
    asks for that one. Takes scalars, vectors and tensors.
  }];
}

def SeeThroughSizesPass : Mask_LinalgPass<"mask-see-through-sizes"> {
  let summary = "Undo a front end's run-time arithmetic on sizes";
  let description = [{
    Uses one value for sizes that pass through `i64`, or that a `cf.assert` has
    compared, and erases the assertions that this proves. A `tensor.reshape`
    becomes a collapse and an expansion. A `tensor.extract` in the body of a
    `linalg.generic` becomes an input, if its indices are loops of the same
    length, perhaps under `size == 1 ? 0 : index`.
  }];
}

def CheckSizesPass : Mask_LinalgPass<"mask-check-sizes"> {
  let summary = "Assert that the sizes of each op's operands agree";
  let description = [{
    Adds a `cf.assert` for each pair of sizes that a linalg op, an elementwise op
    on tensors, a copy, a concatenation or `mask.inner_tiled` needs to be equal,
    and for each dimension that a window must fit. What is proved, or follows
    from an earlier assertion, gets none. Each goes as early as its sizes are
    known, and out of the loops that do not change them.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::memref::MemRefDialect",
    "::mlir::tensor::TensorDialect", "::mlir::mask::MaskDialect"
  ];
}

def OrderOverlapsPass : Mask_LinalgPass<"mask-order-overlaps"> {
  let summary = "Keep the order of a reduction that reads what it writes";
  let description = [{
    A linalg op with a reduction loop, two of whose memrefs are seen to be views
    of one memory, becomes scalar loops if the views overlap. Where only the run
    can tell, both forms stay, behind a test.
  }];
}

def WidenAccumulatorsPass : Mask_LinalgPass<"mask-widen-accumulators"> {
  let summary = "Accumulate sums and products of narrow floats in `f32`";
  let description = [{
    Gives each linalg reduction, `mask.reduce`, `mask.scan`, `mask.contract` and
    `mask.inner_tiled` that is not ordered an `f32` accumulator, and rounds its
    result. Where the result of a tile op starts another, directly or through
    `scf` control flow, it is passed on unrounded.
  }];
}

def ExpandDotsPass : Mask_Pass<"mask-expand-dots"> {
  let summary = "Spell out `mask.dot` as shifts, products and sums";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ExpandFloat8Pass : Mask_Pass<"mask-expand-float8"> {
  let summary = "Compute with 8-bit floats in `f32`";
  let description = [{
    Each op on 8-bit floats extends its operands and rounds its result. Both
    conversions become operations on bits, which LLVM can compile.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::math::MathDialect"];
}

#endif // MASK_TRANSFORMS_INPUTPASSES_TD
