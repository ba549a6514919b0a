// Each function meets a fault of MLIR 22 or LLVM 22 if it is converted the obvious way.

// DEFINE: %{run} = mask-run %s --nd-vector --compare --rtol=0 --atol=0
// RUN: %{run} --entry=partial_copy,padded_copy,read_after_write --arg=8 --arg=8 --arg=n --sizes=0,3,8
// RUN: %{run} --entry=first_row --arg=2x8
// RUN: %{run} --entry=shifted --arg=5 --arg=n-3 --sizes=0,3,4,9
// RUN: %{run} --entry=huge_size --arg=8 --arg=4294967296
// RUN: %{run} --entry=negative_maximum,idle_divisor --arg=n:negative --sizes=0,1,5,8
// RUN: %{run} --entry=one_element --arg=mxn --arg=m --sizes=0,1,4
// RUN: %{run} --entry=booleans --arg=8 --arg=8
// RUN: %{run} --entry=skipped_dimension --arg=mx2xn --sizes=0,1,3
// RUN: %{run} --entry=one_idle_lane --arg=mx8xnx16 --arg=2x2x17 --sizes=0,1,2 --optimize=false
// RUN: %{run} --entry=already_true --arg=mxn --sizes=0,3
// RUN: %{run} --entry=short_rows --arg=mx3 --arg=mx3 --sizes=1,2,4
// RUN: %{run} --entry=integer_math --arg=mxn --sizes=1,3
// RUN: %{run} --entry=duplicates --arg=4
// RUN: %{run} --entry=running_sums --arg=mxn --arg=m --sizes=0,1,3 --passes=convert-mask-to-nd-vector

// RUN: mask-run %s --nd-vector --entry=padded_copy --arg='dense<1.0> : tensor<8xf32>' --arg=8 --arg=3 --print \
// RUN:   | FileCheck %s
// CHECK: result 0: 8xf32 = [1, 1, 1, 7, 7, 7, 7, 7]

// Upstream folds a read and a write of whole tensors to the source.
func.func @partial_copy(%x: tensor<8xf32>, %y: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0] : tensor<8xf32> -> !mask.tile<8xf32>
  %r = mask.store %t, %y[%c0] sizes [%n] : !mask.tile<8xf32>, tensor<8xf32>
  return %r : tensor<8xf32>
}

func.func @padded_copy(%x: tensor<8xf32>, %y: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7.0 : f32
  %t = mask.load %x[%c0] sizes [%n] : tensor<8xf32> -> !mask.tile<8xf32>
  %whole = mask.pad %t with %seven : !mask.tile<8xf32>
  %r = mask.store %whole, %y[%c0] : !mask.tile<8xf32>, tensor<8xf32>
  return %r : tensor<8xf32>
}

func.func @read_after_write(%x: tensor<8xf32>, %y: tensor<8xf32>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %t = mask.load %x[%c0] : tensor<8xf32> -> !mask.tile<8xf32>
  %negated = mask.map { arith.negf } %t : !mask.tile<8xf32>
  %written = mask.store %negated, %y[%c0] : !mask.tile<8xf32>, tensor<8xf32>
  %again = mask.load %written[%c0] sizes [%n] : tensor<8xf32> -> !mask.tile<8xf32>
  %whole = mask.pad %again with %zero : !mask.tile<8xf32>
  %r = mask.reduce { arith.addf } %whole into %zero over [0] ordered : !mask.tile<8xf32>
  return %r : f32
}

// Bufferization would take each of these two writes to replace the whole tensor.
func.func @first_row(%x: tensor<2x8xi32>) -> (tensor<2x8xi32>, tensor<2x8xi32>) {
  %c0 = arith.constant 0 : index
  %t = mask.iota along 0 : !mask.tile<8xi32>
  %r = mask.store %t, %x[%c0, %c0] : !mask.tile<8xi32>, tensor<2x8xi32>
  return %r, %x : tensor<2x8xi32>, tensor<2x8xi32>
}

func.func @shifted(%x: tensor<5xi32>, %at: index) -> (tensor<5xi32>, tensor<5xi32>) {
  %c2 = arith.constant 2 : index
  %t = mask.iota along 0 : !mask.tile<8xi32>
  %r = mask.store %t, %x[%at] sizes [%c2] : !mask.tile<8xi32>, tensor<5xi32>
  return %r, %x : tensor<5xi32>, tensor<5xi32>
}

// `vector.create_mask` would see 0.
func.func @huge_size(%x: memref<8xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %t = mask.load %x[%c0] sizes [%n] : memref<8xi32> -> !mask.tile<8xi32>
  %r = mask.reduce { arith.addi } %t into %zero over [0] : !mask.tile<8xi32>
  return %r : i32
}

