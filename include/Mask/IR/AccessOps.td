// The ops that move tiles from and to memory.

#ifndef MASK_IR_ACCESSOPS_TD
#define MASK_IR_ACCESSOPS_TD

include "Mask/IR/MaskBase.td"
include "Mask/IR/MaskInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"

class Mask_MemoryOp<string mnemonic, list<Trait> traits>
    : Mask_Op<mnemonic, traits # [
        AttrSizedOperandSegments, Mask_MaskableOpInterface,
        DeclareOpInterfaceMethods<ConditionallySpeculatable>,
        DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let hasVerifier = 1;
  let hasCanonicalizer = 1;
}

class Mask_ReadOp<string mnemonic, list<Trait> traits = []>
    : Mask_MemoryOp<mnemonic, traits # [OptionalTypesMatchWith<
        "the else value has the element type of the result", "result",
        "else_value",
        "::llvm::cast<::mlir::mask::TileType>($_self).getElementType()">]> {
  let results = (outs Mask_Tile:$result);
  let extraClassDeclaration = [{
    ::mlir::OpOperand &getMemoryMutable() { return getSourceMutable(); }
    TileType getTileType() { return getType(); }
  }];
}

class Mask_WriteOp<string mnemonic, list<Trait> traits = []>
    : Mask_MemoryOp<mnemonic, traits # [DestinationStyleOpInterface]> {
  let results = (outs Optional<AnyRankedTensor>:$result);
  let extraClassDeclaration = [{
    ::mlir::OpOperand &getMemoryMutable() { return getDestMutable(); }
    TileType getTileType() { return getValue().getType(); }
    /// The destination, unless it is a buffer: upstream allows none there.
    ::mlir::MutableOperandRange getDpsInitsMutable() {
      return {*this, getDestMutable().getOperandNumber(),
              ::llvm::isa<BufferType>(getDest().getType()) ? 0U : 1U};
    }
  }];
}

def Mask_LoadOp : Mask_ReadOp<"load", [Mask_AccessOpInterface]> {
  let summary = "Read a tile from a memref, tensor or buffer";
  let description = [{
    Reads the box that starts at `offsets`, one signed offset for each dimension
    of `source`. `dims` lists, in increasing order, the dimensions of `source`
    that the tile spans; the default is the trailing ones. The shape of a buffer
    is its valid shape at this moment.

    Extent `k` of the result, where `d = dims[k]`, is the least of the capacity,
    `sizes[k]`, `shape[d] - offsets[d]` and the mask's extent, and at least
    zero. An offset at or past the end of a dimension that the tile does not
    span makes every extent zero.

    A valid element is the `else` value (zero by default) if its extra mask is
    false or it lies outside `source`, as it does at a negative position. No
    memory is read for such an element or for an invalid one, so no operand can
    make the op leave `source`. The whole tile is read before any later op runs.

    The extra mask is an `i1` tile of the same capacity. With `mask_dims` it
    spans only those dimensions of the tile, in increasing order.

    `in_bounds` promises that every valid element with a true mask lies inside
    `source`, whose shape then plays no part in the extents. Behavior is
    undefined if the promise is broken; `--generate-runtime-verification`
    reports that.

    ```mlir
    // %x = [1, 2, 3, 4, 5]. %i = 3 gives [4, 5, ?, ?]; %i = -1 gives [0, 1, 2, 3].
    func.func @load(%x: memref<?xf32>, %i: index) -> !mask.tile<4xf32> {
      %t = mask.load %x[%i] : memref<?xf32> -> !mask.tile<4xf32>
      return %t : !mask.tile<4xf32>
    }

    // At most %n elements of column %j, with %v wherever %m is false.
    func.func @column(%x: tensor<?x?xf32>, %i: index, %j: index, %n: index,
                      %m: !mask.tile<4xi1>, %v: f32) -> !mask.tile<4xf32> {
      %t = mask.load %x[%i, %j] sizes [%n] dims [0] where %m else %v
          : tensor<?x?xf32> -> !mask.tile<4xf32>
      return %t : !mask.tile<4xf32>
    }
    ```
  }];
  let arguments = (ins Mask_Memory:$source, Variadic<Index>:$offsets,
                       Variadic<Index>:$sizes, Optional<Mask_Tile>:$mask,
                       Optional<Mask_Scalar>:$else_value,
                       OptionalAttr<DenseI64ArrayAttr>:$dims,
                       OptionalAttr<DenseI64ArrayAttr>:$mask_dims,
                       UnitAttr:$in_bounds);
  let builders = [OpBuilder<(ins "TileType":$type, "Value":$source,
      "ValueRange":$offsets, CArg<"ValueRange", "{}">:$sizes,
      CArg<"ArrayRef<int64_t>", "{}">:$dims, CArg<"bool", "false">:$inBounds)>];
  let assemblyFormat = [{
    $source `[` $offsets `]` (`sizes` ` ` `[` $sizes^ `]`)? (`dims` $dims^)?
    (`where` $mask^)? (`mask_dims` $mask_dims^)? (`else` $else_value^)?
    (`in_bounds` $in_bounds^)? attr-dict `:` type($source) `->`
    custom<MaskedType>(type($result), ref($mask), ref($mask_dims), type($mask))
  }];
}

