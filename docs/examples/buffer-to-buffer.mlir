// sums[i] += the sum of (x[i, j] + y[i, j])^2 over j, as on a machine whose ops
// work from one buffer to another. Each op is linalg on views of the valid parts.

!matrix = memref<?x?xf32>
!buffer = !mask.buffer<16x200xf32>
!part = memref<?x?xf32, strided<[?, 1], offset: ?>>
!view = memref<?x?xf32, strided<[200, 1], offset: ?>>
!rows = memref<?xf32, strided<[1], offset: ?>>

func.func @buffer_to_buffer(%x: !matrix, %y: !matrix, %sums: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = arith.constant 16 : index
  %width = arith.constant 200 : index
  %m = memref.dim %x, %c0 : !matrix
  %n = memref.dim %x, %c1 : !matrix
  %first = mask.alloc_tile : !buffer
  %second = mask.alloc_tile : !buffer
  scf.for %i = %c0 to %m step %height {
    %dest = mask.tile_view %sums[%i] sizes [%height] : memref<?xf32> -> !rows
    scf.for %j = %c0 to %n step %width {
      %x_part = mask.tile_view %x[%i, %j] sizes [%height, %width] : !matrix -> !part
      %y_part = mask.tile_view %y[%i, %j] sizes [%height, %width] : !matrix -> !part
      %rows = memref.dim %x_part, %c0 : !part
      %columns = memref.dim %x_part, %c1 : !part
      %a = mask.tile_view %first[%c0, %c0] sizes [%rows, %columns] : !buffer -> !view
      %b = mask.tile_view %second[%c0, %c0] sizes [%rows, %columns] : !buffer -> !view
      linalg.add ins(%x_part, %y_part : !part, !part) outs(%a : !view)
      linalg.mul ins(%a, %a : !view, !view) outs(%b : !view)
      linalg.reduce { arith.addf } ins(%b : !view) outs(%dest : !rows) dimensions = [1]
    }
  }
  return
}
