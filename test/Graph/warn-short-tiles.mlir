// RUN: mask-opt %s --mask-warn-short-tiles --verify-diagnostics -o /dev/null
// RUN: mask-opt %s --mask-lower-to-vector --verify-diagnostics -o /dev/null

!tile = !mask.tile<8xf32>

func.func @sums(%x: memref<?xf32>, %whole: memref<64xf32>, %start: !tile, %n: index)
    -> (!tile, !tile, !tile) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0.0 : f32
  %r:2 = scf.for %i = %c0 to %n step %c8 iter_args(%a = %start, %b = %start) -> (!tile, !tile) {
    // expected-note @below {{the tile may be short here}}
    %t = mask.load %x[%i] : memref<?xf32> -> !tile
    // expected-warning @below {{use 'mask.reduce'}}
    %cut = mask.map { arith.addf } %a, %t : !tile
    %full = mask.pad %t with %zero : !tile
    %kept = mask.map { arith.addf } %b, %full : !tile
    scf.yield %cut, %kept : !tile, !tile
  }
  %s = scf.for %i = %c0 to %c64 step %c8 iter_args(%a = %start) -> !tile {
    %t = mask.load %whole[%i] : memref<64xf32> -> !tile
    %kept = mask.map { arith.addf } %a, %t : !tile
    scf.yield %kept : !tile
  }
  return %r#0, %r#1, %s : !tile, !tile, !tile
}
