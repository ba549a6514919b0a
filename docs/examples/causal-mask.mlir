// Adds to each element of %out the sum of its row of %x up to the diagonal.
// The extra mask selects; the bounds still guard the edges.

!tile = !mask.tile<4x32xf32>
!positions = !mask.tile<4x32xi32>
!column = !mask.tile<4xf32>

func.func @causal_sum(%x: memref<?x?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %m = memref.dim %x, %c0 : memref<?x?xf32>
  %rows = mask.iota along 0 : !positions
  %columns = mask.iota along 1 : !positions
  scf.forall (%i) = (0) to (%m) step (4) {
    %init = mask.load %out[%i] : memref<?xf32> -> !column
    %end = arith.addi %i, %c4 : index
    %sum = scf.for %j = %c0 to %end step %c32 iter_args(%acc = %init) -> !column {
      %distance = arith.subi %i, %j : index
      %shift = arith.index_cast %distance : index to i32
      %causal = mask.map %rows, %columns : !positions -> !mask.tile<4x32xi1>
          (%row: i32, %column: i32) {
        %diagonal = arith.addi %row, %shift : i32
        %seen = arith.cmpi sle, %column, %diagonal : i32
        mask.yield %seen : i1
      }
      %t = mask.load %x[%i, %j] : memref<?x?xf32> -> !tile
      %r = mask.reduce { arith.addf } %t into %acc over [1] where %causal : !tile
      scf.yield %r : !column
    }
    mask.store %sum, %out[%i] : !column, memref<?xf32>
  }
  return
}
