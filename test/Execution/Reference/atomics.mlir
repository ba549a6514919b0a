// DEFINE: %{run} = mask-run %s --compare --print

!tile = !mask.tile<4xi32>

// The store starts at 1 and ends with %y. Its mask leaves out the 8.
// RUN: %{run} --entry=store --arg='dense<[7, 8, 9, 6]> : tensor<4xi32>' \
// RUN:   --arg='dense<[1, 2, 3, 4]> : tensor<4xi32>' --arg='dense<99> : tensor<4xi32>' | FileCheck %s --check-prefix=STORE
// RUN: %{run} --entry=store --arg='dense<[7, 8, 9, 6]> : tensor<4xi32>' \
// RUN:   --arg='dense<[1, 2, 3, 4]> : tensor<4xi32>' --arg='dense<99> : tensor<4xi32>' --gpu=emulate | FileCheck %s --check-prefix=STORE
// RUN: %{run} --entry=store --arg='dense<[7, 8, 9, 6]> : tensor<4xi32>' \
// RUN:   --arg='dense<[1, 2, 3, 4]> : tensor<4xi32>' --arg='dense<99> : tensor<4xi32>' --nd-vector | FileCheck %s --check-prefix=STORE
// STORE{LITERAL}: 4xi32 = [1, 9, 3, 13]
// STORE{LITERAL}: 4xi32 = [2, 0, 4, 99]
func.func @store(%x: memref<?xi32>, %y: memref<?xi32>, %olds: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %eight = arith.constant 8 : i32
  %t = mask.load %x[%c0] : memref<?xi32> -> !tile
  %m = mask.map %t : !tile -> !mask.tile<4xi1> (%v: i32) {
    %other = arith.cmpi ne, %v, %eight : i32
    mask.yield %other : i1
  }
  %old = mask.atomic_store addi %t, %y[%c1] where %m : !tile, memref<?xi32>
  mask.store %old, %olds[%c0] : !tile, memref<4xi32>
  return
}

// Each row of %y meets 12 and then -6, at one index.
// RUN: %{run} --entry=kinds --arg='dense<[12, -6]> : tensor<2xi32>' \
// RUN:   --arg='dense<5> : tensor<8x1xi32>' | FileCheck %s --check-prefix=KINDS
// RUN: %{run} --entry=kinds --arg='dense<[12, -6]> : tensor<2xi32>' \
// RUN:   --arg='dense<5> : tensor<8x1xi32>' --gpu=emulate | FileCheck %s --check-prefix=KINDS
// RUN: %{run} --entry=kinds --arg='dense<[12, -6]> : tensor<2xi32>' \
// RUN:   --arg='dense<5> : tensor<8x1xi32>' --nd-vector | FileCheck %s --check-prefix=KINDS
// KINDS{LITERAL}: 8x1xi32 = [[11], [12], [-6], [-6], [5], [0], [-1], [-13]]
func.func @kinds(%x: memref<?xi32>, %y: memref<8x1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0 : i32
  %t = mask.load %x[%c0] : memref<?xi32> -> !tile
  %at = mask.broadcast %zero : i32 -> !tile
  %0 = mask.atomic_scatter addi %t, %y[%c0, %at] : !tile, memref<8x1xi32>[index, !tile]
  %1 = mask.atomic_scatter maxs %t, %y[%c1, %at] : !tile, memref<8x1xi32>[index, !tile]
  %2 = mask.atomic_scatter maxu %t, %y[%c2, %at] : !tile, memref<8x1xi32>[index, !tile]
  %3 = mask.atomic_scatter mins %t, %y[%c3, %at] : !tile, memref<8x1xi32>[index, !tile]
  %4 = mask.atomic_scatter minu %t, %y[%c4, %at] : !tile, memref<8x1xi32>[index, !tile]
  %5 = mask.atomic_scatter andi %t, %y[%c5, %at] : !tile, memref<8x1xi32>[index, !tile]
  %6 = mask.atomic_scatter ori %t, %y[%c6, %at] : !tile, memref<8x1xi32>[index, !tile]
  %7 = mask.atomic_scatter xori %t, %y[%c7, %at] : !tile, memref<8x1xi32>[index, !tile]
  return
}

// Each trip draws tickets from one counter. No ticket is drawn twice, so each
// place is marked.
// RUN: %{run} --entry=tickets --arg='dense<0> : tensor<1xi32>' --arg='dense<0> : tensor<12xi32>' \
// RUN:   | FileCheck %s --check-prefix=TICKETS
// RUN: %{run} --entry=tickets --arg='dense<0> : tensor<1xi32>' --arg='dense<0> : tensor<12xi32>' --gpu=emulate \
// RUN:   | FileCheck %s --check-prefix=TICKETS
// RUN: %{run} --entry=tickets --arg='dense<0> : tensor<1xi32>' --arg='dense<0> : tensor<12xi32>' --options=threads=2 \
// RUN:   | FileCheck %s --check-prefix=TICKETS
// TICKETS{LITERAL}: 1xi32 = [12]
// TICKETS{LITERAL}: 12xi32 = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
func.func @tickets(%counter: memref<1xi32>, %marks: memref<12xi32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.forall (%i) in (3) {
    %zeros = mask.broadcast %zero : i32 -> !tile
    %ones = mask.broadcast %one : i32 -> !tile
    %drawn = mask.atomic_scatter addi %ones, %counter[%zeros] : !tile, memref<1xi32>[!tile]
    %old = mask.atomic_scatter assign %ones, %marks[%drawn] : !tile, memref<12xi32>[!tile]
  }
  return
}
