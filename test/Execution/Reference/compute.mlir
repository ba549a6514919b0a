// A result holds 99 where its tile is not valid.

// DEFINE: %{run} = mask-run %s --compare --print
// DEFINE: %{matrix} = --arg='dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>'

!row = !mask.tile<4xi32>
!square = !mask.tile<4x4xi32>

func.func private @show(%t: !row) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %idle = arith.constant dense<99> : tensor<4xi32>
  %shown = mask.store %t, %idle[%c0] : !row, tensor<4xi32>
  return %shown : tensor<4xi32>
}

// The zeros are in an invalid lane and in an arm that is not taken.
// RUN: %{run} --entry=map --arg='dense<[20, 30, 40]> : tensor<3xi32>' \
// RUN:   --arg='dense<[2, 0, 8, 0]> : tensor<4xi32>' | FileCheck %s --check-prefix=MAP
// MAP: result 0: 4xi32 = [10, -1, 5, 99]
func.func @map(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %none = arith.constant -1 : i32
  %a = mask.load %x[%c0] : tensor<?xi32> -> !row
  %b = mask.load %y[%c0] : tensor<?xi32> -> !row
  %t = mask.map %a, %b : !row (%p: i32, %q: i32) {
    %safe = arith.cmpi ne, %q, %zero : i32
    %r = scf.if %safe -> i32 {
      %quotient = arith.divsi %p, %q : i32
      scf.yield %quotient : i32
    } else {
      scf.yield %none : i32
    }
    mask.yield %r : i32
  }
  %shown = func.call @show(%t) : (!row) -> tensor<4xi32>
  return %shown : tensor<4xi32>
}

// RUN: %{run} --entry=reduce %{matrix} | FileCheck %s --check-prefix=REDUCE
// REDUCE: result 0: 4xi32 = [16, 25, 99, 99]
// REDUCE: result 1: 4xi32 = [5, 3, 1, 99]
// REDUCE: result 2: 4xi32 = [12, 15, 99, 99]
// REDUCE: result 3: 4xi32 = [10, 10, 99, 99]
// REDUCE: result 4: i32 = 10123456
func.func @reduce(%x: tensor<?x?xi32>)
    -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %ten = arith.constant 10 : i32
  %bits = arith.constant dense<[false, true]> : tensor<2xi1>
  %t = mask.load %x[%c0, %c0] : tensor<?x?xi32> -> !square
  %none = mask.load %x[%c0, %c3] : tensor<?x?xi32> -> !square
  %m = mask.load %bits[%c0] : tensor<2xi1> -> !mask.tile<4xi1>
  %init = mask.broadcast %ten : i32 -> !row
  %rows = mask.reduce { arith.addi } %t into %init over [1] : !square
  %columns = mask.reduce { arith.subi } %t into %init over [0] : !square
  %masked = mask.reduce { arith.addi } %t into %init over [1] where %m mask_dims [1] : !square
  %empty = mask.reduce { arith.addi } %none into %init over [1] : !square
  // Each element becomes a digit, which shows the order.
  %digits = mask.reduce %t into %ten over [0, 1] : !square (%e: i32, %acc: i32) {
    %shifted = arith.muli %acc, %ten : i32
    %sum = arith.addi %shifted, %e : i32
    mask.yield %sum : i32
  }
  %0 = func.call @show(%rows) : (!row) -> tensor<4xi32>
  %1 = func.call @show(%columns) : (!row) -> tensor<4xi32>
  %2 = func.call @show(%masked) : (!row) -> tensor<4xi32>
  %3 = func.call @show(%empty) : (!row) -> tensor<4xi32>
  return %0, %1, %2, %3, %digits
      : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, i32
}

