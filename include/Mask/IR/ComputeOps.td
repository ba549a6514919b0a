// The ops that compute with the elements of tiles.

#ifndef MASK_IR_COMPUTEOPS_TD
#define MASK_IR_COMPUTEOPS_TD

include "Mask/IR/MaskBase.td"
include "Mask/IR/MaskInterfaces.td"
include "mlir/IR/SymbolInterfaces.td"

// An op with a scalar region, which getBody() returns.
class Mask_RegionOp<string mnemonic, list<Trait> traits = []>
    : Mask_Op<mnemonic, traits # [
        NoMemoryEffect, SingleBlock,
        DeclareOpInterfaceMethods<ConditionallySpeculatable>,
        DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let regions = (region SizedRegion<1>:$region);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
  code regionDeclaration = [{
    /// The type of the first input. All inputs have its capacity.
    TileType getTileType() {
      return ::llvm::cast<TileType>(getInputs().front().getType());
    }
  }];
}

def Mask_MapOp : Mask_RegionOp<"map"> {
  let summary = "Apply a scalar region to each valid element";
  let description = [{
    Syntax:

    ```
    operation ::= `mask.map` (`{` op-name attr-dict `}`)? $inputs attr-dict
                  `:` type($inputs) (`->` type($results))? (`(` arguments `)` $region)?
    ```

    Takes one or more tiles of one capacity. The region has one argument for
    each input and yields one scalar for each result. It runs for the lanes
    that are valid in all inputs, which are the valid lanes of the results. An
    invalid lane neither traps nor spreads poison, and neither does an `scf.if`
    arm that is not taken.

    The ops in the region work on scalars and have no memory effects. They may
    use scalars from outside, and call a function of one block for which the same
    holds and that is not recursive. Such a call stays in vectors, and so does an
    `scf.for` whose bounds are the same in all lanes.

    A region of one op on the arguments in order has a short form. One type
    stands for all inputs if they agree, and the result type is left out if it
    is that of the first input.

    ```mlir
    // %a = [1, 2, 3, ?], %b = [10, 20, ?, ?] gives %sum = [11, 22, ?, ?].
    func.func @map(%a: !mask.tile<4xf32>, %b: !mask.tile<4xf32>, %limit: f32)
        -> !mask.tile<4xi1> {
      %sum = mask.map { arith.addf } %a, %b : !mask.tile<4xf32>
      %low = mask.map %sum : !mask.tile<4xf32> -> !mask.tile<4xi1> (%x: f32) {
        %c = arith.cmpf olt, %x, %limit : f32
        mask.yield %c : i1
      }
      return %low : !mask.tile<4xi1>
    }
    ```
  }];
  let arguments = (ins Variadic<Mask_Tile>:$inputs);
  let results = (outs Variadic<Mask_Tile>:$results);
  let builders = [OpBuilder<(ins "TypeRange":$resultElementTypes,
      "ValueRange":$inputs,
      "function_ref<void(OpBuilder &, Location, ValueRange)>":$body)>];
  let extraClassDeclaration = regionDeclaration;
  let hasCanonicalizer = 1;
}

