// DEFINE: %{run} = mask-run %s --compare --print

!tile = !mask.tile<4xi32>
!buffer = !mask.buffer<4xi32>
!view = memref<?xi32, strided<[1], offset: ?>>

// The valid elements of a buffer, then 99.
func.func private @show(%b: !buffer) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %idle = arith.constant dense<99> : tensor<4xi32>
  %t = mask.load %b[%c0] : !buffer -> !tile
  %shown = mask.store %t, %idle[%c0] : !tile, tensor<4xi32>
  return %shown : tensor<4xi32>
}

func.func private @resize(%b: !buffer, %n: index) -> !buffer {
  mask.set_valid_shape %b to [%n] : !buffer
  return %b : !buffer
}

// The shape bounds a store, and the elements outside it come back. A callee and
// the reference that it returns share the shape.
// RUN: %{run} --entry=shrink_and_grow | FileCheck %s --check-prefix=GROW
// GROW: result 0: 4xi32 = [7, 7, 99, 99]
// GROW: result 1: 4xi32 = [7, 7, 2, 3]
func.func @shrink_and_grow() -> (tensor<4xi32>, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %huge = arith.constant 2251799813685248 : index
  %seven = arith.constant 7 : i32
  %b = mask.alloc_tile : !buffer
  %iota = mask.iota along 0 : !tile
  mask.store %iota, %b[%c0] : !tile, !buffer
  %same = func.call @resize(%b, %c2) : (!buffer, index) -> !buffer
  %sevens = mask.broadcast %seven : i32 -> !tile
  mask.store %sevens, %b[%c0] : !tile, !buffer
  %small = func.call @show(%b) : (!buffer) -> tensor<4xi32>
  mask.set_valid_shape %same to [%huge] : !buffer
  %large = func.call @show(%b) : (!buffer) -> tensor<4xi32>
  return %small, %large : tensor<4xi32>, tensor<4xi32>
}

// The buffer is [0, 1, 2, ?] when the view is taken, and empty when it is read.
// RUN: %{run} --entry=view --arg=1 --arg=9223372036854775807 | FileCheck %s -DVIEW='1, 2, 99, 99'
// RUN: %{run} --entry=view --arg=-1 --arg=3 | FileCheck %s -DVIEW='0, 1, 99, 99'
// RUN: %{run} --entry=view --arg=1 --arg=-1 | FileCheck %s -DVIEW='99, 99, 99, 99'
// RUN: %{run} --entry=view --arg=-9223372036854775808 --arg=-1 | FileCheck %s -DVIEW='99, 99, 99, 99'
// RUN: %{run} --entry=view --arg=4294967296 --arg=2 | FileCheck %s -DVIEW='99, 99, 99, 99'
// CHECK: result 0: 4xi32 = {{\[}}[[VIEW]]]
func.func @view(%offset: index, %size: index) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %idle = arith.constant dense<99> : tensor<4xi32>
  %b = mask.alloc_tile sizes [%c3] : !buffer
  %iota = mask.iota along 0 : !tile
  mask.store %iota, %b[%c0] : !tile, !buffer
  %v = mask.tile_view %b[%offset] sizes [%size] : !buffer -> !view
  mask.set_valid_shape %b to [%c0] : !buffer
  %t = mask.load %v[%c0] : !view -> !tile
  %shown = mask.store %t, %idle[%c0] : !tile, tensor<4xi32>
  return %shown : tensor<4xi32>
}

// Each round allocates. So many buffers would not fit on the stack together.
// RUN: %{run} --entry=rounds --arg=1000000 | FileCheck %s --check-prefix=ROUNDS
// ROUNDS: result 0: 4xi32 = [0, 1000000, 2000000, 3000000]
func.func @rounds(%n: index) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %zeros = mask.broadcast %zero : i32 -> !tile
  %iota = mask.iota along 0 : !tile
  %total = mask.alloc_tile : !buffer
  mask.store %zeros, %total[%c0] : !tile, !buffer
  scf.for %i = %c0 to %n step %c1 {
    %scratch = mask.alloc_tile : !buffer
    %old = mask.load %total[%c0] : !buffer -> !tile
    mask.store %old, %scratch[%c0] : !tile, !buffer
    %copy = mask.load %scratch[%c0] : !buffer -> !tile
    %new = mask.map { arith.addi } %copy, %iota : !tile
    mask.store %new, %total[%c0] : !tile, !buffer
  }
  %shown = func.call @show(%total) : (!buffer) -> tensor<4xi32>
  return %shown : tensor<4xi32>
}

// RUN: %{run} --entry=flow --arg=true | FileCheck %s --check-prefix=FLOW -DA=1 -DB=4 -DT=1
// RUN: %{run} --entry=flow --arg=false | FileCheck %s --check-prefix=FLOW -DA=4 -DB=1 -DT=2
// FLOW: result 0: index = [[A]]
// FLOW: result 1: index = [[B]]
// FLOW: result 2: index = [[T]]
func.func @flow(%first: i1) -> (index, index, index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = mask.alloc_tile : !buffer
  %b = mask.alloc_tile : !buffer
  %either = arith.select %first, %a, %b : !buffer
  mask.set_valid_shape %either to [%c1] : !buffer
  %iota = mask.iota along 0 : !tile
  %start = scf.if %first -> !tile {
    %short = mask.narrow %iota to [%c1] : !tile
    scf.yield %short : !tile
  } else {
    scf.yield %iota : !tile
  }
  %end = scf.while (%t = %start) : (!tile) -> !tile {
    %n = mask.valid_dim %t, 0 : !tile
    %long = arith.cmpi sgt, %n, %c2 : index
    scf.condition(%long) %t : !tile
  } do {
  ^bb0(%t: !tile):
    %n = mask.valid_dim %t, 0 : !tile
    %fewer = arith.subi %n, %c1 : index
    %shorter = mask.narrow %t to [%fewer] : !tile
    scf.yield %shorter : !tile
  }
  %0 = mask.valid_dim %a, 0 : !buffer
  %1 = mask.valid_dim %b, 0 : !buffer
  %2 = mask.valid_dim %end, 0 : !tile
  return %0, %1, %2 : index, index, index
}

// RUN: %{run} --entry=regions | FileCheck %s --check-prefix=REGIONS
// REGIONS: result 0: index = 3
func.func @regions() -> index {
  %c3 = arith.constant 3 : index
  %scoped = memref.alloca_scope -> !tile {
    %inner = scf.execute_region -> !tile {
      %iota = mask.iota along 0 : !tile
      scf.yield %iota : !tile
    }
    memref.alloca_scope.return %inner : !tile
  }
  %last = affine.for %i = 0 to 2 iter_args(%t = %scoped) -> !tile {
    %cut = mask.narrow %t to [%c3] : !tile
    affine.yield %cut : !tile
  }
  %n = mask.valid_dim %last, 0 : !tile
  return %n : index
}
