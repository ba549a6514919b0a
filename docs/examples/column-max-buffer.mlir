// Folds the maximum of each column of %x into %columns, and the maximum of
// those into %all. No padding value is named: a reduction skips invalid lanes.

!tile = !mask.tile<4x64xf32>
!row = !mask.tile<64xf32>

func.func @column_max_buffer(%x: memref<?x?xf32>, %columns: memref<?xf32>,
                             %all: memref<f32>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %m = memref.dim %x, %c0 : memref<?x?xf32>
  %n = memref.dim %x, %c1 : memref<?x?xf32>
  %start = memref.load %all[] : memref<f32>
  %largest = scf.for %j = %c0 to %n step %c64 iter_args(%so_far = %start) -> f32 {
    %init = mask.load %columns[%j] : memref<?xf32> -> !row
    %best = scf.for %i = %c0 to %m step %c4 iter_args(%acc = %init) -> !row {
      %t = mask.load %x[%i, %j] : memref<?x?xf32> -> !tile
      %r = mask.reduce { arith.maximumf } %t into %acc over [0] : !tile
      scf.yield %r : !row
    }
    mask.store %best, %columns[%j] : !row, memref<?xf32>
    %next = mask.reduce { arith.maximumf } %best into %so_far over [0] : !row
    scf.yield %next : f32
  }
  memref.store %largest, %all[] : memref<f32>
  return
}
