// The squared length of each row of a matrix of any size.
func.func @row_norms(%x: memref<?x?xf32>, %norms: memref<?xf32>)
    attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%norms : memref<?xf32>)
  linalg.reduce ins(%x : memref<?x?xf32>) outs(%norms : memref<?xf32>) dimensions = [1]
    (%element: f32, %sum: f32) {
      %square = arith.mulf %element, %element : f32
      %next = arith.addf %square, %sum : f32
      linalg.yield %next : f32
    }
  return
}
