// Each kind of argument and result that check.py must pass.

!strided = memref<?x?xf32, strided<[?, ?], offset: ?>>

func.func @arrays(%x: !strided, %sums: memref<?xf32>, %alias: memref<?xf32>, %flag: i8)
    -> (i8, memref<?xf32>, index) {
  %c0 = arith.constant 0 : index
  linalg.reduce { arith.addf } ins(%x : !strided) outs(%sums : memref<?xf32>) dimensions = [1]
  %n = memref.dim %alias, %c0 : memref<?xf32>
  %copy = memref.alloc(%n) : memref<?xf32>
  linalg.copy ins(%alias : memref<?xf32>) outs(%copy : memref<?xf32>)
  return %flag, %copy, %n : i8, memref<?xf32>, index
}

func.func @scalar(%wide: f64, %narrow: f16) -> f16 {
  return %narrow : f16
}
