// out = 2 * x, through two halves of one workspace: a step fills one half and
// drains the other. Linalg ops work on the views in place.

!buffer = !mask.buffer<512xf32>
!view = memref<?xf32, strided<[1], offset: ?>>
!tile = !mask.tile<256xf32>

func.func @ping_pong(%x: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %half = arith.constant 256 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %workspace = mask.alloc_tile : !buffer

  %first = mask.load %x[%c0] : memref<?xf32> -> !tile
  mask.store %first, %workspace[%c0] : !tile, !buffer
  scf.for %i = %c0 to %n step %half
      iter_args(%full = %c0, %free = %half) -> (index, index) {
    // Past the end of %x the load is empty, so the last step needs no test.
    %ahead = arith.addi %i, %half : index
    %next = mask.load %x[%ahead] : memref<?xf32> -> !tile
    %back = mask.tile_view %workspace[%free] sizes [%half] : !buffer -> !view
    mask.store %next, %back[%c0] : !tile, !view

    %left = arith.subi %n, %i : index
    %size = arith.minsi %left, %half : index
    %front = mask.tile_view %workspace[%full] sizes [%size] : !buffer -> !view
    %dest = mask.tile_view %out[%i] sizes [%size] : memref<?xf32> -> !view
    linalg.add ins(%front, %front : !view, !view) outs(%dest : !view)
    scf.yield %free, %full : index, index
  }
  return
}
