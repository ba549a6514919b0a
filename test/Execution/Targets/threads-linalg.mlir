// The loops that Mask makes are shared too, each thread with its own scratch.

// DEFINE: %{run} = mask-run %s --compare --options=threads=3
// RUN: %{run} --entry=matmul --data=whole --arg=201x203 --arg=203x301 --arg=201x301
// RUN: %{run} --entry=softmax --arg=mx1001 --arg=mx1001 --sizes=3,403
// RUN: mask-opt %s --mask-lower-to-vector=threads=3 | FileCheck %s

// CHECK-LABEL: func @matmul
//       CHECK:   omp.parallel
func.func @matmul(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}

// CHECK-LABEL: func @softmax
//       CHECK:   omp.parallel
func.func @softmax(%x: tensor<?x?xf32>, %out: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<?x?xf32>) outs(%out : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
