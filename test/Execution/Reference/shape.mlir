// A result holds 99 where its tile is not valid.

// DEFINE: %{run} = mask-run %s --compare --print --arg='dense<[[1, 2]]> : tensor<1x2xi32>'

!tile = !mask.tile<2x3xi32>
!shown = tensor<2x3xi32>

func.func private @show(%t: !tile) -> !shown {
  %c0 = arith.constant 0 : index
  %idle = arith.constant dense<99> : !shown
  %shown = mask.store %t, %idle[%c0, %c0] : !tile, !shown
  return %shown : !shown
}

// RUN: %{run} --entry=rearrange | FileCheck %s --check-prefix=REARRANGE
// REARRANGE{LITERAL}: result 0: 2x3xi32 = [[0, 1, 2], [0, 1, 2]]
// REARRANGE{LITERAL}: result 1: 2x3xi32 = [[1, 2, 99], [1, 2, 99]]
// REARRANGE{LITERAL}: result 2: 2x3xi32 = [[1, 99, 99], [2, 99, 99]]
func.func @rearrange(%x: tensor<?x?xi32>) -> (!shown, !shown, !shown) {
  %c0 = arith.constant 0 : index
  %row = mask.load %x[%c0, %c0] : tensor<?x?xi32> -> !mask.tile<3xi32>
  %tall = mask.load %x[%c0, %c0] : tensor<?x?xi32> -> !mask.tile<3x2xi32>
  %iota = mask.iota along 1 : !tile
  %rows = mask.broadcast %row along [0] : !mask.tile<3xi32> -> !tile
  %turned = mask.transpose %tall by [1, 0] : !mask.tile<3x2xi32> -> !tile
  %0 = func.call @show(%iota) : (!tile) -> !shown
  %1 = func.call @show(%rows) : (!tile) -> !shown
  %2 = func.call @show(%turned) : (!tile) -> !shown
  return %0, %1, %2 : !shown, !shown, !shown
}

// RUN: %{run} --entry=widen | FileCheck %s --check-prefix=WIDEN
// WIDEN{LITERAL}: result 0: 2x3xi32 = [[1, 2, 7], [7, 7, 7]]
// WIDEN{LITERAL}: result 1: 2x3xi32 = [[1, 2, 99], [7, 7, 99]]
// WIDEN{LITERAL}: result 2: 2x3xi32 = [[1, 7, 2], [7, 7, 7]]
// WIDEN{LITERAL}: result 3: 2x3xi32 = [[-1, -2, -7], [-7, -7, -7]]
func.func @widen(%x: tensor<?x?xi32>) -> (!shown, !shown, !shown, !shown) {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %zeros = arith.constant dense<0> : vector<2x3xi32>
  %t = mask.load %x[%c0, %c0] : tensor<?x?xi32> -> !tile
  %all = mask.pad %t with %seven : !tile
  %down = mask.pad %t with %seven dims [0] : !tile
  %tall = mask.transpose %t by [1, 0] : !tile -> !mask.tile<3x2xi32>
  %flat = mask.reshape %tall with %seven : !mask.tile<3x2xi32> -> !mask.tile<6xi32>
  %split = mask.reshape %flat with %seven : !mask.tile<6xi32> -> !tile
  %vector = mask.to_vector %t with %seven : !tile
  %negated = arith.subi %zeros, %vector : vector<2x3xi32>
  %back = mask.from_vector %negated : !tile
  %0 = func.call @show(%all) : (!tile) -> !shown
  %1 = func.call @show(%down) : (!tile) -> !shown
  %2 = func.call @show(%split) : (!tile) -> !shown
  %3 = func.call @show(%back) : (!tile) -> !shown
  return %0, %1, %2, %3 : !shown, !shown, !shown, !shown
}

// Each extent is clamped by itself: an empty one leaves the other alone.
// RUN: %{run} --entry=narrow --arg=4294967296 --arg=1 | FileCheck %s -DROWS=1 -DCOLUMNS=1
// RUN: %{run} --entry=narrow --arg=-1 --arg=9223372036854775807 | FileCheck %s -DROWS=0 -DCOLUMNS=2
// CHECK: result 0: index = [[ROWS]]
// CHECK: result 1: index = [[COLUMNS]]
func.func @narrow(%x: tensor<?x?xi32>, %m: index, %n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0, %c0] : tensor<?x?xi32> -> !tile
  %cut = mask.narrow %t to [%m, %n] : !tile
  %rows = mask.valid_dim %cut, 0 : !tile
  %columns = mask.valid_dim %cut, 1 : !tile
  return %rows, %columns : index, index
}
