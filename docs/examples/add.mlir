// out = x + y, staged through scratch buffers. They are allocated once, and
// only their valid shapes change from one step to the next.

!tile = !mask.tile<4096xf32>
!buffer = !mask.buffer<4096xf32>

func.func @add(%x: memref<?xf32>, %y: memref<?xf32>, %out: memref<?xf32>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %step = arith.constant 4096 : index
  %n = memref.dim %out, %c0 : memref<?xf32>
  %lhs = mask.alloc_tile : !buffer
  %rhs = mask.alloc_tile : !buffer
  scf.for %i = %c0 to %n step %step {
    // A load ends where its source does, and each buffer takes that extent.
    %x_part = mask.load %x[%i] : memref<?xf32> -> !tile
    %x_size = mask.valid_dim %x_part, 0 : !tile
    mask.set_valid_shape %lhs to [%x_size] : !buffer
    mask.store %x_part, %lhs[%c0] : !tile, !buffer

    %y_part = mask.load %y[%i] : memref<?xf32> -> !tile
    %y_size = mask.valid_dim %y_part, 0 : !tile
    mask.set_valid_shape %rhs to [%y_size] : !buffer
    mask.store %y_part, %rhs[%c0] : !tile, !buffer

    %a = mask.load %lhs[%c0] : !buffer -> !tile
    %b = mask.load %rhs[%c0] : !buffer -> !tile
    %sum = mask.map { arith.addf } %a, %b : !tile
    mask.store %sum, %out[%i] : !tile, memref<?xf32>
  }
  return
}
