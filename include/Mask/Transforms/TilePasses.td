// The passes on tile programs: buffers, large tiles and simplifications.

#ifndef MASK_TRANSFORMS_TILEPASSES_TD
#define MASK_TRANSFORMS_TILEPASSES_TD

include "Mask/Transforms/PassBase.td"

def MaxVectorsOption : Option<"maxVectors", "max-vectors", "unsigned", "32",
    "A tile is large if it fills more of the target's vectors than this, "
    "counted at 32 bits an element, or is a matrix of a contraction that "
    "multiplies more">;

class Mask_TilePass<string name, string anchor = "">
    : Mask_Pass<name, anchor> {
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect", "::mlir::gpu::GPUDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def ForGPUOption : Option<"forGPU", "for-gpu", "bool", "false",
    "The ops will run in a kernel of a GPU">;

def ExpandMovesPass : Mask_TilePass<"mask-expand-moves"> {
  let summary = "Express slices, joins, flips, prints and assertions in basic ops";
  let description = [{
    `mask.slice`, `mask.concat`, `mask.flip`, a reverse scan and a gather from a
    tile go through a `memref.alloca`. A slice that only drops or repeats unit
    dimensions needs none, if a broadcast or an `iota` made them. An access to
    whole rows gets an index for each element. `mask.print` and `mask.assert`
    become upstream's ops.
  }];
  let options = [ForGPUOption];
}

def FindExtentsPass : Mask_TilePass<"mask-find-extents"> {
  let summary = "Find the boxes among gathers and the extents among masks";
  let description = [{
    A gather or scatter on a memref whose indices are linear in the lanes becomes
    a load or store, through a strided view if need be. A mask or a condition in a
    map that selects a box at the origin becomes sizes, and the value of the other
    lanes is kept only where something reads it. A linalg op whose body only acts
    below a bound of a loop gets shorter operands. A remark names each access that
    stays a gather or a scatter.

    Where the indices might wrap, the original ops stay too, behind a test.
  }];
  let options = [
    Option<"versions", "versions", "bool", "true",
           "Also rewrite what needs a test at run time">,
    ForGPUOption
  ];
}

def LowerAtomicsPass : Mask_TilePass<"mask-lower-atomics"> {
  let summary = "Turn atomic ops into plain updates, or into locked ones";
  let description = [{
    An op that no other trip of a parallel loop can run beside becomes a load and
    a store, or a scalar loop of them. Any other becomes a loop of
    `memref.atomic_rmw`. For a GPU, each becomes a `mask.atomic_scatter`.
  }];
  let options = [
    Option<"oneThread", "one-thread", "bool", "false",
           "Make the parallel loops around atomic ops sequential">,
    ForGPUOption
  ];
}

def MergeTileLoopsPass
    : Mask_TilePass<"mask-merge-tile-loops", "::mlir::ModuleOp"> {
  let summary = "Turn loops that only walk over large tiles into linalg ops";
  let description = [{
    Takes a nest of loops that step through arrays a tile or a row at a time, and
    that holds a reduction or a contraction of large tiles. Each of those and each
    store becomes one linalg op on the whole arrays, whatever the block sizes.
    For scalable vectors, that goes for tiles of any size and any op. The nest stays too, behind a test, for arrays that overlap or whose
    sizes differ.
  }];
  let options = [MaxVectorsOption];
}

def SpillTilesPass : Mask_Pass<"mask-spill-tiles", "::mlir::ModuleOp"> {
  let summary = "Pass large tiles through control flow in buffers";
  let description = [{
    A large tile that a loop carries, a branch yields or a call passes is stored
    to a buffer on one side and loaded on the other. A function takes such an
    argument as a buffer, and one more buffer for each such result.
  }];
  let options = [MaxVectorsOption];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def LowerBuffersPass : Mask_Pass<"mask-lower-buffers"> {
  let summary = "Turn buffers and views into memrefs";
  let description = [{
    A buffer becomes a `memref.alloca` of its capacity and a cell that holds its
    valid shape, and a function takes it as those two memrefs. The cell of a
    buffer that is only used directly, under `scf.for`, `scf.while`, `scf.if`
    and `scf.index_switch`, becomes SSA values. `mask.tile_view` becomes a
    clamped `memref.subview`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect"];
}

def SplitTilesPass : Mask_TilePass<"mask-split-tiles", "::mlir::ModuleOp"> {
  let summary = "Turn ops on large tiles into fused loops";
  let description = [{
    Each chain of ops on large tiles becomes one `linalg.generic` over its valid
    extent, or a loop over register tiles where linalg cannot say it. A load is
    read in place unless a write may come between; a run-time check guards a
    store that may overlap the loads that feed it. A value with several readers
    goes to a `memref.alloca`.

    Run `mask-expand-moves`, `mask-lower-atomics`, `mask-spill-tiles` and
    `mask-lower-buffers` first: a large tile of the ops that they remove, or one
    that crosses control flow or is read from a tensor, stays whole.
  }];
  let options = [MaxVectorsOption];
}

def PlaceStoragePass : Mask_Pass<"mask-place-storage"> {
  let summary = "Allocate scratch storage once a call";
  let description = [{
    Moves each `memref.alloca` of a static shape to the start of its function
    or team of threads, and erases storage that nothing reads. A parallel loop
    that holds one becomes sequential, since its iterations then share it. What
    does not fit the stack goes to the heap, in the branch that needs it. Two of
    one type whose blocks never run together share their storage.

    Also moves each `memref.dealloc` that `mask-bufferize` marked
    `mask.temporary` to just after the last use of its buffer. The heap
    temporaries of a block and its loops then become views of one workspace.
  }];
  let options = [
    Option<"stackBytes", "stack-bytes", "uint64_t", "65536",
           "How much of the stack a function and its callees may take">,
    Option<"hoistOnly", "hoist-only", "bool", "false",
           "Only move each alloca out of the sequential loops around it, for a "
           "back end with its own stack and threads">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def ForwardStoresPass : Mask_Pass<"mask-forward-stores"> {
  let summary = "Use a stored tile in place of a later load";
  let description = [{
    Replaces a load of the elements that a store has just written by the stored
    tile. Where the store may have left some out, a select takes those from a
    load ahead of the store.
  }];
  let options = [
    Option<"scratchOnly", "scratch-only", "bool", "false",
           "Forward only a store to an alloca that covers the load, which "
           "pays off for tiles that do not fit the registers too">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect"];
}

def HoistAccessesPass : Mask_Pass<"mask-hoist-accesses"> {
  let summary = "Keep a tile that a loop updates in memory in registers";
  let description = [{
    Where each iteration of an `scf.for` loads and stores the same tile, and
    nothing else in the loop may touch that memory, the loop carries the tile
    from one load to one store.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def SimplifyMasksPass : Mask_Pass<"mask-simplify-masks"> {
  let summary = "Drop the extra masks, pads and narrows that change nothing";
  let description = [{
    Drops an extra mask that is full and true in every lane, a `mask.pad` of
    dimensions that are full, and a `mask.narrow` that cuts nothing.
  }];
}

def FoldPadsPass : Mask_Pass<"mask-fold-pads"> {
  let summary = "Let loads fill the idle lanes";
  let description = [{
    A masked load fills its idle lanes at no cost, which the IR states as a
    `mask.pad` directly on a `mask.load`. A later pad is dropped if zeros from
    the loads already give its value, through elementwise ops and loop carries.
    A load that is only reduced gets the combiner's neutral value.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def PrintIdleLanesPass : Mask_Pass<"mask-print-idle-lanes", "::mlir::ModuleOp"> {
  let summary = "Print which constant each tile's idle lanes hold";
  let description = [{
    Prints one line a tile to standard error: for each dimension the constant
    past its extent, or `?`. The IR stays as it is.
  }];
}

#endif // MASK_TRANSFORMS_TILEPASSES_TD