func.func @negative_maximum(%x: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %low = arith.constant -100.0 : f32
  %t = mask.load %x[%c0] : memref<?xf32> -> !mask.tile<8xf32>
  %r = mask.reduce { arith.maximumf } %t into %low over [0] : !mask.tile<8xf32>
  return %r : f32
}

func.func @idle_divisor(%x: memref<?xi64>) {
  %c0 = arith.constant 0 : index
  %big = arith.constant 1000 : i64
  %t = mask.load %x[%c0] : memref<?xi64> -> !mask.tile<8xi64>
  %r = mask.map %t : !mask.tile<8xi64> (%divisor: i64) {
    %quotient = arith.divsi %big, %divisor : i64
    mask.yield %quotient : i64
  }
  mask.store %r, %x[%c0] : !mask.tile<8xi64>, memref<?xi64>
  return
}

// With no columns, the one element of each row is idle.
func.func @one_element(%x: memref<?x?xi32>, %y: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0, %c0] : memref<?x?xi32> -> !mask.tile<4x1xi32>
  %start = mask.load %y[%c0] : memref<?xi32> -> !mask.tile<4xi32>
  %r = mask.reduce { arith.addi } %t into %start over [1] : !mask.tile<4x1xi32>
  mask.store %r, %y[%c0] : !mask.tile<4xi32>, memref<?xi32>
  return
}

// A vector of `i1` is packed in bits.
func.func @booleans(%x: memref<8xi1>, %y: memref<8xi1>) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0] : memref<8xi1> -> !mask.tile<8xi1>
  mask.store %t, %y[%c0] : !mask.tile<8xi1>, memref<8xi1>
  return
}

func.func @skipped_dimension(%x: memref<?x2x?xi32>) {
  %c0 = arith.constant 0 : index
  %t = mask.iota along 1 : !mask.tile<4x2xi32>
  mask.store %t, %x[%c0, %c0, %c0] dims [0, 2] : !mask.tile<4x2xi32>, memref<?x2x?xi32>
  return
}

// On AVX, the upper half of each row would be read without its mask.
func.func @short_rows(%x: memref<?x3xf64>, %y: memref<?x3xf64>) {
  linalg.copy {mask.tile_sizes = array<i64: 3, 8>} ins(%x : memref<?x3xf64>) outs(%y : memref<?x3xf64>)
  return
}

func.func @integer_math(%x: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %size = math.absi %x : tensor<?x?xi32>
  %r = math.ctlz %size : tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @duplicates(%x: memref<4xi32>) {
  %one = arith.constant 1 : i32
  %lanes = mask.iota along 0 : !mask.tile<8xi32>
  %at = mask.map %lanes : !mask.tile<8xi32> (%lane: i32) {
    %half = arith.shrui %lane, %one : i32
    mask.yield %half : i32
  }
  mask.scatter %at, %x[%at] : !mask.tile<8xi32>, memref<4xi32>[!mask.tile<8xi32>]
  return
}

// `vector.scan` ignores its initial value.
func.func @running_sums(%x: memref<?x?xi32>, %y: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0, %c0] : memref<?x?xi32> -> !mask.tile<2x4xi32>
  %start = mask.load %y[%c0] : memref<?xi32> -> !mask.tile<2xi32>
  %sums, %totals = mask.scan { arith.addi } %t into %start over [1] : !mask.tile<2x4xi32>
  mask.store %sums, %x[%c0, %c0] : !mask.tile<2x4xi32>, memref<?x?xi32>
  mask.store %totals, %y[%c0] : !mask.tile<2xi32>, memref<?xi32>
  return
}

// On AVX, the register of the 17th lane would be read without its mask.
func.func @one_idle_lane(%x: memref<?x8x?x16xi32>, %y: memref<2x2x17xi32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %t = mask.load %x[%c0, %c0, %c0, %c0] : memref<?x8x?x16xi32> -> !mask.tile<2x2x1x17xi32>
  %full = mask.reshape %t with %one : !mask.tile<2x2x1x17xi32> -> !mask.tile<2x2x17xi32>
  mask.store %full, %y[%c0, %c0, %c0] : !mask.tile<2x2x17xi32>, memref<2x2x17xi32>
  return
}

// `--lower-vector-multi-reduction` would run out of rounds.
func.func @already_true(%x: memref<?x?xi1>) -> i1 {
  %c0 = arith.constant 0 : index
  %true = arith.constant true
  %t = mask.load %x[%c0, %c0] : memref<?x?xi1> -> !mask.tile<16x4xi1>
  %any = mask.reduce { arith.ori } %t into %true over [0, 1] : !mask.tile<16x4xi1>
  return %any : i1
}
