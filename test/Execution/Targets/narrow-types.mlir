// 8-bit floats round after each op, and an `i4` takes a byte. The values follow from the formats.

// DEFINE: %{run} = mask-run %s --print --compare --rtol=0 --atol=0
// RUN: %{run} --entry=arithmetic --arg='dense<[1.125, 3.0, 448.0, -0.5]> : tensor<4xf8E4M3FN>' --arg=1.75 \
// RUN:   | FileCheck %s --check-prefix=ARITH
// RUN: mask-run %s --entry=arithmetic --arg=n:bits --arg=1.75 --compare --rtol=0 --atol=0 --sizes=1,33,300 --gpu=emulate
// RUN: %{run} --entry=sum --arg='dense<1.0> : tensor<40xf8E5M2>' | FileCheck %s --check-prefix=SUM
// RUN: %{run} --entry=table --arg='dense<[2, 0, 1]> : tensor<3xi32>' | FileCheck %s --check-prefix=TABLE
// RUN: %{run} --entry=nibbles --arg='dense<[-8, 7, -1, 3, 0]> : tensor<5xi4>' | FileCheck %s --check-prefix=I4
// RUN: mask-run %s --entry=nibbles --arg=n:bits --compare --strategy=all --sizes=0,1,31,33,100
// RUN: mask-opt %s --mask-lower-to-llvm='triple=x86_64-linux-gnu cpu=x86-64-v3' | FileCheck %s --check-prefix=VECTORS
// RUN: %{run} --entry=wide_sum --arg='dense<[300.0]> : tensor<1xf16>' | FileCheck %s --check-prefix=WIDE
// RUN: mask-run %s --entry=half_product --arg=mxk --arg=kxn --arg=mxn --data=whole --compare --rtol=0 --atol=0 \
// RUN:   --sizes=0,1,9,70 --max-cases=16

// 1.125 * 1.75 rounds to 2, 3 * 1.75 to 5, and 448 * 1.75 overflows to a NaN.
// ARITH: result 0: 4xf8E4M3FN = [0.875, 2, nan, -0.375]
func.func @arithmetic(%x: tensor<?xf8E4M3FN>, %factor: f8E4M3FN) -> tensor<?xf8E4M3FN> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf8E4M3FN>
  %factors = tensor.splat %factor[%n] : tensor<?xf8E4M3FN>
  %product = arith.mulf %x, %factors : tensor<?xf8E4M3FN>
  %rest = arith.subf %product, %x : tensor<?xf8E4M3FN>
  return %rest : tensor<?xf8E4M3FN>
}

// Rounded at each step, the sum would stop at 8.
// SUM: result 0: f8E5M2 = 40
func.func @sum(%x: tensor<?xf8E5M2>) -> tensor<f8E5M2> {
  %zero = arith.constant dense<0.0> : tensor<f8E5M2>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<?xf8E5M2>) outs(%zero : tensor<f8E5M2>) dimensions = [0]
  return %sum : tensor<f8E5M2>
}

// TABLE: result 0: 3xf32 = [240, 0.5, -3]
func.func @table(%at: tensor<?xi32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %table = arith.constant dense<[0.5, -3.0, 240.0]> : tensor<3xf8E4M3FNUZ>
  %n = tensor.dim %at, %c0 : tensor<?xi32>
  %empty = tensor.empty(%n) : tensor<?xf32>
  %y = linalg.map ins(%at : tensor<?xi32>) outs(%empty : tensor<?xf32>) (%k: i32, %old: f32) {
    %i = arith.index_cast %k : i32 to index
    %entry = tensor.extract %table[%i] : tensor<3xf8E4M3FNUZ>
    %wide = arith.extf %entry : f8E4M3FNUZ to f32
    linalg.yield %wide : f32
  }
  return %y : tensor<?xf32>
}

// I4: result 0: 5xi4 = [0, -2, -2, 6, 0]
// I4: result 1: 5xf32 = [-8, 7, -1, 3, 0]
// VECTORS-LABEL: @nibbles
// VECTORS: llvm.load {{.*}} -> vector<32xi8>
func.func @nibbles(%x: tensor<?xi4>) -> (tensor<?xi4>, tensor<?xf32>) {
  %twice = arith.addi %x, %x : tensor<?xi4>
  %real = arith.sitofp %x : tensor<?xi4> to tensor<?xf32>
  return %twice, %real : tensor<?xi4>, tensor<?xf32>
}

// The product fuses with the sum, so it does not overflow.
// WIDE: result 0: f32 = 90000
func.func @wide_sum(%x: tensor<?xf16>) -> tensor<f32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce ins(%x : tensor<?xf16>) outs(%zero : tensor<f32>) dimensions = [0] (%a: f16, %old: f32) {
    %square = arith.mulf %a, %a : f16
    %wide = arith.extf %square : f16 to f32
    %next = arith.addf %old, %wide : f32
    linalg.yield %next : f32
  }
  return %sum : tensor<f32>
}

func.func @half_product(%a: memref<?x?xf16>, %b: memref<?x?xf8E4M3FN>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : memref<?x?xf16>, memref<?x?xf8E4M3FN>) outs(%c : memref<?x?xf32>)
  return
}
