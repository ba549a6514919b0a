// Adds to each element of %out the sum of the first %lengths[i] elements of its
// row of %x. A length may be negative or too large: sizes clamp.

!row = !mask.tile<64xf32>

func.func @ragged_sum(%x: memref<?x?xf32>, %lengths: memref<?xi32>,
                      %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %m = memref.dim %x, %c0 : memref<?x?xf32>
  scf.for %i = %c0 to %m step %c1 {
    %given = memref.load %lengths[%i] : memref<?xi32>
    %length = arith.index_cast %given : i32 to index
    %init = memref.load %out[%i] : memref<?xf32>
    %sum = scf.for %j = %c0 to %length step %c64 iter_args(%acc = %init) -> f32 {
      %left = arith.subi %length, %j : index
      %t = mask.load %x[%i, %j] sizes [%left] : memref<?x?xf32> -> !row
      %r = mask.reduce { arith.addf } %t into %acc over [0] : !row
      scf.yield %r : f32
    }
    memref.store %sum, %out[%i] : memref<?xf32>
  }
  return
}
