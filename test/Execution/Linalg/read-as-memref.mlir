// A temporary that is still read through a memref is not reused.
// RUN: mask-run %s --arg='dense<[4.0, 9.0]> : tensor<2xf32>' --print | FileCheck %s
// CHECK: result 0: {{.*}}[-2, -3]
// CHECK: result 1: {{.*}}= 3

func.func @f(%x: tensor<?xf32>) -> (tensor<?xf32>, f32) {
  %c0 = arith.constant 0 : index
  %roots = math.sqrt %x : tensor<?xf32>
  %last = tensor.extract_slice %roots[1] [1] [1] : tensor<?xf32> to tensor<1xf32>
  %memory = bufferization.to_buffer %last read_only : tensor<1xf32> to memref<1xf32, strided<[?], offset: ?>>
  %negated = arith.negf %roots : tensor<?xf32>
  %root = memref.load %memory[%c0] : memref<1xf32, strided<[?], offset: ?>>
  return %negated, %root : tensor<?xf32>, f32
}
