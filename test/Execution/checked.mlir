// --generate-runtime-verification reports an active lane that is out of range,
// and no other.

// DEFINE: %{pass} = mask-run %s --checked --arg=5
// DEFINE: %{fail} = not mask-run %s --checked --arg=5
// DEFINE: %{wild} = --arg='dense<[4, -1, 4294967296]> : tensor<3xi64>'

// RUN: %{pass} --entry=gather,scatter %{wild} --arg='dense<[true, false]> : tensor<2xi1>'
// RUN: %{fail} --entry=gather %{wild} --arg='dense<[false, true]> : tensor<2xi1>' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=GATHER
func.func @gather(%x: memref<?xf32>, %places: memref<?xi64>, %bits: memref<?xi1>) {
  %c0 = arith.constant 0 : index
  %j = mask.load %places[%c0] : memref<?xi64> -> !mask.tile<4xi64>
  %m = mask.load %bits[%c0] : memref<?xi1> -> !mask.tile<4xi1>
  // GATHER: the index of an active lane is out of range
  // GATHER: checked.mlir":[[@LINE+1]]:
  %t = mask.gather %x[%j] where %m : memref<?xf32>[!mask.tile<4xi64>] -> !mask.tile<4xf32>
  mask.store %t, %x[%c0] : !mask.tile<4xf32>, memref<?xf32>
  return
}

// RUN: %{fail} --entry=scatter %{wild} --arg='dense<[true, false, true]> : tensor<3xi1>' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SCATTER
func.func @scatter(%x: memref<?xf32>, %places: memref<?xi64>, %bits: memref<?xi1>) {
  %c0 = arith.constant 0 : index
  %j = mask.load %places[%c0] : memref<?xi64> -> !mask.tile<4xi64>
  %m = mask.load %bits[%c0] : memref<?xi1> -> !mask.tile<4xi1>
  %t = mask.load %x[%c0] : memref<?xf32> -> !mask.tile<4xf32>
  // SCATTER: the index of an active lane is out of range
  // SCATTER: checked.mlir":[[@LINE+1]]:
  mask.scatter %t, %x[%j] where %m : !mask.tile<4xf32>, memref<?xf32>[!mask.tile<4xi64>]
  return
}

// RUN: %{pass} --entry=promise --arg=2 --arg=3
// RUN: %{pass} --entry=promise --arg=9223372036854775807 --arg=0
// RUN: %{fail} --entry=promise --arg=2 --arg=4 2>&1 | FileCheck %s --check-prefix=PROMISE
// RUN: %{fail} --entry=promise --arg=-1 --arg=1 2>&1 | FileCheck %s --check-prefix=PROMISE
func.func @promise(%x: memref<?xf32>, %i: index, %n: index) {
  %c0 = arith.constant 0 : index
  // PROMISE: an active lane of an in_bounds access is out of range
  // PROMISE: checked.mlir":[[@LINE+1]]:
  %t = mask.load %x[%i] sizes [%n] in_bounds : memref<?xf32> -> !mask.tile<8xf32>
  // Only the valid lanes of the value count.
  mask.store %t, %x[%c0] in_bounds : !mask.tile<8xf32>, memref<?xf32>
  return
}

// The bounds of a buffer are its valid shape.
// RUN: %{pass} --entry=element --arg=1
// RUN: %{fail} --entry=element --arg=2 2>&1 | FileCheck %s --check-prefix=ELEMENT
// ELEMENT: an active lane of an in_bounds access is out of range
func.func @element(%x: memref<?xf32>, %i: index) {
  %c2 = arith.constant 2 : index
  %b = mask.alloc_tile sizes [%c2] : !mask.buffer<4xf32>
  %t = mask.load %x[%i] : memref<?xf32> -> !mask.tile<f32>
  mask.store %t, %b[%i] in_bounds : !mask.tile<f32>, !mask.buffer<4xf32>
  return
}
