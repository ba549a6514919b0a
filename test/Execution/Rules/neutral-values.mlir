// What fills an idle lane changes no result, not even the sign of a zero.

// DEFINE: %{run} = mask-run %s --compare --rtol=0 --atol=0 --sizes=0,1,5,13,16
// RUN: %{run} --entry=reductions --arg=n:1..2
// RUN: %{run} --entry=reductions --arg=n:1..2 --gpu=emulate
// RUN: %{run} --entry=products --arg=16xn:2..2 --arg=nx8:2..2 --arg= --arg=
// Tensor cores give no -0. Any tolerance lets the sign of a zero pass, and this one nothing else.
// RUN: mask-run %s --compare --rtol=0 --atol=1e-30 --sizes=0,1,5,13,16 --gpu=emulate \
// RUN:   --entry=products --arg=16xn:2..2 --arg=nx8:2..2 --arg= --arg=

!tile = !mask.tile<16xf32>
!lhs = !mask.tile<16x16xf16>
!rhs = !mask.tile<16x8xf16>
!acc = !mask.tile<16x8xf32>
#k = affine_map<(k) -> (k)>
#lhs = affine_map<(i, j, k) -> (i, k)>
#rhs = affine_map<(i, j, k) -> (k, j)>
#acc = affine_map<(i, j, k) -> (i, j)>

func.func @reductions(%x: memref<?xf32>) -> (f32, f32, f32, f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %two = arith.constant 2.0 : f32
  %lowest = arith.constant -9.0 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %t = mask.load %x[%c0] : memref<?xf32> -> !tile
  %zeros, %negative, %nans = mask.map %t : !tile -> (!tile, !tile, !tile) (%v: f32) {
    %0 = arith.mulf %v, %minus_zero : f32
    %1 = arith.negf %v : f32
    %2 = math.sqrt %1 : f32
    mask.yield %0, %1, %2 : f32, f32, f32
  }
  %sum = mask.reduce { arith.addf } %zeros into %minus_zero over [0] : !tile
  %dot = mask.contract %zeros, %t into %minus_zero
      indexing_maps [#k, #k, affine_map<(k) -> ()>] : !tile, !tile into f32
  %max = mask.reduce { arith.maximumf } %negative into %lowest over [0] : !tile
  %none = mask.reduce { arith.maxnumf } %nans into %nan over [0] : !tile
  %flagged = mask.reduce %negative into %lowest over [0] : !tile (%v: f32, %best: f32) {
    %0 = arith.maxnumf %v, %best fastmath<nnan> : f32
    mask.yield %0 : f32
  }

  // A load that filled in zeros would give 2 here, not the padding.
  %c1 = arith.constant 1 : index
  %rest = mask.load %x[%c1] : memref<?xf32> -> !tile
  %raised = mask.map %rest : !tile (%v: f32) {
    %0 = arith.addf %v, %two : f32
    mask.yield %0 : f32
  }
  %padded = mask.pad %raised with %zero : !tile
  %least = mask.reduce { arith.minimumf } %padded into %two over [0] : !tile
  return %sum, %dot, %max, %none, %flagged, %least : f32, f32, f32, f32, f32, f32
}

// The idle lanes of both factors hold infinities, which a zero in the other
// would turn into NaN.
func.func @products(%x: memref<16x?xf16>, %y: memref<?x8xf16>, %finite: memref<16x8xf32>,
                    %zeros: memref<16x8xf32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f16
  %minus_zero = arith.constant -0.0 : f32
  %a = mask.load %x[%c0, %c0] : memref<16x?xf16> -> !lhs
  %b = mask.load %y[%c0, %c0] : memref<?x8xf16> -> !rhs
  %lhs, %nothing = mask.map %a : !lhs -> (!lhs, !lhs) (%v: f16) {
    %0 = arith.divf %one, %v : f16
    %1 = arith.subf %v, %v : f16
    %2 = arith.negf %1 : f16
    mask.yield %0, %2 : f16, f16
  }
  %rhs = mask.map %b : !rhs (%v: f16) {
    %0 = arith.divf %one, %v : f16
    mask.yield %0 : f16
  }
  %start = mask.broadcast %minus_zero : f32 -> !acc
  %p = mask.contract %lhs, %rhs into %start indexing_maps [#lhs, #rhs, #acc] : !lhs, !rhs into !acc
  %q = mask.contract %nothing, %rhs into %start indexing_maps [#lhs, #rhs, #acc] : !lhs, !rhs into !acc
  mask.store %p, %finite[%c0, %c0] : !acc, memref<16x8xf32>
  mask.store %q, %zeros[%c0, %c0] : !acc, memref<16x8xf32>
  return
}