def Mask_StoreOp : Mask_WriteOp<"store", [Mask_AccessOpInterface]> {
  let summary = "Write a tile to a memref, tensor or buffer";
  let description = [{
    Writes the elements of `value` that are valid, within `sizes`, inside `dest`
    and valid and true in the extra mask. Nothing else is written, not even with
    the value that it already holds. `offsets`, `dims`, `mask_dims` and
    `in_bounds` mean what they do on `mask.load`.

    On a tensor the op returns the updated tensor. On a buffer it writes only
    inside the current valid shape, and does not change that shape.

    ```mlir
    // %t = [7, 8, 9, ?], %x = [1, 2, 3, 4, 5], %i = 3 leaves [1, 2, 3, 7, 8].
    func.func @store(%t: !mask.tile<4xf32>, %x: memref<?xf32>, %i: index) {
      mask.store %t, %x[%i] : !mask.tile<4xf32>, memref<?xf32>
      return
    }
    ```
  }];
  let arguments = (ins Mask_Tile:$value, Mask_Memory:$dest,
                       Variadic<Index>:$offsets, Variadic<Index>:$sizes,
                       Optional<Mask_Tile>:$mask,
                       OptionalAttr<DenseI64ArrayAttr>:$dims,
                       OptionalAttr<DenseI64ArrayAttr>:$mask_dims,
                       UnitAttr:$in_bounds);
  let builders = [OpBuilder<(ins "Value":$value, "Value":$dest,
      "ValueRange":$offsets, CArg<"ValueRange", "{}">:$sizes,
      CArg<"ArrayRef<int64_t>", "{}">:$dims, CArg<"bool", "false">:$inBounds)>];
  let assemblyFormat = [{
    $value `,` $dest `[` $offsets `]` (`sizes` ` ` `[` $sizes^ `]`)?
    (`dims` $dims^)? (`where` $mask^)? (`mask_dims` $mask_dims^)?
    (`in_bounds` $in_bounds^)? attr-dict `:`
    custom<MaskedType>(type($value), ref($mask), ref($mask_dims), type($mask))
    `,` custom<DestType>(type($dest), type($result))
  }];
}

