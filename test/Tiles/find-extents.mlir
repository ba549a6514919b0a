// RUN: mask-opt %s --mask-find-extents --cse --canonicalize | FileCheck %s
// RUN: mask-opt %s --mask-find-extents --remarks-filter=mask -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark:

// RUN: mask-run %s --entry=pointers,advanced --arg=n --arg=n --compare
// RUN: mask-run %s --entry=masked_sum --arg=n --arg= --data=whole --sizes=0,1,7,8 --compare
// RUN: mask-run %s --entry=guarded --arg=mxn --arg=m --arg=k-3 --data=whole --compare

!tile = !mask.tile<8xf32>
!offsets = !mask.tile<8xi32>
!flags = !mask.tile<8xi1>

// The test for wrapping comes before the loop, and the edge is `n - i`.
// CHECK-LABEL: @pointers
// CHECK: scf.if
// CHECK-NEXT: scf.for %[[I:.*]] = %{{.*}} to %[[N:.*]] step
// CHECK-NEXT: arith.subi %[[N]], %[[I]]
// CHECK-NOT: where
// CHECK: %[[T:.*]] = mask.load %{{.*}}[%[[I]]] sizes {{.*}} in_bounds
// CHECK-NEXT: mask.store %[[T]], %{{.*}}[%[[I]]] sizes {{.*}} in_bounds
// CHECK: } else {
// CHECK: mask.gather
func.func @pointers(%x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %n32 = arith.index_cast %n : index to i32
  scf.for %i = %c0 to %n step %c8 {
    %i32 = arith.index_cast %i : index to i32
    %lanes = mask.iota along 0 : !offsets
    %at, %inside = mask.map %lanes : !offsets -> (!offsets, !flags) (%lane: i32) {
      %offset = arith.addi %lane, %i32 : i32
      %below = arith.cmpi slt, %offset, %n32 : i32
      mask.yield %offset, %below : i32, i1
    }
    %t = mask.gather %x[%at] where %inside : memref<?xf32>[!offsets] -> !tile
    mask.scatter %t, %y[%at] where %inside : !tile, memref<?xf32>[!offsets]
  }
  return
}

// CHECK-LABEL: @advanced
// CHECK-NOT: iter_args
// CHECK: mask.load
// CHECK: mask.store
func.func @advanced(%x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %eight = arith.constant 8 : i32
  %n = memref.dim %x, %c0 : memref<?xf32>
  %n32 = arith.index_cast %n : index to i32
  %lanes = mask.iota along 0 : !offsets
  scf.for %i = %zero to %n32 step %eight iter_args(%at = %lanes) -> (!offsets) : i32 {
    %left = arith.subi %n32, %i : i32
    %inside = mask.map %lanes : !offsets -> !flags (%lane: i32) {
      %below = arith.cmpi slt, %lane, %left : i32
      mask.yield %below : i1
    }
    %t = mask.gather %x[%at] where %inside : memref<?xf32>[!offsets] -> !tile
    mask.scatter %t, %y[%at] where %inside : !tile, memref<?xf32>[!offsets]
    %next = mask.map %at : !offsets (%offset: i32) {
      %moved = arith.addi %offset, %eight : i32
      mask.yield %moved : i32
    }
    scf.yield %next : !offsets
  }
  return
}

// Each lane past the mask adds 1 + 1, although no op sees it.
// CHECK-LABEL: @masked_sum
// CHECK-NOT: mask.pad
// CHECK: mask.reduce
// CHECK: arith.mulf
func.func @masked_sum(%x: memref<?xf32>, %out: memref<f32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %n = memref.dim %x, %c0 : memref<?xf32>
  %at = mask.iota along 0 : !mask.tile<8xindex>
  %inside = mask.map %at : !mask.tile<8xindex> -> !flags (%lane: index) {
    %below = arith.cmpi slt, %lane, %n : index
    mask.yield %below : i1
  }
  %t = mask.gather %x[%at] where %inside else %one : memref<?xf32>[!mask.tile<8xindex>] -> !tile
  %twice = mask.map { arith.addf } %t, %t : !tile
  %sum = mask.reduce { arith.addf } %twice into %one over [0] : !tile
  memref.store %sum, %out[] : memref<f32>
  return
}

// The offsets 124 to 131 wrap in 8 bits, so four of them are below zero.
// RUN: mask-run %s --entry=wraps --arg=124 --arg='dense<0> : tensor<8xi8>' --compare --print \
// RUN:   | FileCheck %s --check-prefix=WRAPS
// WRAPS{LITERAL}: 8xi8 = [124, 125, 0, 0, -128, -127, -126, -125]
func.func @wraps(%start: i8, %out: memref<8xi8>) {
  %c0 = arith.constant 0 : index
  %end = arith.constant 126 : i8
  %lanes = mask.iota along 0 : !mask.tile<8xi8>
  %at, %inside = mask.map %lanes : !mask.tile<8xi8> -> (!mask.tile<8xi8>, !flags) (%lane: i8) {
    %offset = arith.addi %lane, %start : i8
    %below = arith.cmpi slt, %offset, %end : i8
    mask.yield %offset, %below : i8, i1
  }
  mask.store %at, %out[%c0] where %inside : !mask.tile<8xi8>, memref<8xi8>
  return
}

// CHECK-LABEL: @guarded
// CHECK: %[[PART:.*]] = memref.subview
// CHECK: linalg.generic
// CHECK-SAME: ins(%[[PART]]
// CHECK-NOT: arith.select
func.func @guarded(%x: memref<?x?xf32>, %out: memref<?xf32>, %n: index) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                  iterator_types = ["parallel", "reduction"]}
      ins(%x : memref<?x?xf32>) outs(%out : memref<?xf32>) {
  ^bb0(%v: f32, %sum: f32):
    %j = linalg.index 1 : index
    %inside = arith.cmpi slt, %j, %n : index
    %more = arith.addf %v, %sum : f32
    %next = arith.select %inside, %more, %sum : f32
    linalg.yield %next : f32
  }
  return
}

// CHECK-LABEL: @table
// REMARK: :[[#@LINE+2]]:{{.*}} remark: {{.*}}mask.gather moves each element by itself
func.func @table(%x: memref<?xf32>, %at: !offsets) -> !tile {
  %t = mask.gather %x[%at] : memref<?xf32>[!offsets] -> !tile
  return %t : !tile
}

// The mask's bound is past the capacity, so nothing uses it.
// RUN: mask-run %s --entry=idle_bound --arg=37 --arg=3 --data=whole --compare
func.func @idle_bound(%x: memref<37xf32>, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c37 = arith.constant 37 : index
  %at = mask.iota along 0 : !mask.tile<8xindex>
  %inside = mask.map %at : !mask.tile<8xindex> -> !flags (%lane: index) {
    %twice = arith.addi %c37, %c37 : index
    %below = arith.cmpi slt, %lane, %twice : index
    mask.yield %below : i1
  }
  %start = mask.load %x[%c1] : memref<37xf32> -> !tile
  %sums = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> !tile {
    %t = mask.gather %x[%at] where %inside : memref<37xf32>[!mask.tile<8xindex>] -> !tile
    %next = mask.map { arith.addf } %sum, %t : !tile
    scf.yield %next : !tile
  }
  %empty = tensor.empty() : tensor<8xf32>
  %result = mask.store %sums, %empty[%c0] : !tile, tensor<8xf32>
  return %result : tensor<8xf32>
}
