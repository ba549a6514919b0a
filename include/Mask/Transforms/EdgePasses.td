// The passes that decide what happens at the ragged edge of register tiles.

#ifndef MASK_TRANSFORMS_EDGEPASSES_TD
#define MASK_TRANSFORMS_EDGEPASSES_TD

include "Mask/Transforms/PassBase.td"

def PrintExtentsPass : Mask_Pass<"mask-print-extents", "::mlir::ModuleOp"> {
  let summary = "Print what is known of each tile's extents";
  let description = [{
    Prints one line a tile to standard error: for each dimension `full`, a
    constant, or the minimum that the extent equals, with its range. The IR
    stays as it is.
  }];
}

def ExposeEdgesPass : Mask_Pass<"mask-expose-edges"> {
  let summary = "Give full tiles a way without masks where no plain loop walks them";
  let description = [{
    An `scf.forall` or `scf.parallel` whose index is the offset of a tile becomes
    `scf.for` loops, which the strategies then treat. Where an offset or a size is
    anything else than a loop's index or what is left of it, the ops get a second
    version for full tiles, behind a test that stands as far out as it can.
  }];
  let options = [
    Option<"strategy", "strategy", "std::string", "\"auto\"",
           "Under `mask`, there is no second version">,
    Option<"keepGrids", "keep-grids", "bool", "false",
           "Keep a parallel loop of several dimensions, for threads to share">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def ResolveBoundsPass : Mask_Pass<"mask-resolve-bounds"> {
  let summary = "State the bounds of each load and store in its sizes";
  let description = [{
    Makes every `mask.load` and `mask.store` on a memref or tensor `in_bounds`.
    What is left of the memory goes into the sizes. An offset that may be
    negative goes into the extra mask.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::tensor::TensorDialect"];
}

def HoistAccumulatorsPass : Mask_Pass<"mask-hoist-accumulators"> {
  let summary = "Reduce across lanes once, after the loop";
  let description = [{
    Where a loop carries the result of a `mask.reduce` that may be reordered
    and that combines lanes, the loop carries a whole tile of partial results
    instead. They start at the neutral value, and meet the initial value after
    the loop. If the combiner has no such value, one more tile says which lanes
    hold a result.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ApplyStrategiesPass : Mask_Pass<"mask-apply-strategies"> {
  let summary = "Treat the edge of each ragged loop";
  let description = [{
    A loop is ragged if its position cuts a tile short. Each one is rewritten
    by the strategy that its `mask.strategy` attribute names, else that of an op
    inside it, else the option. `auto` takes the cheapest that is legal. A
    remark reports the choice and each alternative's cost, or why it is illegal.
  }];
  let options = [
    Option<"strategy", "strategy", "std::string", "\"auto\"",
           "auto, mask, peel, overlap, pad or pad-mask">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def ApplyFixedStrategiesPass : Mask_Pass<"mask-apply-fixed-strategies"> {
  let summary = "Treat each edge as asked, for a back end with its own vectors";
  let description = [{
    Needs no target, and weighs no costs. `peel` gives a loop one masked
    remainder. `pad` and `pad-mask` send each ragged load through static storage,
    a tensor or a memref as its source is, and need no loop. `auto` means `mask`,
    and `overlap` means `peel`. A `mask.strategy` attribute overrides the option.
  }];
  let options = [
    Option<"strategy", "strategy", "std::string", "\"mask\"",
           "mask, peel, pad or pad-mask">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

#endif // MASK_TRANSFORMS_EDGEPASSES_TD
