// RUN: mask-opt %s --mask-lower-to-nd-vector | FileCheck %s

// A default tile keeps each operand a matrix, although this op has three loops.
// CHECK-LABEL: func @batch_matvec
//   CHECK-NOT:   vector<{{[0-9]+x[0-9]+x[0-9]+}}xf32>
//       CHECK:   vector.transfer_read {{.*}} vector<{{[0-9]+x[0-9]+}}xf32>
//   CHECK-NOT:   vector<{{[0-9]+x[0-9]+x[0-9]+}}xf32>
func.func @batch_matvec(%a: memref<?x?x?xf32>, %x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  linalg.batch_matvec ins(%a, %x : memref<?x?x?xf32>, memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}
