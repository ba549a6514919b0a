// RUN: mask-opt %s --mask-expose-edges --cse --canonicalize | FileCheck %s
// RUN: mask-opt %s --mask-expose-edges=strategy=mask | not grep scf.if
// RUN: mask-run %s --entry=grid,numbered,shuffled --arg=m --arg=n --compare --strategy=all

!tile = !mask.tile<16xf32>

// Each array's end is a bound of the loop, so the strategies need no help.
// CHECK-LABEL: @grid
// CHECK-NOT: scf.if
// CHECK: scf.for
// CHECK-NOT: scf.if
// CHECK: } {mask.independent}
func.func @grid(%x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %y, %c0 : memref<?xf32>
  scf.forall (%i) = (0) to (%n) step (16) {
    %t = mask.load %x[%i] : memref<?xf32> -> !tile
    mask.store %t, %y[%i] : !tile, memref<?xf32>
  }
  return
}

// CHECK-LABEL: @numbered
// CHECK: scf.for %[[I:.*]] = %c0 to %{{.*}} step %c16
// CHECK-NOT: scf.if
// CHECK: mask.load %{{.*}}[%[[I]]]
func.func @numbered(%x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %n = memref.dim %y, %c0 : memref<?xf32>
  %programs = arith.ceildivsi %n, %c16 : index
  scf.forall (%program) in (%programs) {
    %i = arith.muli %program, %c16 : index
    %t = mask.load %x[%i] : memref<?xf32> -> !tile
    mask.store %t, %y[%i] : !tile, memref<?xf32>
  }
  return
}

// CHECK-LABEL: @shuffled
// CHECK: scf.if
// CHECK-NEXT: mask.load %{{.*}}[%{{[0-9]+}}] in_bounds
// CHECK-NEXT: mask.store %{{.*}}[%{{[0-9]+}}] in_bounds
// CHECK-NEXT: } else {
func.func @shuffled(%x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %n = memref.dim %y, %c0 : memref<?xf32>
  %programs = arith.ceildivsi %n, %c16 : index
  scf.forall (%program) in (%programs) {
    %other = arith.xori %program, %c1 : index
    %i = arith.muli %other, %c16 : index
    %t = mask.load %x[%i] : memref<?xf32> -> !tile
    mask.store %t, %y[%i] : !tile, memref<?xf32>
  }
  return
}
