// Each row of a result is one tile, with 99 in its invalid lanes.

// DEFINE: %{run} = mask-run %s --compare --print
// DEFINE: %{x} = --arg='dense<[1, 2, 3, 4, 5]> : tensor<5xi32>'
// DEFINE: %{matrix} = --arg='dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>'
// DEFINE: %{extremes} = --arg='dense<[2147483648, 2251799813685248, -4294967295, 9223372036854775807, -9223372036854775808]> : tensor<5xindex>'
// DEFINE: %{near} = --arg='dense<[0, 3, 5, -1, -4]> : tensor<5xindex>'

!tile = !mask.tile<4xi32>
!rows = tensor<5x4xi32>

func.func private @record(%t: !tile, %rows: !rows, %row: index) -> !rows {
  %c0 = arith.constant 0 : index
  %idle = arith.constant 99 : i32
  %full = mask.pad %t with %idle : !tile
  %updated = mask.store %full, %rows[%row, %c0] : !tile, !rows
  return %updated : !rows
}

// RUN: %{run} --entry=offsets %{x} %{near} | FileCheck %s --check-prefix=NEAR
// NEAR{LITERAL}: [[1, 2, 3, 4], [4, 5, 99, 99], [99, 99, 99, 99], [0, 1, 2, 3], [0, 0, 0, 0]]
// RUN: %{run} --entry=offsets %{x} %{extremes} | FileCheck %s --check-prefix=FAR
// FAR{LITERAL}: [[99, 99, 99, 99], [99, 99, 99, 99], [0, 0, 0, 0], [99, 99, 99, 99], [0, 0, 0, 0]]
func.func @offsets(%x: memref<?xi32>, %cases: tensor<5xindex>) -> !rows {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %empty = tensor.empty() : !rows
  %all = scf.for %row = %c0 to %c5 step %c1 iter_args(%rows = %empty) -> !rows {
    %i = tensor.extract %cases[%row] : tensor<5xindex>
    %t = mask.load %x[%i] : memref<?xi32> -> !tile
    %next = func.call @record(%t, %rows, %row) : (!tile, !rows, index) -> !rows
    scf.yield %next : !rows
  }
  return %all : !rows
}

// RUN: %{run} --entry=sizes %{x} %{near} | FileCheck %s --check-prefix=SIZES
// SIZES{LITERAL}: [[99, 99, 99, 99], [1, 2, 3, 99], [1, 2, 3, 4], [99, 99, 99, 99], [99, 99, 99, 99]]
// RUN: %{run} --entry=sizes %{x} %{extremes} | FileCheck %s --check-prefix=HUGE
// HUGE{LITERAL}: [[1, 2, 3, 4], [1, 2, 3, 4], [99, 99, 99, 99], [1, 2, 3, 4], [99, 99, 99, 99]]
func.func @sizes(%x: tensor<?xi32>, %cases: tensor<5xindex>) -> !rows {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %empty = tensor.empty() : !rows
  %all = scf.for %row = %c0 to %c5 step %c1 iter_args(%rows = %empty) -> !rows {
    %n = tensor.extract %cases[%row] : tensor<5xindex>
    %t = mask.load %x[%c0] sizes [%n] : tensor<?xi32> -> !tile
    %next = func.call @record(%t, %rows, %row) : (!tile, !rows, index) -> !rows
    scf.yield %next : !rows
  }
  return %all : !rows
}

