// The ops that combine a tile with memory.

#ifndef MASK_IR_ATOMICOPS_TD
#define MASK_IR_ATOMICOPS_TD

include "Mask/IR/MaskBase.td"
include "Mask/IR/MaskInterfaces.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"

def Mask_MutableMemory
    : AnyTypeOf<[AnyStridedMemRef, Mask_Buffer], "strided memref or buffer">;

class Mask_AtomicOp<string mnemonic, list<Trait> traits = []>
    : Mask_Op<mnemonic, traits # [
        AttrSizedOperandSegments, Mask_MaskableOpInterface,
        AllTypesMatch<["value", "result"]>]> {
  let results = (outs Mask_Tile:$result);
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    ::mlir::OpOperand &getMemoryMutable() { return getDestMutable(); }
    TileType getTileType() { return getValue().getType(); }
  }];
}

def Mask_AtomicStoreOp : Mask_AtomicOp<"atomic_store", [Mask_AccessOpInterface]> {
  let summary = "Combine a tile with a box of a memref or buffer";
  let description = [{
    Combines each element that `mask.store` would write with the one in memory,
    in one indivisible step. Returns what memory held before. The result has the
    valid shape of the same `mask.load`, cut by that of `value`, and is zero where
    nothing is written.

    | Elements | Kinds |
    | --- | --- |
    | `i8`, `i16`, `i32`, `i64` | `addi`, `maxs`, `maxu`, `mins`, `minu`, `andi`, `ori`, `xori`, `assign` |
    | `f16`, `bf16`, `f32`, `f64` | `addf`, `maximumf`, `minimumf`, `maxnumf`, `minnumf`, `assign` |

    The trips of a parallel loop may update one element, if they do so only by
    atomic ops. Their order is open, and no other access is ordered by them.
    Where no other trip can run beside it, the op takes no lock. `locked` is for
    memory that the caller's own threads update during the call.

    ```mlir
    // %t = [7, 8, 9, ?], %x = [1, 2, 3], %i = 1 leaves [1, 9, 11] and gives [2, 3, ?, ?].
    func.func @add(%t: !mask.tile<4xf32>, %x: memref<?xf32>, %i: index)
        -> !mask.tile<4xf32> {
      %old = mask.atomic_store addf %t, %x[%i] : !mask.tile<4xf32>, memref<?xf32>
      return %old : !mask.tile<4xf32>
    }
    ```
  }];
  let arguments = (ins AtomicRMWKindAttr:$kind, Mask_Tile:$value,
                       Arg<Mask_MutableMemory, "", [MemRead, MemWrite]>:$dest,
                       Variadic<Index>:$offsets, Variadic<Index>:$sizes,
                       Optional<Mask_Tile>:$mask,
                       OptionalAttr<DenseI64ArrayAttr>:$dims,
                       OptionalAttr<DenseI64ArrayAttr>:$mask_dims,
                       UnitAttr:$in_bounds, UnitAttr:$locked);
  let assemblyFormat = [{
    $kind $value `,` $dest `[` $offsets `]` (`sizes` ` ` `[` $sizes^ `]`)?
    (`dims` $dims^)? (`where` $mask^)? (`mask_dims` $mask_dims^)?
    (`in_bounds` $in_bounds^)? (`locked` $locked^)? attr-dict `:`
    custom<MaskedType>(type($value), ref($mask), ref($mask_dims), type($mask))
    `,` type($dest)
  }];
}

def Mask_AtomicScatterOp : Mask_AtomicOp<"atomic_scatter"> {
  let summary = "Combine each element of a tile with memory at its own index";
  let description = [{
    Is to `mask.scatter` what `mask.atomic_store` is to `mask.store`. If several
    lanes name one element, each of them counts, in any order, and sees the result
    of those before it.

    The result has the intersection of the valid shapes of `value`, the indices
    and the extra mask, and is zero where that mask is false.

    ```mlir
    // %t = [1, 1, 1, ?], %i = [2, 0, 2, 1], %x = [0, 0, 0] leaves [1, 0, 2].
    func.func @count(%t: !mask.tile<4xi32>, %x: memref<?xi32>,
                     %i: !mask.tile<4xi32>) {
      %old = mask.atomic_scatter addi %t, %x[%i]
          : !mask.tile<4xi32>, memref<?xi32>[!mask.tile<4xi32>]
      return
    }
    ```
  }];
  let arguments = (ins AtomicRMWKindAttr:$kind, Mask_Tile:$value,
                       Arg<Mask_MutableMemory, "", [MemRead, MemWrite]>:$dest,
                       Variadic<AnyTypeOf<[Mask_Tile, Index]>>:$indices,
                       Optional<Mask_Tile>:$mask,
                       OptionalAttr<DenseI64ArrayAttr>:$mask_dims,
                       UnitAttr:$locked);
  let assemblyFormat = [{
    $kind $value `,` $dest `[` $indices `]` (`where` $mask^)?
    (`mask_dims` $mask_dims^)? (`locked` $locked^)? attr-dict `:`
    custom<MaskedType>(type($value), ref($mask), ref($mask_dims), type($mask))
    `,` type($dest) `[` type($indices) `]`
  }];
}

#endif // MASK_IR_ATOMICOPS_TD
