// DEFINE: %{run} = mask-run %s --arg='dense<[[1.5, -2.0], [3.0, 4.0]]> : tensor<2x2xf32>'

!tile = !mask.tile<3x4xf32>

// RUN: %{run} --entry=print | FileCheck %s
// RUN: %{run} --entry=print --gpu=emulate | FileCheck %s
// CHECK{LITERAL}: 100%s "of x": [[1.5, -2], [3, 4]]
func.func @print(%x: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0, %c0] : memref<?x?xf32> -> !tile
  mask.print "100%s \22of x\22" %t : !tile
  return
}

// The invalid lanes would be zero, and fail.
// RUN: %{run} --entry=check --arg=0.0 --compare
// RUN: %{run} --entry=check --arg=0.0 --compare --gpu=emulate
// RUN: not %{run} --entry=check --arg=4.0 2>&1 | FileCheck %s --check-prefix=FAILS
// RUN: not %{run} --entry=check --arg=4.0 --gpu=emulate 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: a forbidden value
func.func @check(%x: memref<?x?xf32>, %forbidden: f32) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0, %c0] : memref<?x?xf32> -> !tile
  %ok = mask.map %t : !tile -> !mask.tile<3x4xi1> (%v: f32) {
    %differs = arith.cmpf one, %v, %forbidden : f32
    mask.yield %differs : i1
  }
  mask.assert %ok, "a forbidden value" : !mask.tile<3x4xi1>
  return
}
