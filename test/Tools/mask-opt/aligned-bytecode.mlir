// Bytecode must lie in memory as aligned as its constants, here to 1,024 bytes.
// RUN: mask-opt %s --emit-bytecode -o %t.mlirbc
// RUN: cat %t.mlirbc | mask-opt | FileCheck %s
// RUN: mask-opt %t.mlirbc -o %t.mlir && FileCheck %s < %t.mlir
// RUN: mask-compile %t.mlirbc -o %t.o
// RUN: mask-run %t.mlirbc --print | FileCheck %s --check-prefix=RESULT

// CHECK: "0x000400000700000009000000"
// RESULT: [7, 9]
func.func @weights() -> tensor<2xi32> {
  %w = arith.constant dense_resource<weights> : tensor<2xi32>
  return %w : tensor<2xi32>
}

{-# dialect_resources: {builtin: {weights: "0x000400000700000009000000"}} #-}