def Mask_ReduceOp : Mask_RegionOp<"reduce", [
    AttrSizedOperandSegments, Mask_MaskableOpInterface]> {
  let summary = "Combine the valid elements along some dimensions";
  let description = [{
    Syntax:

    ```
    operation ::= `mask.reduce` (`{` op-name attr-dict `}`)? $inputs `into` $inits
                  `over` $dimensions (`where` $mask)? (`mask_dims` $mask_dims)?
                  `ordered`? `associative`? attr-dict
                  `:` type($inputs) (`->` type($results))? (`(` arguments `)` $region)?
    ```

    Takes `n` tiles of one capacity and `n` initial values. `dimensions` lists,
    in increasing order, those that are reduced. An initial value and its result
    are tiles of the kept dimensions, or scalars if none is kept.

    Each kept lane starts from the initial values. The region then runs for
    each element that is valid in all inputs and valid and true in the extra
    mask. Its arguments are the `n` elements and then the `n` accumulators, and
    it yields the new accumulators. With no such element, the result is the
    initial value. The extent of a kept dimension is the least among the inputs,
    the initial values and the mask.

    The elements are combined in row-major order if the op is `ordered` or the
    region is no known combiner (see `docs/semantics.md`). Otherwise they may be
    reordered and regrouped, and fused with a multiplication that feeds them,
    across the iterations of a loop too. `associative` vouches that a region is
    associative and commutative; inputs and accumulators then have equal
    element types. The region is limited as that of `mask.map` is. A sum or a
    product of narrower floats that is not `ordered` accumulates in `f32`.

    The short form `{ op }` stands for `op(accumulator, element)`. Result types
    are written only if their elements differ from those of the inputs.

    ```mlir
    // %t = [[1, 2, ?], [3, 4, ?]], %acc = [10, 20] gives [13, 27].
    func.func @rows(%t: !mask.tile<2x3xf32>, %acc: !mask.tile<2xf32>)
        -> !mask.tile<2xf32> {
      %r = mask.reduce { arith.addf } %t into %acc over [1] : !mask.tile<2x3xf32>
      return %r : !mask.tile<2xf32>
    }

    // The first largest element among those that %m selects, and its position.
    func.func @argmax(%t: !mask.tile<8xf32>, %m: !mask.tile<8xi1>, %low: f32,
                      %none: index) -> index {
      %i = mask.iota along 0 : !mask.tile<8xindex>
      %r:2 = mask.reduce %t, %i into %low, %none over [0] where %m
          : !mask.tile<8xf32>, !mask.tile<8xindex>
          (%x: f32, %at: index, %best: f32, %best_at: index) {
        %wins = arith.cmpf ogt, %x, %best : f32
        %value = arith.select %wins, %x, %best : f32
        %place = arith.select %wins, %at, %best_at : index
        mask.yield %value, %place : f32, index
      }
      return %r#1 : index
    }
    ```
  }];
  let arguments = (ins Variadic<Mask_Tile>:$inputs,
                       Variadic<Mask_TileOrScalar>:$inits,
                       Optional<Mask_Tile>:$mask, DenseI64ArrayAttr:$dimensions,
                       OptionalAttr<DenseI64ArrayAttr>:$mask_dims,
                       UnitAttr:$ordered, UnitAttr:$associative);
  let results = (outs Variadic<Mask_TileOrScalar>:$results);
  let builders = [OpBuilder<(ins "ValueRange":$inputs, "ValueRange":$inits,
      "ArrayRef<int64_t>":$dimensions,
      "function_ref<void(OpBuilder &, Location, ValueRange)>":$body)>];
  let extraClassDeclaration = regionDeclaration # [{
    /// The dimensions of the inputs that the results have, in order.
    ::llvm::SmallVector<int64_t> getKeptDims();
    /// Whether the elements may be combined in any order and grouping.
    bool isReorderable();
  }];
}

