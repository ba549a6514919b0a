// out = max(x + bias, 0), with one bias for each column.

!tile = !mask.tile<32x1024xf32>
!row = !mask.tile<1024xf32>

func.func @bias_relu(%x: memref<?x?xf32>, %bias: memref<?xf32>,
                     %out: memref<?x?xf32>) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %m = memref.dim %x, %c0 : memref<?x?xf32>
  %n = memref.dim %x, %c1 : memref<?x?xf32>
  scf.forall (%i, %j) = (0, 0) to (%m, %n) step (32, 1024) {
    %t = mask.load %x[%i, %j] : memref<?x?xf32> -> !tile
    %row = mask.load %bias[%j] : memref<?xf32> -> !row
    %rows = mask.broadcast %row along [0] : !row -> !tile
    %r = mask.map %t, %rows : !tile (%v: f32, %b: f32) {
      %sum = arith.addf %v, %b : f32
      %kept = arith.maximumf %sum, %zero : f32
      mask.yield %kept : f32
    }
    mask.store %r, %out[%i, %j] : !tile, memref<?x?xf32>
  }
  return
}
