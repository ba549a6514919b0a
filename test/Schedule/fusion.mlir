// RUN: mask-opt %s --mask-lower-to-vector='triple=x86_64-linux-gnu cpu=x86-64-v3' --remarks-filter=mask \
// RUN:   -o %t.mlir 2>&1 | grep 'remark:.*Schedule' | sort -t: -k2n | FileCheck %s --check-prefix=GROUP
// RUN: FileCheck %s < %t.mlir
// RUN: mask-run %s --entry=epilogue --arg=9x8 --arg=8x50 --arg=9x50 --gpu=emulate --costs \
// RUN:   | FileCheck %s --check-prefix=GPU --match-full-lines

// DEFINE: %{run} = mask-run %s --compare --optimize=false --sizes=0,1,9,50 --max-cases=16
// RUN: %{run} --entry=epilogue,product_is_needed --arg=mxk --arg=kxn --arg=mxn
// RUN: %{run} --entry=epilogue,product_is_needed --arg=mxk --arg=kxn --arg=mxn --gpu=emulate
// RUN: %{run} --entry=constant_weights --arg=mx16

// A depth of more than one panel must still run the epilogue once.
// RUN: mask-run %s --compare --entry=epilogue --arg=50x1100:whole --arg=1100x19:whole --arg=50x19:whole

// RUN: mask-run %s --entry=epilogue --print --arg='dense<[[1.0, 2.0], [3.0, -4.0]]> : tensor<2x2xf32>' \
// RUN:   --arg='dense<[[5.0], [6.0]]> : tensor<2x1xf32>' --arg='dense<[[1.0], [2.0]]> : tensor<2x1xf32>' \
// RUN:   | FileCheck %s --check-prefix=VALUES
// VALUES: result 0: 2x1xf32 = {{\[\[}}18], [0]]

!matrix = tensor<?x?xf32>

// The fill, the product, the residual and the ReLU are one loop nest, or one launch.
// CHECK-LABEL: func @epilogue(
//   CHECK-NOT:   call
//         GPU: launches: 1
func.func @epilogue(%a: !matrix, %b: !matrix, %residual: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %m = tensor.dim %a, %c0 : !matrix
  %n = tensor.dim %b, %c1 : !matrix
  %empty = tensor.empty(%m, %n) : !matrix
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !matrix) -> !matrix
  // GROUP: :[[@LINE+1]]:{{.*}}'linalg.matmul', with an epilogue, runs in
  %product = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %r = linalg.map ins(%product, %residual : !matrix, !matrix) outs(%empty : !matrix)
      (%x: f32, %y: f32, %unused: f32) {
    %sum = arith.addf %x, %y : f32
    %relu = arith.maximumf %sum, %zero : f32
    linalg.yield %relu : f32
  }
  return %r : !matrix
}

// The plain product is a result too, so both ops store, each in a kernel of its own.
// CHECK-LABEL: func @product_is_needed(
func.func @product_is_needed(%a: !matrix, %b: !matrix, %c: !matrix) -> (!matrix, !matrix) {
  %product = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  %square = arith.mulf %product, %product : !matrix
  return %product, %square : !matrix, !matrix
}

// A constant cannot alias what the ops write, so it does not keep them apart.
// GROUP: one of 2 ops that share their rows
func.func @constant_weights(%x: tensor<?x16xf32>) -> tensor<?x16xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %weights = arith.constant dense<[1., 2., 3., 4., 5., 6., 7., 8., 9., 8., 7., 6., 5., 4., 3., 2.]> : tensor<16xf32>
  %m = tensor.dim %x, %c0 : tensor<?x16xf32>
  %empty = tensor.empty(%m) : tensor<?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<?x16xf32>) outs(%zeros : tensor<?xf32>) dimensions = [1]
  %out = tensor.empty(%m) : tensor<?x16xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %sums, %weights : tensor<?x16xf32>, tensor<?xf32>, tensor<16xf32>) outs(%out : tensor<?x16xf32>) {
  ^bb0(%element: f32, %sum: f32, %weight: f32, %unused: f32):
    %centered = arith.subf %element, %sum : f32
    %scaled = arith.mulf %centered, %weight : f32
    linalg.yield %scaled : f32
  } -> tensor<?x16xf32>
  return %r : tensor<?x16xf32>
}
