// A result holds 99 where its tile is not valid.

// DEFINE: %{run} = mask-run %s --compare --print --arg='dense<[[1, 2, 3]]> : tensor<1x3xi32>'

!tile = !mask.tile<2x4xi32>
!half = !mask.tile<2x2xi32>
!shown = tensor<2x4xi32>

func.func private @show(%t: !tile) -> !shown {
  %c0 = arith.constant 0 : index
  %idle = arith.constant dense<99> : !shown
  %shown = mask.store %t, %idle[%c0, %c0] : !tile, !shown
  return %shown : !shown
}

// RUN: %{run} --entry=split_and_join | FileCheck %s --check-prefix=JOIN
// RUN: %{run} --entry=split_and_join --gpu=emulate | FileCheck %s --check-prefix=JOIN
// RUN: %{run} --entry=split_and_join --nd-vector | FileCheck %s --check-prefix=JOIN
// JOIN{LITERAL}: result 0: 2x4xi32 = [[3, 1, 2, 99], [99, 99, 99, 99]]
// JOIN{LITERAL}: result 1: 2x4xi32 = [[2, 1, 99, 99], [99, 99, 99, 99]]
// JOIN{LITERAL}: result 2: 2x4xi32 = [[1, 2, 3, 99], [99, 99, 99, 99]]
// JOIN{LITERAL}: result 3: 2x4xi32 = [[2, 2, 2, 2], [99, 99, 99, 99]]
// JOIN{LITERAL}: result 4: 2x4xi32 = [[1, 2, 3, 99], [1, 2, 3, 99]]
func.func @split_and_join(%x: memref<?x?xi32>) -> (!shown, !shown, !shown, !shown, !shown) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0, %c0] : memref<?x?xi32> -> !tile
  %front = mask.slice %t[0, 0] : !tile -> !half
  %back = mask.slice %t[0, 2] : !tile -> !half
  %even = mask.slice %t[0, 0] strides [1, 2] : !tile -> !half
  %odd = mask.slice %t[0, 1] strides [1, 2] : !tile -> !half
  %turned = mask.concat %back, %front along 1 : !half, !half -> !tile
  %swapped = mask.concat %odd, %even along 1 interleaved : !half, !half -> !tile
  %same = mask.concat %even, %odd along 1 interleaved : !half, !half -> !tile
  %column = mask.slice %t[0, 1] strides [1, 0] : !tile -> !tile
  %row = mask.slice %t[0, 0] strides [0, 1] : !tile -> !tile
  %turned_shown = func.call @show(%turned) : (!tile) -> !shown
  %swapped_shown = func.call @show(%swapped) : (!tile) -> !shown
  %same_shown = func.call @show(%same) : (!tile) -> !shown
  %column_shown = func.call @show(%column) : (!tile) -> !shown
  %row_shown = func.call @show(%row) : (!tile) -> !shown
  return %turned_shown, %swapped_shown, %same_shown, %column_shown, %row_shown : !shown, !shown, !shown, !shown, !shown
}

// RUN: %{run} --entry=backward | FileCheck %s --check-prefix=BACK
// RUN: %{run} --entry=backward --gpu=emulate | FileCheck %s --check-prefix=BACK
// RUN: %{run} --entry=backward --nd-vector | FileCheck %s --check-prefix=BACK
// BACK{LITERAL}: result 0: 2x4xi32 = [[3, 2, 1, 99], [99, 99, 99, 99]]
// BACK{LITERAL}: result 1: 2x4xi32 = [[1, 2, 3, 99], [99, 99, 99, 99]]
// BACK{LITERAL}: result 2: 2x4xi32 = [[16, 15, 13, 99], [99, 99, 99, 99]]
func.func @backward(%x: memref<?x?xi32>) -> (!shown, !shown, !shown) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0, %c0] : memref<?x?xi32> -> !tile
  %ten = arith.constant 10 : i32
  %across = mask.flip %t along 1 : !tile
  %down = mask.flip %t along 0 : !tile
  %start = mask.broadcast %ten : i32 -> !mask.tile<2xi32>
  %sums, %carry = mask.scan { arith.addi } %t into %start over [1] reverse : !tile
  %across_shown = func.call @show(%across) : (!tile) -> !shown
  %down_shown = func.call @show(%down) : (!tile) -> !shown
  %sums_shown = func.call @show(%sums) : (!tile) -> !shown
  return %across_shown, %down_shown, %sums_shown : !shown, !shown, !shown
}

// RUN: %{run} --entry=gathers | FileCheck %s --check-prefix=GATHER
// RUN: %{run} --entry=gathers --gpu=emulate | FileCheck %s --check-prefix=GATHER
// RUN: %{run} --entry=gathers --nd-vector | FileCheck %s --check-prefix=GATHER
// GATHER{LITERAL}: result 0: 2x4xi32 = [[2, 3, 7, 99], [99, 99, 99, 99]]
// GATHER{LITERAL}: result 1: 2x4xi32 = [[2, 3, 99, 99], [2, 3, 99, 99]]
func.func @gathers(%x: memref<?x?xi32>) -> (!shown, !shown) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0, %c0] : memref<?x?xi32> -> !tile
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %seven = arith.constant 7 : i32
  %picked = mask.gather %t[%c0, %t] else %seven : !tile[index, !tile] -> !tile
  %first = mask.broadcast %zero : i32 -> !mask.tile<2xi32>
  %rows = mask.gather %x[%first, %c1] : memref<?x?xi32>[!mask.tile<2xi32>, index] -> !tile
  %picked_shown = func.call @show(%picked) : (!tile) -> !shown
  %rows_shown = func.call @show(%rows) : (!tile) -> !shown
  return %picked_shown, %rows_shown : !shown, !shown
}