def Mask_ScanOp : Mask_RegionOp<"scan", [SameVariadicOperandSize]> {
  let summary = "Running combination along one dimension";
  let description = [{
    Syntax:

    ```
    operation ::= `mask.scan` (`{` op-name attr-dict `}`)? $inputs `into` $inits
                  `over` `[` $dimension `]` `reverse`? `ordered`? `associative`? attr-dict
                  `:` type($inputs) (`->` type($carries))? (`(` arguments `)` $region)?
    ```

    Like `mask.reduce` over the one `dimension`, without an extra mask. The
    first `n` results are tiles of the inputs' capacity that hold the
    accumulators after each element. The last `n` are the carries: what
    `mask.reduce` would return, ready to start the next tile.

    All results have the intersection of the valid shapes of the inputs and,
    along the kept dimensions, the initial values. Unless the op is `ordered`,
    a known or `associative` combiner may be regrouped. It is never reordered, so
    here it need not be commutative. With `reverse`, the scan starts at the last
    valid element.

    Types after `->` are those of the carries. They are written only if their
    elements differ from those of the inputs.

    ```mlir
    // %t = [1, 2, 3, ?], %start = 10 gives [11, 13, 16, ?] and 16.
    func.func @scan(%t: !mask.tile<4xi32>, %start: i32)
        -> (!mask.tile<4xi32>, i32) {
      %sums, %carry = mask.scan { arith.addi } %t into %start over [0]
          : !mask.tile<4xi32>
      return %sums, %carry : !mask.tile<4xi32>, i32
    }
    ```
  }];
  let arguments = (ins Variadic<Mask_Tile>:$inputs,
                       Variadic<Mask_TileOrScalar>:$inits, I64Attr:$dimension,
                       UnitAttr:$ordered, UnitAttr:$associative,
                       UnitAttr:$reverse);
  let results = (outs Variadic<Mask_TileOrScalar>:$results);
  // Version 1 of the bytecode has no `reverse`.
  let useCustomPropertiesEncoding = 1;
  let builders = [OpBuilder<(ins "ValueRange":$inputs, "ValueRange":$inits,
      "int64_t":$dimension,
      "function_ref<void(OpBuilder &, Location, ValueRange)>":$body)>];
  let extraClassDeclaration = regionDeclaration # [{
    ::mlir::ResultRange getScanned() {
      return getResults().take_front(getInputs().size());
    }
    ::mlir::ResultRange getCarries() {
      return getResults().drop_front(getInputs().size());
    }
    /// The dimensions of the inputs that the carries have, in order.
    ::llvm::SmallVector<int64_t> getKeptDims();
    /// Whether the elements may be combined in any grouping.
    bool isReorderable();
  }];
}