def Mask_GatherOp : Mask_ReadOp<"gather"> {
  let summary = "Read each element of a tile at its own index";
  let description = [{
    Takes one index for each dimension of `source`: a tile with integer or index
    elements, or one `index` that all lanes share. At least one is a tile, and all
    tiles have one capacity. Indices are signed.

    The valid shape is the intersection of those of the index tiles and the
    extra mask. A valid element is the `else` value (zero by default) if its
    mask is false, and otherwise the element of `source` at its indices.
    Behavior is undefined if those are out of range, which
    `--generate-runtime-verification` reports. The indices of an invalid or
    masked-off lane are never used.

    If the result has more dimensions than the index tiles, the op gathers whole
    rows. The tiles span its leading dimensions. The others run along the trailing
    dimensions of `source`, from their scalar indices on, and end where those do.

    `source` may be a tile. An element outside its valid shape then reads as the
    `else` value, and nothing is undefined.

    ```mlir
    // %x = [10, 20, 30], %i = [2, 0, 2, ?] gives [30, 10, 30, ?].
    func.func @gather(%x: memref<?xf32>, %i: !mask.tile<4xi32>)
        -> !mask.tile<4xf32> {
      %t = mask.gather %x[%i]
          : memref<?xf32>[!mask.tile<4xi32>] -> !mask.tile<4xf32>
      return %t : !mask.tile<4xf32>
    }

    // %x = [[1, 2], [3, 4]], %i = [1, 1], %j = 0 gives [[3, 4, ?], [3, 4, ?]].
    func.func @rows(%x: memref<?x?xf32>, %i: !mask.tile<2xi32>, %j: index)
        -> !mask.tile<2x3xf32> {
      %t = mask.gather %x[%i, %j]
          : memref<?x?xf32>[!mask.tile<2xi32>, index] -> !mask.tile<2x3xf32>
      return %t : !mask.tile<2x3xf32>
    }
    ```
  }];
  let arguments = (ins AnyTypeOf<[Mask_Memory, Mask_Tile]>:$source,
                       Variadic<AnyTypeOf<[Mask_Tile, Index]>>:$indices,
                       Optional<Mask_Tile>:$mask,
                       Optional<Mask_Scalar>:$else_value,
                       OptionalAttr<DenseI64ArrayAttr>:$mask_dims);
  let builders = [OpBuilder<(ins "TileType":$type, "Value":$source,
                                 "ValueRange":$indices)>];
  let assemblyFormat = [{
    $source `[` $indices `]` (`where` $mask^)? (`mask_dims` $mask_dims^)?
    (`else` $else_value^)? attr-dict `:` type($source) `[` type($indices) `]` `->`
    custom<MaskedType>(type($result), ref($mask), ref($mask_dims), type($mask))
  }];
}

def Mask_ScatterOp : Mask_WriteOp<"scatter"> {
  let summary = "Write each element of a tile at its own index";
  let description = [{
    Writes the lanes that are valid in `value`, in every index tile and in the
    extra mask, and whose mask is true. Indices are as on `mask.gather`, whole
    rows included, and behavior is undefined if those of such a lane are out of
    range. If several lanes name one element, it gets the value of any one of them.

    On a tensor the op returns the updated tensor.

    ```mlir
    // %t = [7, 8, ?, ?], %i = [2, 0, 1, ?], %x = [1, 2, 3] leaves [8, 2, 7].
    func.func @scatter(%t: !mask.tile<4xf32>, %x: memref<?xf32>,
                       %i: !mask.tile<4xi32>) {
      mask.scatter %t, %x[%i]
          : !mask.tile<4xf32>, memref<?xf32>[!mask.tile<4xi32>]
      return
    }
    ```
  }];
  let arguments = (ins Mask_Tile:$value, Mask_Memory:$dest,
                       Variadic<AnyTypeOf<[Mask_Tile, Index]>>:$indices,
                       Optional<Mask_Tile>:$mask,
                       OptionalAttr<DenseI64ArrayAttr>:$mask_dims);
  let builders = [OpBuilder<(ins "Value":$value, "Value":$dest,
                                 "ValueRange":$indices)>];
  let assemblyFormat = [{
    $value `,` $dest `[` $indices `]` (`where` $mask^)?
    (`mask_dims` $mask_dims^)? attr-dict `:`
    custom<MaskedType>(type($value), ref($mask), ref($mask_dims), type($mask))
    `,` custom<DestType>(type($dest), type($result)) `[` type($indices) `]`
  }];
}

def Mask_TileHintOp
    : Mask_Op<"tile_hint", [Pure, AllTypesMatch<["source", "result"]>]> {
  let summary = "State the tile size wanted for a tensor";
  let description = [{
    Returns `source` unchanged. `sizes` has one entry for each dimension: the
    size of the tiles in which the tensor should be computed and used, or 0 to
    leave that dimension to the compiler. A size may exceed a static dimension.
    The product of the sizes is limited as a tile's capacity is.

    ```mlir
    func.func @hint(%x: tensor<?x10xf32>) -> tensor<?x10xf32> {
      %y = mask.tile_hint %x sizes [4, 16] : tensor<?x10xf32>
      return %y : tensor<?x10xf32>
    }
    ```
  }];
  let arguments = (ins AnyRankedTensor:$source, DenseI64ArrayAttr:$sizes);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$source `sizes` $sizes attr-dict `:` type($source)";
  let hasVerifier = 1;
}

#endif // MASK_IR_ACCESSOPS_TD