// RUN: %{run} --entry=argmax --arg='dense<[-3.0, -1.0, -1.0]> : tensor<3xf32>' \
// RUN:   | FileCheck %s --check-prefix=ARGMAX
// ARGMAX: result 0: f32 = -1
// ARGMAX: result 1: index = 1
func.func @argmax(%x: tensor<?xf32>) -> (f32, index) {
  %c0 = arith.constant 0 : index
  %low = arith.constant 0xFF800000 : f32
  %t = mask.load %x[%c0] : tensor<?xf32> -> !mask.tile<8xf32>
  %i = mask.iota along 0 : !mask.tile<8xindex>
  %r:2 = mask.reduce %t, %i into %low, %c0 over [0]
      : !mask.tile<8xf32>, !mask.tile<8xindex>
      (%e: f32, %at: index, %best: f32, %best_at: index) {
    %wins = arith.cmpf ogt, %e, %best : f32
    %value = arith.select %wins, %e, %best : f32
    %place = arith.select %wins, %at, %best_at : index
    mask.yield %value, %place : f32, index
  }
  return %r#0, %r#1 : f32, index
}

// RUN: %{run} --entry=scan %{matrix} | FileCheck %s --check-prefix=SCAN
// SCAN{LITERAL}: result 0: 3x4xi32 = [[11, 13, 16, 99], [14, 19, 25, 99], [99, 99, 99, 99]]
// SCAN: result 1: 4xi32 = [16, 25, 99, 99]
func.func @scan(%x: tensor<?x?xi32>) -> (tensor<3x4xi32>, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %ten = arith.constant 10 : i32
  %idle = arith.constant dense<99> : tensor<3x4xi32>
  %t = mask.load %x[%c0, %c0] : tensor<?x?xi32> -> !square
  %init = mask.broadcast %ten : i32 -> !row
  %sums, %carry = mask.scan { arith.addi } %t into %init over [1] : !square
  %0 = mask.store %sums, %idle[%c0, %c0] : !square, tensor<3x4xi32>
  %1 = func.call @show(%carry) : (!row) -> tensor<4xi32>
  return %0, %1 : tensor<3x4xi32>, tensor<4xi32>
}

#matrix = affine_map<(i, k) -> (i, k)>
#k = affine_map<(i, k) -> (k)>
#i = affine_map<(i, k) -> (i)>
#all = affine_map<(k) -> (k)>

// The vector is shorter than the rows, so it ends the sums.
// RUN: %{run} --entry=contract %{matrix} --arg='dense<[-1, 2]> : tensor<2xi8>' \
// RUN:   | FileCheck %s --check-prefix=CONTRACT
// CONTRACT: result 0: 4xi32 = [13, 16, 99, 99]
// CONTRACT: result 1: 4xi32 = [269, 1040, 99, 99]
// CONTRACT: result 2: i32 = -241
func.func @contract(%x: tensor<?x?xi32>, %y: tensor<?xi8>)
    -> (tensor<4xi32>, tensor<4xi32>, i32) {
  %c0 = arith.constant 0 : index
  %ten = arith.constant 10 : i32
  %a = mask.load %x[%c0, %c0] : tensor<?x?xi32> -> !square
  %b = mask.load %y[%c0] : tensor<?xi8> -> !mask.tile<4xi8>
  %init = mask.broadcast %ten : i32 -> !row
  %signed = mask.contract %a, %b into %init indexing_maps [#matrix, #k, #i]
      : !square, !mask.tile<4xi8> into !row
  %unsigned = mask.contract %a, %b into %init indexing_maps [#matrix, #k, #i] rhs_unsigned
      : !square, !mask.tile<4xi8> into !row
  %dot = mask.contract %b, %b into %ten
      indexing_maps [#all, #all, affine_map<(k) -> ()>] lhs_unsigned
      : !mask.tile<4xi8>, !mask.tile<4xi8> into i32
  %0 = func.call @show(%signed) : (!row) -> tensor<4xi32>
  %1 = func.call @show(%unsigned) : (!row) -> tensor<4xi32>
  return %0, %1, %dot : tensor<4xi32>, tensor<4xi32>, i32
}
