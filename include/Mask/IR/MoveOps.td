// The ops that move elements to other places in a tile.

#ifndef MASK_IR_MOVEOPS_TD
#define MASK_IR_MOVEOPS_TD

include "Mask/IR/MaskBase.td"

def Mask_SliceOp : Mask_Op<"slice", [Pure]> {
  let summary = "Take a part of a tile";
  let description = [{
    Reads a tile as `mask.load` reads memory. `offsets` has one entry for each
    dimension of `source`. `dims` lists, in increasing order, those that the
    result spans; the default is the trailing ones. `strides` has the step along
    each of those, 1 by default. A stride of 0 repeats one element. The whole
    result must lie within the capacity of `source`.

    An element is valid if the one that it comes from is. So along a stride of 0
    the result is full or empty, and an offset past the extent of a dimension
    that is not spanned makes every extent zero. A result of rank 0 is then zero.

    ```mlir
    // %t = [1, 2, 3, 4, 5, ?] gives [4, 5, ?] and [2, 4, ?].
    func.func @parts(%t: !mask.tile<6xf32>)
        -> (!mask.tile<3xf32>, !mask.tile<3xf32>) {
      %back = mask.slice %t[3] : !mask.tile<6xf32> -> !mask.tile<3xf32>
      %odd = mask.slice %t[1] strides [2] : !mask.tile<6xf32> -> !mask.tile<3xf32>
      return %back, %odd : !mask.tile<3xf32>, !mask.tile<3xf32>
    }

    // %t = [[1], [?]] gives [1, ?] and [[1, 1, 1], [?, ?, ?]].
    func.func @unit(%t: !mask.tile<2x1xf32>)
        -> (!mask.tile<2xf32>, !mask.tile<2x3xf32>) {
      %flat = mask.slice %t[0, 0] dims [0]
          : !mask.tile<2x1xf32> -> !mask.tile<2xf32>
      %wide = mask.slice %t[0, 0] strides [1, 0]
          : !mask.tile<2x1xf32> -> !mask.tile<2x3xf32>
      return %flat, %wide : !mask.tile<2xf32>, !mask.tile<2x3xf32>
    }
    ```
  }];
  let arguments = (ins Mask_Tile:$source, DenseI64ArrayAttr:$offsets,
                       OptionalAttr<DenseI64ArrayAttr>:$strides,
                       OptionalAttr<DenseI64ArrayAttr>:$dims);
  let results = (outs Mask_Tile:$result);
  let assemblyFormat = [{
    $source `` $offsets (`strides` $strides^)? (`dims` $dims^)? attr-dict `:`
    qualified(type($source)) `->` qualified(type($result))
  }];
  let extraClassDeclaration = [{
    /// The dimension of the source for each one of the result.
    ::llvm::SmallVector<int64_t> getSpannedDims();
    /// The stride of each dimension of the result.
    ::llvm::SmallVector<int64_t> getSteps();
  }];
  let hasVerifier = 1;
}

def Mask_ConcatOp : Mask_Op<"concat", [Pure]> {
  let summary = "Join tiles along one dimension";
  let description = [{
    The inputs differ at most in their capacity along `dimension`, and that of
    the result is their sum. The valid elements of each input follow those of the
    one before it without a gap, so the extent is the sum of theirs too.

    With `interleaved`, the inputs have one type and take turns: of `n` inputs,
    number `k` gives the positions `k`, `k + n` and so on. The result is valid up
    to the first element that is not.

    Along the other dimensions, the extents are intersected.

    ```mlir
    // %a = [1, 2, ?], %b = [7, ?, ?] gives [1, 2, 7, ?, ?, ?] and [1, 7, 2, ?, ?, ?].
    func.func @concat(%a: !mask.tile<3xf32>, %b: !mask.tile<3xf32>)
        -> (!mask.tile<6xf32>, !mask.tile<6xf32>) {
      %both = mask.concat %a, %b along 0
          : !mask.tile<3xf32>, !mask.tile<3xf32> -> !mask.tile<6xf32>
      %mixed = mask.concat %a, %b along 0 interleaved
          : !mask.tile<3xf32>, !mask.tile<3xf32> -> !mask.tile<6xf32>
      return %both, %mixed : !mask.tile<6xf32>, !mask.tile<6xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<Mask_Tile>:$inputs, I64Attr:$dimension,
                       UnitAttr:$interleaved);
  let results = (outs Mask_Tile:$result);
  let assemblyFormat = [{
    $inputs `along` $dimension (`interleaved` $interleaved^)? attr-dict `:`
    qualified(type($inputs)) `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Mask_FlipOp : Mask_Op<"flip", [Pure, AllTypesMatch<["source", "result"]>]> {
  let summary = "Reverse the valid elements along one dimension";
  let description = [{
    The last valid element comes first. The valid shape stays as it is.

    ```mlir
    // %t = [1, 2, 3, ?] gives [3, 2, 1, ?].
    func.func @flip(%t: !mask.tile<4xf32>) -> !mask.tile<4xf32> {
      %r = mask.flip %t along 0 : !mask.tile<4xf32>
      return %r : !mask.tile<4xf32>
    }
    ```
  }];
  let arguments = (ins Mask_Tile:$source, I64Attr:$dimension);
  let results = (outs Mask_Tile:$result);
  let assemblyFormat =
      "$source `along` $dimension attr-dict `:` qualified(type($source))";
  let hasVerifier = 1;
}

#endif // MASK_IR_MOVEOPS_TD
