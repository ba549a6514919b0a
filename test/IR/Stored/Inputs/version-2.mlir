// What version 2 of the dialect adds. This file and its bytecode stand for what
// users have stored, so neither may change.

!row = !mask.tile<4xf32>
!rows = !mask.tile<2x4xf32>
!which = !mask.tile<2xi32>

func.func @moves(%t: !rows, %row: !row, %v: f32) -> (!rows, !row) {
  %part = mask.slice %t[1, 0] strides [2] dims [1] : !rows -> !mask.tile<2xf32>
  %both = mask.concat %part, %part along 0 interleaved
      : !mask.tile<2xf32>, !mask.tile<2xf32> -> !row
  %flipped = mask.flip %t along 1 : !rows
  %sums, %carry = mask.scan { arith.addf } %both into %v over [0] reverse ordered : !row
  return %flipped, %sums : !rows, !row
}

func.func @accesses(%x: memref<?x?xf32>, %row: !row, %at: !which, %i: index,
                    %m: !mask.tile<2xi1>) -> !mask.tile<2xf32> {
  %t = mask.gather %x[%at, %i] : memref<?x?xf32>[!which, index] -> !rows
  mask.scatter %t, %x[%at, %i] : !rows, memref<?x?xf32>[!which, index]
  %a = mask.atomic_store addf %t, %x[%i, %i] sizes [%i, %i] dims [0, 1] where %m mask_dims [0]
      in_bounds locked : !rows, memref<?x?xf32>
  %b = mask.atomic_scatter maximumf %a, %x[%at, %i] where %m mask_dims [0] locked
      : !rows, memref<?x?xf32>[!which, index]
  mask.print "old" %b : !rows
  mask.assert %m, "a row is off" : !mask.tile<2xi1>
  %picked = mask.gather %row[%at] : !row[!which] -> !mask.tile<2xf32>
  return %picked : !mask.tile<2xf32>
}
