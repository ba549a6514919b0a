// Tiles and buffers through loops, branches, selects and calls.

// DEFINE: %{entries} = --entry=tiles_in_for,tiles_in_while,tiles_in_branches,tiles_in_calls,shrink_and_grow,shape_in_loops,swapped_buffers,buffers_in_calls,buffer_in_grid,views
// DEFINE: %{run} = mask-run %{entries} --compare --strategy=mask --max-cases=80 \
// DEFINE:   --sizes=m=0,1,3,12,30 --sizes=n=0,1,17,20,600,700 \
// DEFINE:   --sizes=i=-40,-2,0,1,2 --sizes=j=-900,-3,0,1,5,900
// DEFINE: %{offsets} = --arg=i --arg=j
// RUN: sed 's/3x/15x/g; s/20x/600x/g; s/\[20,/[600,/' %s > %t.large.mlir
// RUN: %{run} %s --strategy=auto --arg=mxn --arg=m+1xn+2 --arg=m+2xn+1 %{offsets}
// RUN: %{run} %t.large.mlir --arg=mxn --arg=m+1xn+2 --arg=m+2xn+1 %{offsets}

!mem = memref<?x?xi32>
!tile = !mask.tile<3x20xi32>
!buffer = !mask.buffer<3x20xi32>
!view = memref<?x?xi32, strided<[?, 1], offset: ?>>

