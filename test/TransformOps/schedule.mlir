// Mask's transform ops after upstream's tiling and fusion.

// DEFINE: %{apply} = mask-opt %s --transform-preload-library=transform-library-paths=%S/Inputs/schedules.mlir

// Fusion leaves the whole matmul behind, for its sizes alone.
// RUN: %{apply} --transform-interpreter=entry-point=fuse_and_vectorize \
// RUN:   --resolve-ranked-shaped-type-result-dims --cse -o %t.mlir
// RUN: FileCheck %s --implicit-check-not=linalg. < %t.mlir
// RUN: mask-run %t.mlir --against=%s --arg=mxk --arg=kxn --arg=mxn

// CHECK: scf.for
// CHECK:   mask.store {{.*}} !mask.tile<4x16xf32>
// CHECK:   } {mask.strategy = "peel"}
// CHECK:   mask.map
// CHECK:     arith.mulf %[[X:.+]], %[[X]]

// RUN: %{apply} --transform-interpreter=entry-point=lower | FileCheck %s --check-prefix=LLVM
// LLVM: llvm.func @squared_product
// LLVM: vector<8xf32>

func.func @squared_product(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>)
    -> tensor<?x?xf32> {
  %product = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %square = linalg.square ins(%product : tensor<?x?xf32>) outs(%c : tensor<?x?xf32>)
      -> tensor<?x?xf32>
  return %square : tensor<?x?xf32>
}
