// Each function is wrong in one way that mask-run has to see.

// DEFINE: %{run} = not mask-run %s 2>&1

// RUN: %{run} --entry=peek --arg=5 --arg=5 | FileCheck %s --check-prefix=PAST
// PAST: error: @peek: argument 0: stray access 0 bytes past its end
// RUN: %{run} --entry=peek --arg=5 --arg=-1 --against-entry=first | FileCheck %s --check-prefix=BEFORE
// BEFORE: error: @peek: argument 0: stray access 4 bytes before its start
// RUN: %{run} --entry=peek --arg=5 --arg=5 --checked | FileCheck %s --check-prefix=CHECKED
// CHECKED: out-of-bounds access
// CHECKED: faults.mlir":[[@LINE+2]]
func.func @peek(%x: memref<?xf32>, %i: index) -> f32 {
  %value = memref.load %x[%i] : memref<?xf32>
  %nan = arith.constant 0x7FC00000 : f32
  %seen = arith.cmpf oeq, %value, %value : f32
  %result = arith.select %seen, %value, %nan : f32
  return %result : f32
}
func.func @first(%x: memref<?xf32>, %i: index) -> f32 {
  %nan = arith.constant 0x7FC00000 : f32
  return %nan : f32
}

// RUN: %{run} --entry=poke --against-entry=idle --arg=2x3:0..0 --arg=0.25 | FileCheck %s --check-prefix=DIFFERS
// DIFFERS: error: @poke: argument 0: element [1, 2] is 0.25, but the reference has 0
// RUN: mask-run %s --entry=poke --against-entry=idle --arg=2x3:0..0 --arg=0.25 --atol=0.3
// RUN: mask-run %s --entry=poke --against-entry=idle --arg=2x3:0..0 --arg=-0
// RUN: %{run} --entry=poke --against-entry=idle --arg=2x3:0..0 --arg=-0 --rtol=0 --atol=0 \
// RUN:   | FileCheck %s --check-prefix=ZERO
// ZERO: element [1, 2] is -0, but the reference has 0
// RUN: %{run} --entry=poke --against-entry=idle --arg=2x3:0..0 --arg=nan --atol=1e30 \
// RUN:   | FileCheck %s --check-prefix=NAN
// NAN: element [1, 2] is nan, but the reference has 0
func.func @poke(%x: memref<2x3xf32>, %value: f32) {
  affine.store %value, %x[1, 2] : memref<2x3xf32>
  return
}
func.func @idle(%x: memref<2x3xf32>, %value: f32) {
  return
}

// RUN: %{run} --entry=gap | FileCheck %s --check-prefix=GAP
// GAP: error: @gap: argument 0: a gap between its elements was written, at byte 4
func.func @gap(%x: memref<4xf32, strided<[2]>>) {
  %all = memref.reinterpret_cast %x to offset: [0], sizes: [7], strides: [1]
      : memref<4xf32, strided<[2]>> to memref<7xf32>
  %zero = arith.constant 0.0 : f32
  affine.store %zero, %all[1] : memref<7xf32>
  return
}

// RUN: %{run} --entry=far_apart | FileCheck %s --check-prefix=SPAN
// SPAN: error: @far_apart: argument 0: the strides span more than 4 GiB
func.func @far_apart(%x: memref<2xf64, strided<[4000000000]>>) {
  return
}

// RUN: %{run} --entry=divide --arg=1 --arg=0 --checked | FileCheck %s --check-prefix=ASSERT
// ASSERT: error: @divide: the divisor is zero
func.func @divide(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %safe = arith.cmpi ne, %b, %zero : i32
  cf.assert %safe, "the divisor is zero"
  %quotient = arith.divsi %a, %b : i32
  return %quotient : i32
}

// RUN: mask-run %s --entry=fresh --arg=3 --compare --max-allocations=1
// RUN: %{run} --entry=fresh --arg=3 --max-allocations=0 | FileCheck %s --check-prefix=COUNT
// COUNT: error: @fresh: makes 1 heap allocations, but --max-allocations is 0
// RUN: mask-run %s --entry=fresh --arg=2 --print | FileCheck %s --check-prefix=JUNK
// JUNK: result 0: 2xf32 = [nan, nan]
func.func @fresh(%n: index) -> memref<?xf32> {
  %block = memref.alloc(%n) : memref<?xf32>
  return %block : memref<?xf32>
}

// RUN: %{run} --entry=leak --compare | FileCheck %s --check-prefix=LEAK
// LEAK: error: @leak: leaks 1 of its 1 heap allocations
llvm.func @malloc(i64) -> !llvm.ptr
func.func @leak() -> i1 {
  %size = arith.constant 4 : i64
  %block = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %block : !llvm.ptr to i64
  %odd = arith.trunci %address : i64 to i1
  return %odd : i1
}

// RUN: %{run} --entry=late_write --optimize=false | FileCheck %s --check-prefix=LATE
// LATE: error: @late_write: writes memory that it has freed
llvm.func @free(!llvm.ptr)
func.func @late_write() {
  %size = arith.constant 8 : i64
  %block = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.store %size, %block : i64, !llvm.ptr
  return
}

// The caller of a function frees its tensors. Upstream's bufferization alone
// leaves one that cannot be freed.
// RUN: %{run} --entry=unowned --passes='one-shot-bufferize{bufferize-function-boundaries \
// RUN:   function-boundary-type-conversion=identity-layout-map},mask-lower-to-llvm' \
// RUN:   | FileCheck %s --check-prefix=UNOWNED
// UNOWNED: error: @unowned: result 0 is neither an argument's memory nor an allocation of its own
memref.global "private" @table : memref<2xf32> = dense<1.0>
func.func private @get_table() -> memref<2xf32> {
  %table = memref.get_global @table : memref<2xf32>
  return %table : memref<2xf32>
}
func.func @unowned() -> tensor<2xf32> {
  %table = call @get_table() : () -> memref<2xf32>
  %result = bufferization.to_tensor %table restrict : memref<2xf32> to tensor<2xf32>
  return %result : tensor<2xf32>
}
