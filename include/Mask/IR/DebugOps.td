// The ops that show a tile, or check it.

#ifndef MASK_IR_DEBUGOPS_TD
#define MASK_IR_DEBUGOPS_TD

include "Mask/IR/MaskBase.td"

def Mask_PrintOp : Mask_Op<"print", [MemoryEffects<[MemWrite]>]> {
  let summary = "Print the valid elements of a tile";
  let description = [{
    Writes one line to standard output: the label, and the valid elements in
    nested brackets. Integers are signed, apart from `i1`, and elements have at
    most 64 bits. The lines of parallel trips may mix.

    On a CPU this becomes `vector.print`, so link with `mlir_c_runner_utils`.

    ```mlir
    // %t = [[1, 2, ?], [3, 4, ?]] prints "sums: [[1, 2], [3, 4]]".
    func.func @print(%t: !mask.tile<2x3xf32>) {
      mask.print "sums" %t : !mask.tile<2x3xf32>
      return
    }
    ```
  }];
  let arguments = (ins StrAttr:$label, Mask_Tile:$source);
  let assemblyFormat = "$label $source attr-dict `:` qualified(type($source))";
  let hasVerifier = 1;
}

def Mask_AssertOp : Mask_Op<"assert", [MemoryEffects<[MemWrite]>]> {
  let summary = "Stop unless every valid element is true";
  let description = [{
    Fails as `cf.assert` does if a valid element of the `i1` tile is false.

    ```mlir
    // %ok = [true, true, ?, ?] passes.
    func.func @assert(%ok: !mask.tile<4xi1>) {
      mask.assert %ok, "a token is out of range" : !mask.tile<4xi1>
      return
    }
    ```
  }];
  let arguments = (ins Mask_Tile:$condition, StrAttr:$message);
  let assemblyFormat =
      "$condition `,` $message attr-dict `:` qualified(type($condition))";
  let hasVerifier = 1;
}

#endif // MASK_IR_DEBUGOPS_TD
