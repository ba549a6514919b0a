// Pieces of the second product are skipped, but a NaN or an infinity under the mask still shows.

// RUN: mask-opt %s --mask-lower-to-vector --mlir-print-ir-after=mask-block-rows -o /dev/null 2>&1 | FileCheck %s
// DEFINE: %{run} = mask-run %s --compare --optimize=false --arg=mx4 --arg=4xn --sizes=m=1,200 --sizes=n=0,1,128,300
// RUN: %{run} --arg=nx9 --arg=p --sizes=p=0,150,300
// RUN: %{run} --arg=nx9:special --arg=0

// CHECK: scf.parallel
// CHECK:   math.exp
// CHECK:   scf.for {{.*}} step %c128
// CHECK:     %[[MATTERS:.+]] = scf.if
// CHECK:     scf.if %[[MATTERS]]
// CHECK:       arith.mulf

!m = tensor<?x?xf32>
#all = affine_map<(i, j) -> (i, j)>

// Row i sees the 40 keys up to i + shift, so zeros lie before and after them.
func.func @attention(%q: tensor<?x4xf32>, %k: tensor<4x?xf32>, %v: tensor<?x9xf32>, %shift: index) -> tensor<?x9xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %zero = arith.constant 0.0 : f32
  %low = arith.constant -1.0e4 : f32
  %m = tensor.dim %q, %c0 : tensor<?x4xf32>
  %n = tensor.dim %k, %c1 : tensor<4x?xf32>
  %empty = tensor.empty(%m, %n) : !m
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !m) -> !m
  %scores = linalg.matmul ins(%q, %k : tensor<?x4xf32>, tensor<4x?xf32>) outs(%zeros : !m) -> !m
  %masked = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%scores : !m) outs(%empty : !m) {
  ^bb0(%score: f32, %old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %last = arith.addi %i, %shift : index
    %back = arith.subi %last, %j : index
    %sees = arith.cmpi ult, %back, %c40 : index
    %kept = arith.select %sees, %score, %low : f32
    linalg.yield %kept : f32
  } -> !m
  %weights = linalg.softmax dimension(1) ins(%masked : !m) outs(%empty : !m) -> !m
  %room = tensor.empty(%m) : tensor<?x9xf32>
  %start = linalg.fill ins(%zero : f32) outs(%room : tensor<?x9xf32>) -> tensor<?x9xf32>
  %result = linalg.matmul ins(%weights, %v : !m, tensor<?x9xf32>) outs(%start : tensor<?x9xf32>) -> tensor<?x9xf32>
  return %result : tensor<?x9xf32>
}
