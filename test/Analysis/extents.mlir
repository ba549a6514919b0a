// RUN: mask-opt %s --mask-print-extents -o /dev/null 2>&1 | FileCheck %s

// CHECK-LABEL: extents of @straight_line
func.func @straight_line(%x: memref<?x?xf32>, %a: index, %b: index, %fill: f32) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  // CHECK: %0: [3, min(16, %arg1) in 0..16]
  %t = mask.load %x[%c0, %c0] sizes [%c3, %a] in_bounds : memref<?x?xf32> -> !mask.tile<4x16xf32>
  // CHECK-NEXT: %1: [min(3, %arg2) in 0..3, min(16, %arg1) in 0..16]
  %cut = mask.narrow %t to [%b, %a] : !mask.tile<4x16xf32>
  // CHECK-NEXT: %2: [min(3, %arg2) in 0..3, full]
  %wide = mask.pad %cut with %fill dims [1] : !mask.tile<4x16xf32>
  // CHECK-NEXT: %3: [full, min(3, %arg2) in 0..3]
  %turned = mask.transpose %wide by [1, 0] : !mask.tile<4x16xf32> -> !mask.tile<16x4xf32>
  // The memory may cut a load that makes no promise.
  // CHECK-NEXT: %4: [min(16, %4[0]) in 0..16]
  %any = mask.load %x[%c0, %c0] : memref<?x?xf32> -> !mask.tile<16xf32>
  return
}

// CHECK-LABEL: extents of @loop_carries
func.func @loop_carries(%x: memref<?xf32>, %a: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  // CHECK: %0: [min(8, %arg1) in 0..8]
  %first = mask.load %x[%c0] sizes [%a] in_bounds : memref<?xf32> -> !mask.tile<8xf32>
  // CHECK-NEXT: %1#0: [min(8, %arg1) in 0..8]
  // CHECK-NEXT: %1#1: [min(8, %1#1[0]) in 0..8]
  %r:2 = scf.for %i = %c0 to %n step %c8 iter_args(%same = %first, %shrinks = %first)
      -> (!mask.tile<8xf32>, !mask.tile<8xf32>) {
    %left = arith.subi %n, %i : index
    // Inside the loop something is left.
    // CHECK: [min(8, %2) in 1..8]
    %t = mask.load %x[%i] sizes [%left] in_bounds : memref<?xf32> -> !mask.tile<8xf32>
    %u = mask.map { arith.addf } %same, %first : !mask.tile<8xf32>
    %v = mask.map { arith.addf } %shrinks, %t : !mask.tile<8xf32>
    scf.yield %u, %v : !mask.tile<8xf32>, !mask.tile<8xf32>
  }
  return
}

// CHECK-LABEL: extents of @arms_that_differ
func.func @arms_that_differ(%t: !mask.tile<8xf32>, %which: i1) {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %two = mask.narrow %t to [%c2] : !mask.tile<8xf32>
  %five = mask.narrow %t to [%c5] : !mask.tile<8xf32>
  // CHECK: %2: [min(5, %2[0]) in 0..5]
  %either = arith.select %which, %two, %five : !mask.tile<8xf32>
  return
}
