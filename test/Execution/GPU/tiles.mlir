// The tile ops whose elements change threads, on the emulator.
// DEFINE: %{run} = mask-run %s --gpu=emulate --compare
// DEFINE: %{block} = --options=access=block --options='access=block chip=sm_90a'

!m = memref<?x?xf32>
!tile = !mask.tile<6x40xf32>
!column = !mask.tile<6xf32>

// The box hangs over every side of the memref, by whole pieces or not.
// RUN: %{run} --entry=masked_box --arg=mxn --arg=6 --arg=6x40 --arg=p-4 %{block} \
// RUN:   --sizes=m=0,5 --sizes=n=7,36 --sizes=p=0,3,4,8
func.func @masked_box(%x: !m, %keep: memref<6xi1>, %out: memref<6x40xf32>, %at: index) {
  %c0 = arith.constant 0 : index
  %else = arith.constant 9.0 : f32
  %zero = arith.constant 0.0 : f32
  %rows = mask.load %keep[%c0] : memref<6xi1> -> !mask.tile<6xi1>
  %t = mask.load %x[%at, %at] where %rows mask_dims [0] else %else : !m -> !tile
  %p = mask.pad %t with %zero : !tile
  mask.store %p, %out[%c0, %c0] : !tile, memref<6x40xf32>
  return
}

// RUN: %{run} --entry=filled_by_hardware --arg=mxn --arg=6x40 %{block} --sizes=0,3,8,44
func.func @filled_by_hardware(%x: !m, %out: memref<6x40xf32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %t = mask.load %x[%c0, %c0] : !m -> !tile
  %p = mask.pad %t with %zero : !tile
  mask.store %p, %out[%c0, %c0] : !tile, memref<6x40xf32>
  return
}

// RUN: %{run} --entry=in_order --arg=mxn --arg=m --sizes=0,5,41 --rtol=0 --atol=0
func.func @in_order(%x: !m, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%c0, %c0] : !m -> !tile
  %init = mask.load %out[%c0] : memref<?xf32> -> !column
  %scanned, %carry = mask.scan { arith.addf } %t into %init over [1] ordered : !tile
  %r = mask.reduce { arith.subf } %scanned into %carry over [1] : !tile
  mask.store %scanned, %x[%c0, %c0] : !tile, !m
  mask.store %r, %out[%c0] : !column, memref<?xf32>
  return
}

// Each step reads what other threads wrote in the last.
// RUN: %{run} --entry=shift_in_place --arg=n --sizes=0,1,300
func.func @shift_in_place(%x: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c70 = arith.constant 70 : index
  scf.for %step = %c0 to %c3 step %c1 {
    %t = mask.load %x[%c70] : memref<?xf32> -> !mask.tile<256xf32>
    mask.store %t, %x[%step] : !mask.tile<256xf32>, memref<?xf32>
  }
  return
}

// RUN: %{run} --entry=through_a_vector --arg=mxn --arg=8x3 --sizes=0,3,9
func.func @through_a_vector(%x: !m, %out: memref<8x3xf32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %t = mask.load %x[%c0, %c0] : !m -> !mask.tile<3x8xf32>
  %v = mask.to_vector %t with %one : !mask.tile<3x8xf32>
  %turned = vector.transpose %v, [1, 0] : vector<3x8xf32> to vector<8x3xf32>
  %u = mask.from_vector %turned : !mask.tile<8x3xf32>
  mask.store %u, %out[%c0, %c0] : !mask.tile<8x3xf32>, memref<8x3xf32>
  return
}

// RUN: %{run} --entry=one_factor_unsigned --arg=n --sizes=5,8
func.func @one_factor_unsigned(%x: memref<?xi8>) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %t = mask.load %x[%c0] : memref<?xi8> -> !mask.tile<8xi8>
  %dot = mask.contract %t, %t into %zero
      indexing_maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>] rhs_unsigned
      : !mask.tile<8xi8>, !mask.tile<8xi8> into i32
  return %dot : i32
}

// Each block adds the first tile as it was before the loop.
// RUN: %{run} --entry=overwritten_in_the_grid --arg=n --sizes=0,4,20
func.func @overwritten_in_the_grid(%x: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %first = mask.load %x[%c0] : memref<?xf32> -> !column
  %twice = mask.map { arith.addf } %first, %first : !column
  scf.forall (%i) = (0) to (%n) step (6) {
    %t = mask.load %x[%i] : memref<?xf32> -> !column
    %sum = mask.map { arith.addf } %t, %twice : !column
    mask.store %sum, %x[%i] : !column, memref<?xf32>
  }
  return
}

// A NaN that comes first in its thread hides nothing.
// RUN: %{run} --entry=maximum_past_nan --arg='dense<[0x7FC00000, 5.0, 1.0]> : tensor<3xf32>'
func.func @maximum_past_nan(%x: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %low = arith.constant 0.0 : f32
  %t = mask.load %x[%c0] : memref<?xf32> -> !column
  %max = mask.reduce %t into %low over [0] associative : !column (%element: f32, %best: f32) {
    %wins = arith.cmpf ogt, %element, %best : f32
    %next = arith.select %wins, %element, %best : f32
    mask.yield %next : f32
  }
  return %max : f32
}

