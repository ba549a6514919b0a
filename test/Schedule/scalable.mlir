// RUN: mask-opt %s --mask-lower-to-vector='triple=riscv64-linux-gnu features=+v vector-bits=scalable' \
// RUN:   --remarks-filter=mask 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: not mask-opt %s --mask-lower-to-llvm='triple=x86_64-linux-gnu cpu=znver3 vector-bits=scalable' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=X86
// RUN: not mask-opt %s --mask-lower-to-llvm=vector-bits=wide 2>&1 | FileCheck %s --check-prefix=WORD

// X86: error: vector-bits=scalable needs SVE or RISC-V V, which CPU 'znver3' of triple 'x86_64-unknown-linux-gnu' lacks
// WORD: 'wide' is neither a number nor 'scalable'

// CHECK: vector_bits = "scalable"
// CHECK-LABEL: @copy
// CHECK: vector.maskedstore {{.*}} vector<[4]xf32>
func.func @copy(%x: memref<?xf32>, %y: memref<?xf32>) {
  linalg.copy ins(%x : memref<?xf32>) outs(%y : memref<?xf32>)
  return
}

// REMARK-DAG: 'linalg.add' keeps the least width: 'memref.load' has no scalable form for its types
// CHECK-LABEL: @halves
// CHECK-NOT: vector<[
func.func @halves(%x: memref<?xf16>, %y: memref<?xf16>) {
  linalg.add ins(%x, %y : memref<?xf16>, memref<?xf16>) outs(%y : memref<?xf16>)
  return
}

// REMARK-DAG: 'linalg.map' keeps the least width: 'arith.mulsi_extended' has no scalable form
// CHECK-LABEL: @high_halves
// CHECK-NOT: vector<[
func.func @high_halves(%x: memref<?xi8>, %y: memref<?xi8>) {
  linalg.map ins(%x : memref<?xi8>) outs(%y : memref<?xi8>) (%a: i8, %b: i8) {
    %low, %high = arith.mulsi_extended %a, %b : i8
    linalg.yield %high : i8
  }
  return
}

// REMARK-DAG: 'linalg.transpose' keeps the least width: it transposes by shuffles
func.func @transpose(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  linalg.transpose ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>) permutation = [1, 0]
  return
}

// REMARK-DAG: 'mask.store' keeps the least width: its loop is not merged
func.func @one_tile(%t: !mask.tile<8xf32>, %y: memref<?xf32>, %i: index) {
  mask.store %t, %y[%i] : !mask.tile<8xf32>, memref<?xf32>
  return
}

// A tile program can ask for the hardware's width itself.
// CHECK-LABEL: @own_width
// CHECK: vector.maskedstore {{.*}} vector<[2]xi8>
func.func @own_width(%y: memref<?xi8>, %i: index) {
  %c2 = arith.constant 2 : index
  %scale = vector.vscale
  %width = arith.muli %scale, %c2 : index
  %t = mask.iota along 0 : !mask.tile<64xi8>
  mask.store %t, %y[%i] sizes [%width] : !mask.tile<64xi8>, memref<?xi8>
  return
}
