// The ops that make, resize and view scratch storage.

#ifndef MASK_IR_BUFFEROPS_TD
#define MASK_IR_BUFFEROPS_TD

include "Mask/IR/MaskBase.td"
include "mlir/Interfaces/ViewLikeInterface.td"

def Mask_AllocTileOp : Mask_Op<"alloc_tile"> {
  let summary = "Allocate a buffer";
  let description = [{
    Returns new storage that lives, like that of `memref.alloca`, until control
    leaves the nearest enclosing allocation scope. An element that has not been
    written holds an arbitrary value, which is not poison.

    The valid shape starts as `sizes`, one for each dimension and clamped, or as
    the capacity if there are none.

    ```mlir
    func.func @alloc(%n: index) {
      %full = mask.alloc_tile : !mask.buffer<4x64xf32>
      %part = mask.alloc_tile sizes [%n] : !mask.buffer<1024xf32>
      return
    }
    ```
  }];
  let arguments = (ins Variadic<Index>:$sizes);
  let results = (outs Res<Mask_Buffer, "",
      [MemAlloc<AutomaticAllocationScopeResource, 0, FullEffect>]>:$result);
  let builders = [OpBuilder<(ins "BufferType":$type),
                            "build($_builder, $_state, type, ValueRange());">];
  let assemblyFormat = [{
    (`sizes` ` ` `[` $sizes^ `]`)? attr-dict `:` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Mask_SetValidShapeOp : Mask_Op<"set_valid_shape"> {
  let summary = "Change the valid shape of a buffer";
  let description = [{
    Sets the valid shape to `sizes`, one for each dimension and clamped, for
    every copy of the reference. No other op changes it. No data moves: after
    shrinking and growing again, the old elements are back.

    ```mlir
    func.func @resize(%b: !mask.buffer<1024xf32>, %n: index) {
      mask.set_valid_shape %b to [%n] : !mask.buffer<1024xf32>
      return
    }
    ```
  }];
  let arguments = (ins Arg<Mask_Buffer, "", [MemWrite]>:$buffer,
                       Variadic<Index>:$sizes);
  let assemblyFormat = [{
    $buffer `to` ` ` `[` $sizes `]` attr-dict `:` qualified(type($buffer))
  }];
  let hasVerifier = 1;
}

def Mask_TileViewOp : Mask_Op<"tile_view", [
    AttrSizedOperandSegments, ViewLikeOpInterface,
    DeclareOpInterfaceMethods<ConditionallySpeculatable>,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "View a box of a buffer or memref, without a copy";
  let description = [{
    Takes one offset and one size for each dimension, and returns the part of
    the box `[offset, offset + size)` that lies inside `source`. So a negative
    offset shortens the view at its start, and a box that misses `source` gives
    a dimension of zero. The shape of a buffer is its valid shape at this
    moment; a later `mask.set_valid_shape` does not change the view.

    The result has the strides, elements and memory space of `source`, with
    dynamic sizes and a dynamic offset. It shares the storage of `source`.

    ```mlir
    // A valid shape of 3x50, offsets [1, 32] and sizes [4, 32] give 2x18.
    func.func @view(%b: !mask.buffer<4x64xf32>, %i: index, %j: index,
                    %m: index, %n: index) {
      %v = mask.tile_view %b[%i, %j] sizes [%m, %n]
          : !mask.buffer<4x64xf32> -> memref<?x?xf32, strided<[64, 1], offset: ?>>
      return
    }
    ```
  }];
  let arguments = (ins AnyTypeOf<[Mask_Buffer, AnyStridedMemRef]>:$source,
                       Variadic<Index>:$offsets, Variadic<Index>:$sizes);
  let results = (outs AnyMemRef:$result);
  let builders = [OpBuilder<
      (ins "Value":$source, "ValueRange":$offsets, "ValueRange":$sizes), [{
    build($_builder, $_state, inferResultType(source.getType()), source,
          offsets, sizes);
  }]>];
  let assemblyFormat = [{
    $source `[` $offsets `]` `sizes` ` ` `[` $sizes `]` attr-dict `:`
    type($source) `->` type($result)
  }];
  let extraClassDeclaration = [{
    /// The type of every view of a buffer or memref of type `source`.
    static ::mlir::MemRefType inferResultType(::mlir::Type source);
    ::mlir::Value getViewSource() { return getSource(); }
  }];
  let hasVerifier = 1;
}

#endif // MASK_IR_BUFFEROPS_TD