// The assertions lie in loops, on the host and in the kernel.
// RUN: %{run} --entry=checked --checked --arg=5 --arg=n:0..5 --arg=n --sizes=0,9
func.func @checked(%table: memref<?xf32>, %at: memref<?xi32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %twice = %c0 to %c2 step %c1 {
    %n = memref.dim %at, %c0 : memref<?xi32>
    %fits = arith.cmpi sle, %twice, %n : index
    %first = arith.cmpi eq, %n, %c0 : index
    %either = arith.ori %fits, %first : i1
    cf.assert %either, "too short"
    scf.forall (%i) = (0) to (%n) step (6) {
      %indices = mask.load %at[%i] : memref<?xi32> -> !mask.tile<6xi32>
      %t = mask.gather %table[%indices] : memref<?xf32>[!mask.tile<6xi32>] -> !column
      mask.store %t, %out[%i] : !column, memref<?xf32>
    }
  }
  return
}

// RUN: %{run} --entry=memory_spaces --arg=n --sizes=0,9
func.func @memory_spaces(%x: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %buffer = mask.alloc_tile : !mask.buffer<6xf32, 1>
  %t = mask.load %x[%c0] : memref<?xf32> -> !column
  mask.store %t, %buffer[%c0] : !column, !mask.buffer<6xf32, 1>
  %u = mask.load %buffer[%c1] : !mask.buffer<6xf32, 1> -> !column
  mask.store %u, %x[%c0] : !column, memref<?xf32>
  return
}

// The host allocates for each iteration, and launches a kernel for it.
// RUN: %{run} --entry=loop_on_the_host --arg=n --sizes=0,9
func.func @loop_on_the_host(%x: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.forall (%i) = (0) to (%n) step (6) {
    %own = memref.alloca(%n) : memref<?xf32>
    %t = mask.load %x[%i] : memref<?xf32> -> !column
    %negated = mask.map { arith.negf } %t : !column
    mask.store %negated, %own[%i] : !column, memref<?xf32>
    %u = mask.load %own[%i] : memref<?xf32> -> !column
    mask.store %u, %x[%i] : !column, memref<?xf32>
  }
  return
}

// RUN: %{run} --entry=passed_on --arg=n --arg=p --sizes=n=0,4,9 --sizes=p=0,1
func.func @passed_on(%x: memref<?xf32>, %which: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = arith.cmpi eq, %which, %c0 : index
  %t = mask.load %x[%c1] : memref<?xf32> -> !column
  %kept = memref.alloca_scope -> !column {
    %buffer = mask.alloc_tile : !mask.buffer<6xf32>
    %zero = arith.constant 0.0 : f32
    %padded = mask.pad %t with %zero : !column
    mask.store %padded, %buffer[%c0] : !column, !mask.buffer<6xf32>
    %u = mask.load %buffer[%c1] : !mask.buffer<6xf32> -> !column
    memref.alloca_scope.return %u : !column
  }
  %chosen = arith.select %first, %t, %kept : !column
  mask.store %chosen, %x[%c0] : !column, memref<?xf32>
  return
}

// Copies run ahead in a loop whose start and step come at run time.
// RUN: %{run} --entry=every_other_depth --arg=mxk:whole --arg=kx20:whole --arg=mx20:whole --arg=p --arg=s \
// RUN:   --sizes=m=3,64 --sizes=k=0,33,200 --sizes=p=0,5,32 --sizes=s=32,72 \
// RUN:   --options=chip=sm_80 --options=chip=sm_90a --remarks 2>&1 | FileCheck %s --check-prefix=AHEAD
// AHEAD-COUNT-2: block access by cp.async
// AHEAD-COUNT-2: block access by a tensor map
// AHEAD: equals the reference
!halves = memref<?x?xf16>
func.func @every_other_depth(%a: !halves, %b: !halves, %c: !m, %start: index, %step: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %depth = memref.dim %a, %c1 : !halves
  %first = mask.load %c[%c0, %c0] : !m -> !mask.tile<64x32xf32>
  %sum = scf.for %k = %start to %depth step %step iter_args(%acc = %first) -> !mask.tile<64x32xf32> {
    %lhs = mask.load %a[%c0, %k] : !halves -> !mask.tile<64x32xf16>
    %rhs = mask.load %b[%k, %c0] : !halves -> !mask.tile<32x32xf16>
    %next = mask.contract %lhs, %rhs into %acc
        indexing_maps [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]
        : !mask.tile<64x32xf16>, !mask.tile<32x32xf16> into !mask.tile<64x32xf32>
    scf.yield %next : !mask.tile<64x32xf32>
  }
  mask.store %sum, %c[%c0, %c0] : !mask.tile<64x32xf32>, !m
  return
}