def Mask_YieldOp : Mask_Op<"yield", [
    Pure, ReturnLike, Terminator, ParentOneOf<["MapOp", "ReduceOp", "ScanOp"]>]> {
  let summary = "End a scalar region";
  let description = [{
    Gives the results for one lane of `mask.map`, or the new accumulators of
    `mask.reduce` or `mask.scan`.
  }];
  let arguments = (ins Variadic<Mask_Scalar>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Mask_ContractOp
    : Mask_Op<"contract", [Pure, AllTypesMatch<["acc", "result"]>]> {
  let summary = "Add sums of products to an accumulator";
  let description = [{
    `indexing_maps` holds three projected permutations, from one nest of loops
    to `lhs`, `rhs` and `acc`. Each loop occurs in some operand, with the same
    capacity wherever it does, and runs to the least extent among those
    operands. Each iteration adds `lhs * rhs` to its element of `acc`. The result
    has the extents of the loops that `acc` has; with none, it is a scalar.

    The elements are all integers, all floats or all indices. Those of `lhs` and
    `rhs` are first extended to the accumulator's type: with their sign, unless
    marked `lhs_unsigned` or `rhs_unsigned`. Integers wrap.

    An `ordered` op rounds each product and adds in the row-major order of the
    loops. Otherwise the sums may be reordered, regrouped and fused with the
    products, across the iterations of an enclosing loop too, and an accumulator
    that is narrower counts as `f32` until the end.

    ```mlir
    // %a = [[1, 2, ?]], %b = [[3], [4], [5]], %c = [[100]] gives [[111]].
    func.func @matmul(%a: !mask.tile<1x3xi8>, %b: !mask.tile<3x1xi8>,
                      %c: !mask.tile<1x1xi32>) -> !mask.tile<1x1xi32> {
      %r = mask.contract %a, %b into %c
          indexing_maps [affine_map<(i, j, k) -> (i, k)>,
                         affine_map<(i, j, k) -> (k, j)>,
                         affine_map<(i, j, k) -> (i, j)>] lhs_unsigned
          : !mask.tile<1x3xi8>, !mask.tile<3x1xi8> into !mask.tile<1x1xi32>
      return %r : !mask.tile<1x1xi32>
    }
    ```
  }];
  let arguments = (ins Mask_Tile:$lhs, Mask_Tile:$rhs, Mask_TileOrScalar:$acc,
                       AffineMapArrayAttr:$indexing_maps, UnitAttr:$lhs_unsigned,
                       UnitAttr:$rhs_unsigned, UnitAttr:$ordered);
  let results = (outs Mask_TileOrScalar:$result);
  let builders = [OpBuilder<(ins "Value":$lhs, "Value":$rhs, "Value":$acc,
                                 "ArrayRef<AffineMap>":$maps)>];
  let assemblyFormat = [{
    $lhs `,` $rhs `into` $acc `indexing_maps` $indexing_maps
    (`lhs_unsigned` $lhs_unsigned^)? (`rhs_unsigned` $rhs_unsigned^)?
    (`ordered` $ordered^)? attr-dict `:` qualified(type($lhs)) `,`
    qualified(type($rhs)) `into` type($acc)
  }];
  let extraClassDeclaration = [{
    ::llvm::SmallVector<::mlir::AffineMap> getIndexingMapsArray();
    /// The capacity of each loop.
    ::llvm::SmallVector<int64_t> getLoopCapacities();
  }];
  let hasVerifier = 1;
}

class Mask_ScalarOrVectorOf<list<Type> types>
    : AnyTypeOf<types # [VectorOfAnyRankOf<types>]>;
def Mask_Words : Mask_ScalarOrVectorOf<[I16, I32, I64]>;

def Mask_DotOp : Mask_Op<"dot", [Pure] # ElementwiseMappable.traits> {
  let summary = "Sum the products of the factors that two words hold";
  let description = [{
    What one lane of a dot-product instruction does. Each operand is an integer
    that holds `depth` factors of 8 or 16 bits, the first in its lowest bits.
    The result is the sum of the products of equally placed factors. The op
    works on scalars, as in the region of a `mask.map`, or on vectors.

    For an `i32` result the factors are extended with their sign, unless marked
    `lhs_unsigned` or `rhs_unsigned`, and the sum wraps. For an `f32` result
    they are two `bf16`. An `arith.addf` of that result, if it allows
    contraction, may add the products one by one. With `flush`, a subnormal
    factor, product or partial sum may count as zero.

    ```mlir
    // %a = 0x01FF0302 and %b = 0x0A040101 give 2 + 3 - 4 + 10 = 11.
    func.func @dot(%a: i32, %b: i32) -> i32 {
      %sum = mask.dot %a, %b by 4 : i32, i32 -> i32
      return %sum : i32
    }
    ```
  }];
  let arguments = (ins Mask_Words:$lhs, Mask_Words:$rhs,
                       ConfinedAttr<I64Attr, [IntPositive]>:$depth,
                       UnitAttr:$lhs_unsigned, UnitAttr:$rhs_unsigned,
                       UnitAttr:$flush);
  let results = (outs Mask_ScalarOrVectorOf<[I32, F32]>:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs `by` $depth (`lhs_unsigned` $lhs_unsigned^)?
    (`rhs_unsigned` $rhs_unsigned^)? (`flush` $flush^)? attr-dict `:` type($lhs)
    `,` type($rhs) `->` type($result)
  }];
  let extraClassDeclaration = [{
    /// The width of one factor of `lhs` (0) or `rhs` (1).
    unsigned getFactorBits(unsigned side);
    bool isUnsigned(unsigned side) {
      return side == 0 ? getLhsUnsigned() : getRhsUnsigned();
    }
    bool isFloat();
  }];
  let hasVerifier = 1;
}

#endif // MASK_IR_COMPUTEOPS_TD
