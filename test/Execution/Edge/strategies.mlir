// The cases in which a strategy, done carelessly, is wrong.
// DEFINE: %{run} = mask-run %s --compare --strategy=all

// Overlapped elements must not be updated twice, nor read once written.
// RUN: %{run} --entry=accumulate --arg=n --arg=n --sizes=0..70,129
// RUN: %{run} --entry=accumulate --arg=n --arg=%%0 --sizes=0..70,129
func.func @accumulate(%x: memref<?xi32>, %out: memref<?xi32>) {
  linalg.add ins(%x, %out : memref<?xi32>, memref<?xi32>) outs(%out : memref<?xi32>)
  return
}

// One tile has two consumers that want different padding, and a third that
// would turn any padding into something else.
// RUN: %{run} --entry=three_consumers --arg=n --sizes=0..35
func.func @three_consumers(%x: memref<?xf32>) -> (f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %big = arith.constant 100.0 : f32
  %small = arith.constant -100.0 : f32
  %n = memref.dim %x, %c0 : memref<?xf32>
  %r:3 = scf.for %i = %c0 to %n step %c16
      iter_args(%low = %big, %high = %small, %sum = %big) -> (f32, f32, f32) {
    %t = mask.load %x[%i] : memref<?xf32> -> !mask.tile<16xf32>
    %e = mask.map { math.exp } %t : !mask.tile<16xf32>
    %l = mask.reduce { arith.minimumf } %t into %low over [0] : !mask.tile<16xf32>
    %h = mask.reduce { arith.maximumf } %t into %high over [0] : !mask.tile<16xf32>
    %s = mask.reduce { arith.addf } %e into %sum over [0] : !mask.tile<16xf32>
    scf.yield %l, %h, %s : f32, f32, f32
  }
  return %r#0, %r#1, %r#2 : f32, f32, f32
}

// A maximum may see an element twice; the padding is no divisor.
// RUN: %{run} --entry=largest_quotient --arg=n --arg=n:positive --arg=-1000 --sizes=0..35,200
func.func @largest_quotient(%x: memref<?xi32>, %y: memref<?xi32>, %out: memref<i32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x, %y : memref<?xi32>, memref<?xi32>) outs(%out : memref<i32>) {
  ^bb0(%a: i32, %b: i32, %best: i32):
    %q = arith.remsi %a, %b : i32
    %r = arith.maxsi %q, %best : i32
    linalg.yield %r : i32
  }
  return
}

// Each element gets its place in the tile, so no tile may move.
// RUN: %{run} --entry=lane_numbers --arg=n --sizes=0..35
func.func @lane_numbers(%out: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %n = memref.dim %out, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c16 {
    %lanes = mask.iota along 0 : !mask.tile<16xi32>
    mask.store %lanes, %out[%i] : !mask.tile<16xi32>, memref<?xi32>
  }
  return
}

// RUN: mask-run %s --compare --entry=mixed --arg=mxk --arg=kxn --arg=mxn
func.func @mixed(%a: memref<?x?xi32>, %b: memref<?x?xi32>, %c: memref<?x?xi32>) {
  linalg.matmul {mask.strategy = ["pad-mask", "overlap", "mask"], mask.tile_sizes = array<i64: 3, 8, 2>}
      ins(%a, %b : memref<?x?xi32>, memref<?x?xi32>) outs(%c : memref<?x?xi32>)
  return
}

// The conversion alone, on tensors, leaves a program with the same meaning.
// RUN: mask-opt %s --mask-vectorize -o %t
// RUN: mask-run %t --against=%s --entry=on_tensors --arg=mxn --arg=m
func.func @on_tensors(%x: tensor<?x?xi32>, %init: tensor<?xi32>) -> tensor<?xi32> {
  %r = linalg.reduce { arith.xori } ins(%x : tensor<?x?xi32>) outs(%init : tensor<?xi32>) dimensions = [1]
  return %r : tensor<?xi32>
}