// The offset is in the dimension that the tile does not span.
// RUN: %{run} --entry=columns %{matrix} --arg='dense<[0, 2, 3, -1, -9223372036854775808]> : tensor<5xindex>' \
// RUN:   | FileCheck %s --check-prefix=COLUMNS
// COLUMNS{LITERAL}: [[1, 4, 99, 99], [3, 6, 99, 99], [99, 99, 99, 99], [7, 7, 99, 99], [7, 7, 99, 99]]
func.func @columns(%x: memref<?x?xi32, strided<[?, ?], offset: ?>>,
                   %cases: tensor<5xindex>) -> !rows {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %seven = arith.constant 7 : i32
  %empty = tensor.empty() : !rows
  %all = scf.for %row = %c0 to %c5 step %c1 iter_args(%rows = %empty) -> !rows {
    %j = tensor.extract %cases[%row] : tensor<5xindex>
    %t = mask.load %x[%c0, %j] dims [0] else %seven
        : memref<?x?xi32, strided<[?, ?], offset: ?>> -> !tile
    %next = func.call @record(%t, %rows, %row) : (!tile, !rows, index) -> !rows
    scf.yield %next : !rows
  }
  return %all : !rows
}

// A tile of rank 0 has no extent to lose.
// RUN: %{run} --entry=element %{x} %{near} | FileCheck %s --check-prefix=ELEMENT
// ELEMENT: [1, 4, 7, 7, 7]
func.func @element(%x: memref<?xi32>, %cases: tensor<5xindex>) -> tensor<5xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %seven = arith.constant 7 : i32
  %empty = tensor.empty() : tensor<5xi32>
  %all = scf.for %row = %c0 to %c5 step %c1 iter_args(%out = %empty) -> tensor<5xi32> {
    %i = tensor.extract %cases[%row] : tensor<5xindex>
    %t = mask.load %x[%i] else %seven : memref<?xi32> -> !mask.tile<i32>
    %next = mask.store %t, %out[%row] : !mask.tile<i32>, tensor<5xi32>
    scf.yield %next : tensor<5xi32>
  }
  return %all : tensor<5xi32>
}

// A mask selects where it is valid, and cuts where it is not.
// RUN: %{run} --entry=masks %{matrix} --arg='dense<[false, true]> : tensor<2xi1>' \
// RUN:   | FileCheck %s --check-prefix=MASKS
// MASKS{LITERAL}: result 0: 3x3xi32 = [[7, 7, 7], [4, 5, 6], [99, 99, 99]]
// MASKS{LITERAL}: result 1: 3x3xi32 = [[0, 2, 99], [0, 5, 99], [99, 99, 99]]
func.func @masks(%x: memref<?x?xi32>, %bits: memref<?xi1>)
    -> (tensor<3x3xi32>, tensor<3x3xi32>) {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %idle = arith.constant dense<99> : tensor<3x3xi32>
  %m = mask.load %bits[%c0] : memref<?xi1> -> !mask.tile<3xi1>
  %a = mask.load %x[%c0, %c0] where %m mask_dims [0] else %seven
      : memref<?x?xi32> -> !mask.tile<3x3xi32>
  %b = mask.load %x[%c0, %c0] where %m mask_dims [1]
      : memref<?x?xi32> -> !mask.tile<3x3xi32>
  %rows = mask.store %a, %idle[%c0, %c0] : !mask.tile<3x3xi32>, tensor<3x3xi32>
  %columns = mask.store %b, %idle[%c0, %c0] : !mask.tile<3x3xi32>, tensor<3x3xi32>
  return %rows, %columns : tensor<3x3xi32>, tensor<3x3xi32>
}

// The lanes past the source are masked off, and so are valid under the promise.
// RUN: %{run} --entry=promised %{x} --arg='dense<[true, true, false, false]> : tensor<4xi1>' \
// RUN:   | FileCheck %s --check-prefix=PROMISED
// PROMISED: result 0: 4xi32 = [4, 5, 0, 0]
func.func @promised(%x: memref<?xi32>, %bits: memref<?xi1>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %idle = arith.constant dense<99> : tensor<4xi32>
  %m = mask.load %bits[%c0] : memref<?xi1> -> !mask.tile<4xi1>
  %t = mask.load %x[%c3] where %m in_bounds : memref<?xi32> -> !tile
  %out = mask.store %t, %idle[%c0] : !tile, tensor<4xi32>
  return %out : tensor<4xi32>
}
