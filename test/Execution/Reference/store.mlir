// DEFINE: %{run} = mask-run %s --compare --print
// DEFINE: %{zeros} = --arg='dense<0> : tensor<4x5xi32>'

// Row r gets [1, 2, 3, ?] at the r-th offset.
// RUN: %{run} --entry=offsets %{zeros} --arg='dense<[0, 3, 5, -2]> : tensor<4xindex>' \
// RUN:   | FileCheck %s --check-prefix=NEAR
// NEAR{LITERAL}: [[1, 2, 3, 0, 0], [0, 0, 0, 1, 2], [0, 0, 0, 0, 0], [3, 0, 0, 0, 0]]
// RUN: %{run} --entry=offsets %{zeros} \
// RUN:   --arg='dense<[4294967296, 2251799813685248, 9223372036854775807, -9223372036854775808]> : tensor<4xindex>' \
// RUN:   | FileCheck %s --check-prefix=FAR
// FAR{LITERAL}: [[0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
func.func @offsets(%out: memref<?x?xi32>, %cases: tensor<4xindex>) {
  %c0 = arith.constant 0 : index
  %values = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %t = mask.load %values[%c0] : tensor<3xi32> -> !mask.tile<4xi32>
  scf.forall (%row) in (4) {
    %j = tensor.extract %cases[%row] : tensor<4xindex>
    mask.store %t, %out[%row, %j] : !mask.tile<4xi32>, memref<?x?xi32>
  }
  return
}

// RUN: %{run} --entry=cuts %{zeros} | FileCheck %s --check-prefix=CUTS
// CUTS{LITERAL}: [[1, 0, 1, 0, 0], [2, 0, 0, 0, 0], [0, 0, 3, 0, 0], [0, 0, 0, 0, 0]]
func.func @cuts(%out: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %minus = arith.constant -1 : index
  %values = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %bits = arith.constant dense<[true, false, true]> : tensor<3xi1>
  %t = mask.load %values[%c0] : tensor<4xi32> -> !mask.tile<4xi32>
  %m = mask.load %bits[%c0] : tensor<3xi1> -> !mask.tile<4xi1>
  mask.store %t, %out[%c0, %c0] sizes [%c2] dims [0] : !mask.tile<4xi32>, memref<?x?xi32>
  mask.store %t, %out[%c0, %c1] sizes [%minus] dims [0] : !mask.tile<4xi32>, memref<?x?xi32>
  mask.store %t, %out[%c0, %c2] dims [0] where %m : !mask.tile<4xi32>, memref<?x?xi32>
  mask.store %t, %out[%c1, %minus] dims [0] : !mask.tile<4xi32>, memref<?x?xi32>
  return
}

// A load has read its whole tile before a store to the same memory starts.
// RUN: %{run} --entry=shift --arg='dense<[1, 2, 3, 4]> : tensor<4xi32>' \
// RUN:   | FileCheck %s --check-prefix=SHIFT
// SHIFT: [1, 1, 2, 3]
func.func @shift(%x: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = mask.load %x[%c0] : memref<?xi32> -> !mask.tile<4xi32>
  mask.store %t, %x[%c1] : !mask.tile<4xi32>, memref<?xi32>
  return
}

// The lanes that are masked off or invalid hold indices far out of range.
// RUN: %{run} --entry=indexed --arg='dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>' \
// RUN:   | FileCheck %s --check-prefix=INDEXED
// INDEXED: result 0: 4xi32 = [6, 7, 4, 99]
// INDEXED{LITERAL}: result 1: 2x3xi32 = [[4, 2, 6], [4, 5, 6]]
func.func @indexed(%x: tensor<?x?xi32>) -> (tensor<4xi32>, tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %idle = arith.constant dense<99> : tensor<4xi32>
  %places = arith.constant dense<[2, -128, 0, 127]> : tensor<4xi8>
  %bits = arith.constant dense<[true, false, true]> : tensor<3xi1>
  %j = mask.load %places[%c0] : tensor<4xi8> -> !mask.tile<4xi8>
  %m = mask.load %bits[%c0] : tensor<3xi1> -> !mask.tile<4xi1>
  %t = mask.gather %x[%c1, %j] where %m else %seven
      : tensor<?x?xi32>[index, !mask.tile<4xi8>] -> !mask.tile<4xi32>
  %gathered = mask.store %t, %idle[%c0] : !mask.tile<4xi32>, tensor<4xi32>
  %scattered = mask.scatter %t, %x[%c0, %j] where %m
      : !mask.tile<4xi32>, tensor<?x?xi32>[index, !mask.tile<4xi8>]
  return %gathered, %scattered : tensor<4xi32>, tensor<?x?xi32>
}