// Exchanges two tiles %n times, by recursion and through branches.
func.func private @exchange(%a: !tile, %b: !tile, %n: index) -> (!tile, !tile) {
  %c1 = arith.constant 1 : index
  %done = arith.cmpi slt, %n, %c1 : index
  cf.cond_br %done, ^exit(%a, %b : !tile, !tile), ^more
^more:
  %less = arith.subi %n, %c1 : index
  %r:2 = func.call @exchange(%b, %a, %less) : (!tile, !tile, index) -> (!tile, !tile)
  cf.br ^exit(%r#0, %r#1 : !tile, !tile)
^exit(%first: !tile, %second: !tile):
  return %first, %second : !tile, !tile
}

func.func private @resize(%b: !buffer, %n: index) -> !buffer {
  %c2 = arith.constant 2 : index
  mask.set_valid_shape %b to [%c2, %n] : !buffer
  return %b : !buffer
}

// The two carries change places, and one shrinks.
func.func @tiles_in_for(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %u = mask.load %y[%c0, %c0] : !mem -> !tile
  %r:2 = scf.for %k = %c0 to %i step %c1 iter_args(%a = %t, %b = %u) -> (!tile, !tile) {
    %s = mask.map { arith.addi } %a, %b : !tile
    scf.yield %s, %a : !tile, !tile
  }
  mask.store %r#0, %out[%c0, %c0] : !tile, !mem
  mask.store %r#1, %y[%c0, %c0] : !tile, !mem
  return
}

func.func @tiles_in_while(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %r:2 = scf.while (%k = %c0, %a = %t) : (index, !tile) -> (!tile, index) {
    %more = arith.cmpi slt, %k, %i : index
    %twice = mask.map { arith.addi } %a, %a : !tile
    scf.condition(%more) %twice, %k : !tile, index
  } do {
  ^bb0(%a: !tile, %k: index):
    %next = arith.addi %k, %c1 : index
    %s = mask.map { arith.subi } %a, %t : !tile
    scf.yield %next, %s : index, !tile
  }
  mask.store %r#0, %out[%c0, %c0] : !tile, !mem
  return
}

func.func @tiles_in_branches(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %u = mask.load %y[%c0, %c0] : !mem -> !tile
  %first = arith.cmpi sgt, %i, %c0 : index
  %second = arith.cmpi sgt, %j, %c0 : index
  %r = scf.if %first -> !tile {
    %s = mask.map { arith.addi } %t, %u : !tile
    scf.yield %s : !tile
  } else {
    scf.yield %u : !tile
  }
  %chosen = arith.select %second, %r, %t : !tile
  mask.store %chosen, %out[%c0, %c0] : !tile, !mem
  return
}

func.func @tiles_in_calls(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %t = mask.load %x[%i, %j] : !mem -> !tile
  %u = mask.load %y[%c0, %c0] : !mem -> !tile
  %a, %b = func.call @exchange(%t, %u, %i) : (!tile, !tile, index) -> (!tile, !tile)
  mask.store %a, %out[%c0, %c0] : !tile, !mem
  mask.store %b, %y[%c0, %c0] : !tile, !mem
  return
}

func.func @shrink_and_grow(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %sevens = mask.broadcast %k7 : i32 -> !tile
  %b = mask.alloc_tile : !buffer
  mask.store %sevens, %b[%c0, %c0] : !tile, !buffer
  mask.set_valid_shape %b to [%i, %j] : !buffer
  %t = mask.load %y[%c0, %c0] : !mem -> !tile
  mask.store %t, %b[%c0, %c1] : !tile, !buffer
  %part = mask.load %b[%c0, %c0] : !buffer -> !tile
  mask.store %part, %x[%c0, %c0] : !tile, !mem
  %all = arith.constant 2251799813685248 : index
  mask.set_valid_shape %b to [%all, %all] : !buffer
  %fromb = mask.load %b[%c0, %c0] : !buffer -> !tile
  mask.store %fromb, %out[%c0, %c0] : !tile, !mem
  return
}

func.func @shape_in_loops(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %k7 = arith.constant 7 : i32
  %sevens = mask.broadcast %k7 : i32 -> !tile
  %b = mask.alloc_tile : !buffer
  mask.store %sevens, %b[%c0, %c0] : !tile, !buffer
  scf.for %k = %c0 to %i step %c1 {
    %n = mask.valid_dim %b, 1 : !buffer
    %less = arith.subi %n, %c3 : index
    %odd = arith.cmpi eq, %k, %c1 : index
    scf.if %odd {
      mask.set_valid_shape %b to [%c2, %less] : !buffer
    }
  }
  scf.while : () -> () {
    %n = mask.valid_dim %b, 1 : !buffer
    %long = arith.cmpi sgt, %n, %j : index
    %some = arith.cmpi sgt, %n, %c0 : index
    %more = arith.andi %long, %some : i1
    scf.condition(%more)
  } do {
    %m = mask.valid_dim %b, 0 : !buffer
    %n = mask.valid_dim %b, 1 : !buffer
    %less = arith.subi %n, %c3 : index
    mask.set_valid_shape %b to [%m, %less] : !buffer
    scf.yield
  }
  %fromb = mask.load %b[%c0, %c0] : !buffer -> !tile
  mask.store %fromb, %out[%c0, %c0] : !tile, !mem
  return
}

func.func @swapped_buffers(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k7 = arith.constant 7 : i32
  %sevens = mask.broadcast %k7 : i32 -> !tile
  %a = mask.alloc_tile : !buffer
  mask.store %sevens, %a[%c0, %c0] : !tile, !buffer
  %b = mask.alloc_tile : !buffer
  mask.store %sevens, %b[%c0, %c0] : !tile, !buffer
  %r:2 = scf.for %k = %c0 to %i step %c1 iter_args(%from = %a, %to = %b) -> (!buffer, !buffer) {
    %t = mask.load %from[%c0, %c0] : !buffer -> !tile
    %u = mask.load %y[%k, %c0] : !mem -> !tile
    %s = mask.map { arith.addi } %t, %u : !tile
    %n = arith.addi %j, %k : index
    mask.set_valid_shape %to to [%c3, %n] : !buffer
    mask.store %s, %to[%c0, %c0] : !tile, !buffer
    scf.yield %to, %from : !buffer, !buffer
  }
  %last = mask.load %r#0[%c0, %c0] : !buffer -> !tile
  mask.store %last, %x[%c0, %c0] : !tile, !mem
  %froma = mask.load %a[%c0, %c0] : !buffer -> !tile
  mask.store %froma, %out[%c0, %c0] : !tile, !mem
  return
}

// Every copy of a reference sees the callee's change.
func.func @buffers_in_calls(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %sevens = mask.broadcast %k7 : i32 -> !tile
  %a = mask.alloc_tile : !buffer
  mask.store %sevens, %a[%c0, %c0] : !tile, !buffer
  %b = mask.alloc_tile : !buffer
  mask.store %sevens, %b[%c0, %c0] : !tile, !buffer
  %first = arith.cmpi sgt, %i, %c0 : index
  %chosen = arith.select %first, %a, %b : !buffer
  %same = func.call @resize(%chosen, %j) : (!buffer, index) -> !buffer
  %t = mask.load %y[%c0, %c0] : !mem -> !tile
  mask.store %t, %same[%c1, %c0] : !tile, !buffer
  %froma = mask.load %a[%c0, %c0] : !buffer -> !tile
  mask.store %froma, %out[%c0, %c0] : !tile, !mem
  %fromb = mask.load %b[%c0, %c0] : !buffer -> !tile
  mask.store %fromb, %x[%c0, %c0] : !tile, !mem
  return
}

func.func @buffer_in_grid(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %m = memref.dim %x, %c0 : !mem
  scf.forall (%row) in (%m) {
    %b = mask.alloc_tile sizes [%c1, %j] : !buffer
    %t = mask.load %x[%row, %c0] : !mem -> !tile
    %full = mask.pad %t with %k7 : !tile
    mask.store %full, %b[%c0, %c0] : !tile, !buffer
    %u = mask.load %b[%c0, %c1] : !buffer -> !tile
    mask.store %u, %out[%row, %c0] : !tile, !mem
  }
  return
}

// A view keeps its extent when the buffer shrinks.
func.func @views(%x: !mem, %y: !mem, %out: !mem, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %sevens = mask.broadcast %k7 : i32 -> !tile
  %b = mask.alloc_tile : !buffer
  mask.store %sevens, %b[%c0, %c0] : !tile, !buffer
  %far = arith.constant 9223372036854775807 : index
  %v = mask.tile_view %b[%i, %j] sizes [%c3, %far]
      : !buffer -> memref<?x?xi32, strided<[20, 1], offset: ?>>
  mask.set_valid_shape %b to [%c1, %c1] : !buffer
  %t = mask.load %v[%c0, %c0] : memref<?x?xi32, strided<[20, 1], offset: ?>> -> !tile
  mask.store %t, %y[%c0, %c0] : !tile, !mem
  %w = mask.tile_view %out[%i, %j] sizes [%c3, %c5] : !mem -> !view
  linalg.fill ins(%k1 : i32) outs(%w : !view)
  return
}
