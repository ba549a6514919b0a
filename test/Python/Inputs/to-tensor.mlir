// As torch-mlir leaves a scan: the tensor comes before its buffer is filled, and nothing frees that.
func.func @scan(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %source = bufferization.to_buffer %x : tensor<?xf32> to memref<?xf32>
  %sums = memref.alloc(%n) : memref<?xf32>
  %view = bufferization.to_tensor %sums : memref<?xf32> to tensor<?xf32>
  memref.copy %source, %sums : memref<?xf32> to memref<?xf32>
  // This must leave the buffer as it is.
  %negated = linalg.negf ins(%view : tensor<?xf32>) outs(%view : tensor<?xf32>) -> tensor<?xf32>
  scf.for %i = %c1 to %n step %c1 {
    %h = arith.subi %i, %c1 : index
    %a = memref.load %sums[%h] : memref<?xf32>
    %b = memref.load %sums[%i] : memref<?xf32>
    %c = arith.addf %a, %b : f32
    memref.store %c, %sums[%i] : memref<?xf32>
  }
  return %negated, %view : tensor<?xf32>, tensor<?xf32>
}
